//! Sends the messages that incidents owe, on a task of its own so that a slow Slack delays nothing else.

use std::time::Duration;

use anyhow::Result;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::catalogue::HOUR;
use super::incidents::{Incident, between};
use super::judge::Subject;
use super::slack::Slack;
use super::{Alerts, message};
use crate::store::Store;
use crate::store::alerting::Evidence;

/// Slack takes about one message a second.
const PACE: Duration = Duration::from_secs(1);
const EVIDENCE_TIMEOUT: Duration = Duration::from_secs(5);
const TEST_ATTEMPTS: u32 = 3;

pub(super) struct Notifier {
    pub(super) alerts: Alerts,
    pub(super) slack: Slack,
    pub(super) store: Store,
    pub(super) console_url: Url,
}

impl Notifier {
    /// A shutdown interrupts only the waits, so that a message which went out is also recorded.
    pub(super) async fn run(self, shutdown: CancellationToken) {
        let mut failures = 0;
        while let Some(incident) = shutdown.run_until_cancelled(self.alerts.next_due()).await {
            let mut retry = None;
            if let Err(failure) = self.slack.post(&self.compose(&incident).await).await {
                failures += 1;
                retry = failure.pause(failures);
                match retry {
                    Some(pause) => tracing::warn!("{failure}; trying again in {}s", pause.as_secs()),
                    None => tracing::error!("{failure}; check the webhook with `toolwatch alert test`"),
                }
            }
            if retry.is_none() {
                failures = 0;
                self.alerts.change(|incidents| incidents.mark_sent(&incident)).await;
            }
            shutdown.run_until_cancelled(tokio::time::sleep(retry.unwrap_or(PACE))).await;
        }
    }

    async fn compose(&self, incident: &Incident) -> Value {
        if incident.announced {
            message::resolved(incident, &self.console_url)
        } else {
            message::firing(incident, self.evidence(incident).await.as_ref(), &self.console_url)
        }
    }

    /// Details are welcome, but the message goes out without them if the store is slow or down.
    async fn evidence(&self, incident: &Incident) -> Option<Evidence> {
        let (signal, window) = incident.rules.keys().next()?.definition().kind.evidence()?;
        // A message that waited for Slack still describes the calls that opened the incident.
        let waited = between(incident.since, jiff::Timestamp::now()).as_secs();
        let window = window.saturating_add(u32::try_from(waited).unwrap_or(0).min(HOUR));
        let Subject { app, environment, tool } = &incident.subject;
        let query = self.store.alert_evidence([app, environment, tool], signal.into(), window);
        let answer = tokio::time::timeout(EVIDENCE_TIMEOUT, query).await.ok()?;
        answer.inspect_err(|error| tracing::warn!(%error, "cannot read the details of an alert")).ok()?
    }
}

/// Posts a test message to `webhook`, and says why if Slack does not take it.
pub async fn send_test(webhook: &str, console_url: &Url) -> Result<()> {
    let (slack, message) = (Slack::new(webhook)?, message::test(console_url));
    let mut failures = 0;
    while let Err(failure) = slack.post(&message).await {
        failures += 1;
        match failure.pause(failures) {
            Some(pause) if failures < TEST_ATTEMPTS && pause.as_secs() <= 30 => tokio::time::sleep(pause).await,
            _ => return Err(failure.into()),
        }
    }
    Ok(())
}
