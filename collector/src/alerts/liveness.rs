//! A collector cannot say that it is down. It can tell a watcher that it is up, and say afterwards that it crashed.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::Settings;
use super::catalogue::{Fault, Kind, Rule};
use super::incidents::between;
use super::message::lasting;
use super::scope::Scope;

const HEARTBEAT_EVERY: Duration = Duration::from_secs(30);
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(10);
const HIDDEN: &str = "[secret]";

/// Whoever has this URL can keep the watcher quiet, so it is never printed.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct HeartbeatUrl(Url);

impl TryFrom<String> for HeartbeatUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        super::web_url(&text).map(Self).ok_or("not an http or https URL")
    }
}

impl fmt::Debug for HeartbeatUrl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(HIDDEN)
    }
}

impl Serialize for HeartbeatUrl {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(HIDDEN)
    }
}

pub(super) struct Liveness {
    /// An empty file that is touched on every beat and removed by a clean stop.
    marker: PathBuf,
    shutdown: CancellationToken,
    heartbeat: Option<(reqwest::Client, Url)>,
    next_heartbeat: Instant,
}

impl Liveness {
    pub(super) fn new(data_dir: &Path, settings: &Settings, shutdown: CancellationToken) -> Result<Self> {
        let heartbeat = match &settings.heartbeat_url {
            Some(HeartbeatUrl(url)) => {
                let client = reqwest::Client::builder().timeout(HEARTBEAT_TIMEOUT).build();
                Some((client.context("cannot set up alerts.heartbeat_url")?, url.clone()))
            }
            None => None,
        };
        Ok(Self { marker: data_dir.join("running"), shutdown, heartbeat, next_heartbeat: Instant::now() })
    }

    /// When the last run was cut short, and a summary, if that trips `collector_down`. Ask before the first beat.
    pub(super) fn outage(&self, settings: &Settings) -> Option<(Timestamp, String)> {
        let definition = Rule::CollectorDown.definition();
        let Kind::Collector(Fault::Down { window }) = definition.kind else { return None };
        settings.threshold(Rule::CollectorDown, &Scope::default()).filter(|threshold| threshold.min_count == 1)?;
        let since = Timestamp::try_from(self.marker.metadata().and_then(|file| file.modified()).ok()?).ok()?;
        // It may have run for most of an interval after its last beat.
        let away = between(since, Timestamp::now());
        (away.saturating_sub(settings.interval).as_secs() >= window.into()).then(|| {
            let (title, away) = (definition.title, lasting(away));
            (since, format!("{title}: it crashed or was killed, and is running again after {away}"))
        })
    }

    pub(super) fn beat(&mut self) {
        // Not on another thread, where it could land after `drop`. The spool reports a folder that cannot be written.
        std::fs::write(&self.marker, "").ok();
        if let Some((client, url)) = self.heartbeat.as_ref().filter(|_| Instant::now() >= self.next_heartbeat) {
            self.next_heartbeat = Instant::now() + HEARTBEAT_EVERY;
            let request = client.get(url.clone()).send();
            tokio::spawn(async move {
                if let Err(error) = request.await.and_then(reqwest::Response::error_for_status) {
                    tracing::warn!("the heartbeat failed: {:#}", anyhow::Error::new(error.without_url()));
                }
            });
        }
    }
}

impl Drop for Liveness {
    fn drop(&mut self) {
        if self.shutdown.is_cancelled() {
            std::fs::remove_file(&self.marker).ok();
        }
    }
}
