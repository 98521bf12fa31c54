//! Moves the spool into ClickHouse, each span once, and says whether that works.

mod names;
mod plan;
mod rivals;
mod storing;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use tokio::sync::watch;
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at, sleep, timeout};
use tokio_util::sync::CancellationToken;

use storing::{Progress, Storing};

use super::pace::Pace;
use crate::metrics::{Known, Metrics};
use crate::spool::Reader;
use crate::store::{MIGRATIONS, Retention, Store};

/// Rows gather for at least this long. [`Pace`] may let them gather for longer.
const INTERVAL: Duration = Duration::from_secs(1);
/// The pause after a failure doubles up to this.
const LONGEST_PAUSE: Duration = Duration::from_secs(4);
const STEP_TIMEOUT: Duration = Duration::from_secs(300);
/// Together, these two are how long a ClickHouse that hangs can pass for ready.
const PROBE_EVERY: Duration = Duration::from_secs(5);
const PROBE_TIMEOUT: Duration = Duration::from_secs(8);

/// `Ok` while ClickHouse answers and its tables are up to date; otherwise the cause.
pub type Readiness = watch::Receiver<Result<(), String>>;

/// The task that empties the spool.
pub struct Drain {
    storing: Storing,
    /// Applied once. After that the database's own periods hold, whoever sets them.
    retention: Retention,
    health: Health,
}

/// Keeps the readiness, its metric and the log in step.
#[derive(Clone)]
struct Health {
    store: Store,
    metrics: Arc<Metrics>,
    ready: watch::Sender<Result<(), String>>,
}

impl Drain {
    /// A drain that has not started. `known` holds the names that each configured app is sure to have.
    pub fn new(
        reader: Reader,
        store: Store,
        retention: Retention,
        known: BTreeMap<String, Known>,
        metrics: Arc<Metrics>,
    ) -> (Self, Readiness) {
        let (ready, readiness) = watch::channel(Err("starting".to_owned()));
        let storing = Storing::new(reader, &store, known, metrics.clone());
        (Self { storing, retention, health: Health { store, metrics, ready } }, readiness)
    }

    /// Runs until `stop`, and then stores what is left unless ClickHouse is down.
    pub async fn run(mut self, pace: Pace, stop: CancellationToken) {
        let health = self.health.clone();
        tokio::select! { () = self.drain(&pace, stop) => {}, () = health.probe() => {} }
    }

    /// Stores all that the spool holds, or fails.
    pub async fn empty(&mut self) -> anyhow::Result<()> {
        loop {
            match self.step().await? {
                Progress::Idle => return Ok(()),
                Progress::Waiting => sleep(INTERVAL).await,
                Progress::Stored => {}
            }
            self.health.report(Ok(()));
        }
    }

    async fn drain(&mut self, pace: &Pace, stop: CancellationToken) {
        // A random phase keeps collectors that share a database from writing in the same instant.
        let mut ticks = interval_at(Instant::now() + INTERVAL.mul_f64(fastrand::f64()), INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let mut pause = INTERVAL / 2;
        loop {
            let stopping = stop.is_cancelled();
            let result = self.step().await;
            let progress = result.as_ref().ok().copied();
            self.health.report(result.map(|_| ()));
            pause = if progress.is_some() { INTERVAL / 2 } else { LONGEST_PAUSE.min(pause * 2) };
            match progress {
                Some(Progress::Stored) if stopping || self.storing.is_behind() => {}
                None | Some(Progress::Idle) if stopping => return,
                Some(Progress::Stored | Progress::Idle) => {
                    _ = stop.run_until_cancelled(self.due(pace, &mut ticks)).await
                }
                // Random, so that two collectors that have given way to each other do not meet again.
                Some(Progress::Waiting) => sleep(INTERVAL.mul_f64(0.1 + fastrand::f64())).await,
                None => _ = stop.run_until_cancelled(sleep(pause)).await,
            }
        }
    }

    /// Waits until the next step is due.
    async fn due(&mut self, pace: &Pace, ticks: &mut Interval) {
        loop {
            tokio::select! { _ = ticks.tick() => {}, () = pace.woken() => {} }
            if !pace.holds_back() || self.storing.is_behind() || self.health.ready.borrow().is_err() {
                return;
            }
        }
    }

    /// Stores one batch, if there is one. After any failure it first makes sure of the tables.
    async fn step(&mut self) -> anyhow::Result<Progress> {
        if self.health.ready.borrow().is_err() {
            let store = &self.health.store;
            timeout(STEP_TIMEOUT, store.migrate(MIGRATIONS, self.retention)).await??;
            self.retention = Retention::default();
            timeout(STEP_TIMEOUT, store.follow_retention()).await??;
        }
        self.storing.store_next(STEP_TIMEOUT).await
    }
}

impl Health {
    fn report(&self, result: anyhow::Result<()>) {
        let state = result.map_err(|error| format!("{error:#}"));
        self.metrics.set_clickhouse_up(state.is_ok());
        if *self.ready.borrow() != state {
            match &state {
                Ok(()) => tracing::info!("ClickHouse is ready"),
                Err(cause) => tracing::error!(cause, "cannot store spans; they wait in the spool"),
            }
            self.ready.send_replace(state).ok();
        }
    }

    /// Notices, whatever the drain is waiting for, that ClickHouse has stopped answering. It never ends.
    async fn probe(&self) {
        loop {
            sleep(PROBE_EVERY).await;
            if self.ready.borrow().is_ok() {
                match timeout(PROBE_TIMEOUT, self.store.follow_retention()).await {
                    Ok(Ok(())) => {}
                    Ok(Err(error)) => self.report(Err(error.into())),
                    Err(_) => self.report(Err(anyhow!("ClickHouse has not answered for {PROBE_TIMEOUT:?}"))),
                }
            }
        }
    }
}
