//! What the evaluator, the outboxes and the API all work on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use prometheus::{HistogramVec, histogram_opts};
use tokio::sync::{Mutex, Notify, watch};
use url::Url;

use super::file::{self, Saved};
use super::incident::Incident;
use super::judge::FailingDestination;
use super::ledger::Ledger;
use crate::config::{AlertSettings, Config, Destination, Goal};
use crate::goals::Progress;
use crate::metrics::Known;
use crate::rules::Subject;
use crate::store::Store;

const WRITE_TIMEOUT: Duration = Duration::from_secs(8);

/// This collector's part among the others, as of its last look at ClickHouse.
#[derive(Debug, Default)]
pub(super) struct Standing {
    /// The destinations that it delivers to. `None` until it has tried to find out.
    pub(super) delivers: Option<BTreeSet<String>>,
    /// Whether that look failed.
    pub(super) is_cut_off: bool,
    /// Whether it saw other live collectors.
    pub(super) has_company: bool,
    /// When its verdicts were last known to be current.
    pub(super) current_at: Option<Instant>,
    /// Its destinations whose last message failed, by name.
    pub(super) failing: BTreeMap<String, FailingDestination>,
}

pub(super) struct Desk {
    pub(super) settings: AlertSettings,
    pub(super) destinations: Vec<Destination>,
    pub(super) goals: Vec<Goal>,
    /// How they stood at the last reading.
    pub(super) progress: watch::Sender<BTreeMap<Subject, Vec<Progress>>>,
    pub(super) console: Url,
    pub(super) store: Store,
    pub(super) started: Instant,
    pub(super) saved: watch::Sender<Saved>,
    pub(super) standing: watch::Sender<Standing>,
    /// Tells the evaluator that there are changes for ClickHouse.
    pub(super) changed: Notify,
    /// How long the `recent` and the `older` facts take to read.
    pub(super) reading: HistogramVec,
    known: BTreeMap<String, Known>,
    /// Locked while it is written, so that an older state never replaces a newer one.
    file: Mutex<PathBuf>,
}

impl Desk {
    pub(super) fn open(config: &Config, console: Url, store: Store) -> Result<Self> {
        let (file, destinations) = (config.data_dir.join("alerts.json"), config.destinations()?);
        let reading = histogram_opts!("toolwatch_judge_read_seconds", "How long the judge took to read its facts.");
        let mut saved = Saved::load(&file)?;
        let since = |name| saved.destinations.get(name).copied().unwrap_or_else(Timestamp::now);
        saved.destinations = destinations.iter().map(|it| (it.name.clone(), since(&it.name))).collect();
        Ok(Self {
            settings: config.alerts.clone(),
            destinations,
            goals: config.goals.clone(),
            progress: watch::Sender::default(),
            console,
            store,
            started: Instant::now(),
            saved: watch::Sender::new(saved),
            standing: watch::Sender::default(),
            changed: Notify::new(),
            reading: HistogramVec::new(reading, &["facts"])?,
            known: config.known(),
            file: Mutex::new(file),
        })
    }

    /// This collector's id.
    pub(super) fn collector(&self) -> String {
        self.saved.borrow().collector.clone()
    }

    pub(super) fn read<T>(&self, read: impl FnOnce(&Ledger) -> T) -> T {
        read(&self.saved.borrow().ledger)
    }

    /// Changes the ledger and, if `change` says that it matters, saves it.
    pub(super) async fn change(&self, change: impl FnOnce(&mut Ledger) -> bool) {
        if self.saved.send_if_modified(|saved| change(&mut saved.ledger)) {
            self.save().await;
        }
    }

    /// A full disk must not silence alerts, so a failure is only logged.
    pub(super) async fn save(&self) {
        let file = self.file.lock().await;
        let (path, bytes) = (file.clone(), serde_json::to_vec(&*self.saved.borrow()).unwrap_or_default());
        if let Ok(Err(error)) = tokio::task::spawn_blocking(move || file::write(&path, &bytes)).await {
            tracing::warn!(path = %file.display(), "cannot save the alert state, so a restart may repeat a message: {error}");
        }
    }

    /// Gives ClickHouse the changes that it lacks, if there are any.
    pub(super) async fn share(&self) -> Result<()> {
        let records = self.read(Ledger::unstored);
        if !records.is_empty() {
            let write = tokio::time::timeout(WRITE_TIMEOUT, self.store.write_records(&records));
            write.await.context("ClickHouse did not answer in time")??;
            self.saved.send_modify(|saved| saved.ledger.mark_stored(&records));
        }
        Ok(())
    }

    /// Orders incidents so that invented tools come last: after those in the config, and those that had been known for
    /// longer when they broke.
    pub(super) fn rank<'a>(&self, incident: &'a Incident) -> (bool, SignedDuration, &'a str) {
        let tool = &incident.subject.tool;
        let is_listed =
            tool.is_empty() || self.known.get(&incident.subject.app).is_some_and(|app| app.tools.contains(tool));
        (!is_listed, incident.known_since.duration_since(incident.since), tool)
    }
}
