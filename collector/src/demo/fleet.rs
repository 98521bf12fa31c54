//! Runs the simulated fleet: first its past, as fast as the collector takes it, then in real time.

use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::{Duration, SystemTime};

use fastrand::Rng;
use tokio_util::sync::CancellationToken;

use super::export::{Exporter, Record};
use super::scenario::{Scenario, rollout};
use super::visit::Visit;

/// The past has this share of the present's visits, so that it loads in moments.
const QUIET_SHARE: f64 = 0.05;
/// Traffic grows from quiet to full in this time before the demo starts.
const RUSH_SECONDS: f64 = 1200.0;
const SECONDS_PER_BATCH: i64 = 3600;

pub(super) struct Fleet {
    scenario: Scenario,
    /// Seeded, so that every demo tells the same story. Ids come from elsewhere and never repeat.
    rng: Rng,
    /// When the demo started, in seconds since the epoch.
    started: i64,
    /// The next second to simulate.
    next: i64,
    /// Holds `next`, so that a second run fills the gap and does not double the past.
    bookmark: PathBuf,
    /// Records that have not ended yet.
    pending: Vec<Record>,
}

impl Fleet {
    pub(super) fn new(history: Duration, bookmark: PathBuf) -> anyhow::Result<Self> {
        let started = jiff::Timestamp::now().as_second();
        let reached = std::fs::read_to_string(&bookmark).ok().and_then(|text| text.parse().ok());
        let earliest = started - i64::try_from(history.as_secs())?;
        Ok(Self {
            scenario: Scenario::load()?,
            rng: Rng::with_seed(600),
            next: reached.unwrap_or(earliest).clamp(earliest, started),
            pending: Vec::new(),
            started,
            bookmark,
        })
    }

    /// Sends the fleet's records, and those from `others`, until it is stopped.
    pub(super) fn run(mut self, mut exporter: Exporter, others: &Receiver<Record>, stop: &CancellationToken) {
        while !stop.is_cancelled() {
            let now = jiff::Timestamp::now().as_second();
            let until = now.min(self.next + SECONDS_PER_BATCH);
            let mut records = self.advance(until);
            records.extend(others.try_iter());
            let sent = exporter.send(records).and_then(|()| Ok(std::fs::write(&self.bookmark, until.to_string())?));
            if let Err(error) = sent
                && !stop.is_cancelled()
            {
                tracing::warn!(error = format!("{error:#}"), "some simulated traffic was not sent");
            }
            if until == now {
                std::thread::sleep(Duration::from_millis(500));
            }
        }
    }

    /// Simulates every second before `until`, and gives the records that have ended by then.
    fn advance(&mut self, until: i64) -> Vec<Record> {
        for second in self.next..until {
            let since_start = second - self.started;
            // A daily swell, which peaks as the demo starts.
            let busy = 0.7 + 0.3 * (since_start as f64 / 86_400.0 * std::f64::consts::TAU).cos();
            let rush = (1.0 + since_start as f64 / RUSH_SECONDS).clamp(QUIET_SHARE, 1.0);
            for app in &self.scenario.apps {
                if self.rng.f64() >= app.visits_per_second * busy * rush {
                    continue;
                }
                let bad = app.bad_release.as_ref().filter(|_| self.rng.f64() < rollout(since_start));
                let start = time(second) + Duration::from_micros(self.rng.u64(..1_000_000));
                let release = bad.unwrap_or(&app.release);
                self.pending.extend(Visit::play(&mut self.rng, app, release, start));
            }
        }
        self.next = self.next.max(until);
        self.pending.extract_if(.., |(_, span)| span.end_time <= time(until)).collect()
    }
}

fn time(second: i64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(second.unsigned_abs())
}
