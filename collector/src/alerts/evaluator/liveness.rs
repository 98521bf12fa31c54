//! A collector cannot say that it is down. It can tell a watcher that it is up, and say afterwards that it crashed.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::Timestamp;
use url::Url;

use crate::config::AlertSettings;

const HEARTBEAT_EVERY: Duration = Duration::from_secs(30);
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Liveness {
    /// An empty file that is touched on every beat and removed by a clean stop.
    marker: PathBuf,
    heartbeat: Option<(reqwest::Client, Url)>,
    next_heartbeat: Instant,
}

impl Liveness {
    pub(super) fn new(data_dir: &Path, settings: &AlertSettings) -> Result<Self> {
        let client = || reqwest::Client::builder().timeout(HEARTBEAT_TIMEOUT).build();
        let heartbeat = settings.heartbeat_url().map(|url| client().map(|client| (client, url))).transpose();
        let heartbeat = heartbeat.context("cannot set up alerts.heartbeat_url")?;
        Ok(Self { marker: data_dir.join("running"), heartbeat, next_heartbeat: Instant::now() })
    }

    /// When the last run was cut short, if it was. Ask before the first beat.
    pub(super) fn crashed(&self) -> Option<Timestamp> {
        Timestamp::try_from(self.marker.metadata().and_then(|file| file.modified()).ok()?).ok()
    }

    pub(super) fn beat(&mut self) {
        // Not on another thread, where it could land after `stop`. The spool reports a folder that cannot be written.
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

    pub(super) fn stop(&self) {
        std::fs::remove_file(&self.marker).ok();
    }
}
