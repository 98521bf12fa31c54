//! Alerts: one catalogue of rules, evaluated here or exported for Grafana and Prometheus.
//!
//! ```text
//! catalogue + settings -> evaluator -> judge -> incidents -> notifier -> message -> slack
//!                      '-> export -> Grafana provisioning, Prometheus rules
//! ```

mod catalogue;
mod evaluator;
pub mod export;
mod incidents;
mod judge;
mod liveness;
mod message;
mod notifier;
mod runbooks;
mod scope;
mod settings;
mod slack;

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::{Mutex, watch};
use tokio_util::sync::CancellationToken;
use url::Url;

use self::evaluator::Evaluator;
use self::incidents::{Incident, Incidents};
use self::judge::Subject;
use self::liveness::Liveness;
use self::notifier::Notifier;
pub use self::notifier::send_test;
pub use self::runbooks::{runbooks_html, runbooks_markdown};
pub use self::settings::Settings;
use self::slack::Slack;
use crate::metrics::Metrics;
use crate::store::Store;

/// What the built-in evaluator needs.
pub struct Context {
    /// Thresholds and mutes.
    pub settings: Settings,
    /// Where calls are read from.
    pub store: Store,
    /// Where the collector's own health is read from.
    pub metrics: Arc<Metrics>,
    /// The folder that keeps open incidents across a restart.
    pub data_dir: PathBuf,
    /// Without one, alerts show only in the console and the log.
    pub slack_webhook: Option<String>,
    /// The base of the links in a message.
    pub console_url: Url,
}

/// A rule that is tripped now.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Firing {
    /// The rule's name, which is also its anchor in the runbooks.
    pub rule: String,
    /// Empty for a rule about the collector.
    pub app: String,
    /// Empty where the app sets none.
    pub environment: String,
    /// Empty for a rule about a whole app or the collector.
    pub tool: String,
    /// The measured figure against its threshold.
    pub summary: String,
    /// When the incident began.
    #[schemars(with = "String")]
    pub since: jiff::Timestamp,
}

/// A handle on the running evaluator.
#[derive(Clone)]
pub struct Alerts {
    incidents: watch::Sender<Incidents>,
    /// Locked from a change until it is on disk, so that an older state never overwrites a newer one.
    file: Arc<Mutex<PathBuf>>,
    slack_is_on: bool,
}

impl Alerts {
    /// Starts evaluating in the background until `shutdown`.
    pub fn start(context: Context, shutdown: CancellationToken) -> anyhow::Result<Self> {
        let Context { settings, store, metrics, data_dir, slack_webhook, console_url } = context;
        let slack = slack_webhook.as_deref().filter(|url| !url.trim().is_empty()).map(Slack::new).transpose()?;
        let liveness = Liveness::new(&data_dir, &settings, shutdown.clone())?;
        let file = data_dir.join("alerts.json");
        let incidents = watch::Sender::new(Incidents::load(&file)?);
        let alerts = Self { incidents, file: Arc::new(Mutex::new(file)), slack_is_on: slack.is_some() };
        if let Some(slack) = slack {
            tracing::info!("alerts go to Slack");
            tokio::spawn(
                Notifier { alerts: alerts.clone(), slack, store: store.clone(), console_url }.run(shutdown.clone()),
            );
        } else {
            tracing::info!("Slack is off: alerts show in the console and this log; set --slack-webhook to turn it on");
        }
        let evaluator = Evaluator::new(alerts.clone(), settings, store, metrics);
        tokio::spawn(shutdown.run_until_cancelled_owned(evaluator.run(liveness)));
        Ok(alerts)
    }

    /// Every rule that is tripped now, oldest incident first.
    pub fn firing(&self) -> Vec<Firing> {
        let mut firing = Vec::new();
        for incident in self.incidents.borrow().open().filter(|incident| incident.quiet_since.is_none()) {
            for (rule, summary) in &incident.rules {
                let Subject { app, environment, tool } = incident.subject.clone();
                let (rule, summary) = (rule.name().to_owned(), summary.clone());
                firing.push(Firing { rule, app, environment, tool, summary, since: incident.since });
            }
        }
        firing
    }

    fn is_open(&self, subject: &Subject) -> bool {
        self.incidents.borrow().open().any(|incident| incident.subject == *subject)
    }

    async fn next_due(&self) -> Incident {
        let mut changes = self.incidents.subscribe();
        loop {
            if let Some(incident) = changes.borrow_and_update().next_due() {
                return incident.clone();
            }
            // Cannot fail: `self` holds the sender.
            changes.changed().await.ok();
        }
    }

    /// Changes the incidents and stores them. A full disk must not silence alerts, so a failure to store is only logged.
    async fn change(&self, change: impl FnOnce(&mut Incidents)) {
        let file = self.file.lock().await;
        let mut next = self.incidents.borrow().clone();
        change(&mut next);
        if !self.slack_is_on {
            next.forget_closed();
        }
        if next == *self.incidents.borrow() {
            return;
        }
        let (copy, path) = (next.clone(), file.clone());
        if let Ok(Err(error)) = tokio::task::spawn_blocking(move || copy.save(&path)).await {
            tracing::warn!(path = %file.display(), "cannot store the alert state, so a restart may repeat a message: {error:#}");
        }
        self.incidents.send_replace(next);
    }
}

fn web_url(text: &str) -> Option<Url> {
    Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}
