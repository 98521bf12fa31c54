//! Moves the spool into ClickHouse, each span once.
//!
//! For each batch: ask which of its spans are stored already, pin the batch with that answer,
//! insert the rest under the batch's token, mark them as stored, commit. After a crash the pin gives
//! the same rows under the same token, and ClickHouse drops whichever inserts it had taken.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use tokio::sync::watch;
use tokio::task::block_in_place;
use tokio::time::{MissedTickBehavior, interval_at, timeout};
use tokio_util::sync::CancellationToken;

use super::recent::Recent;
use crate::metrics::Metrics;
use crate::model::DropReason;
use crate::spool::{Batch, Reader};
use crate::store::rows::{self, Row, Table};
use crate::store::{MIGRATIONS, Retention, Store, is_bad_data};

/// Every insert makes a part, so rows gather for this long.
const INTERVAL_MS: u64 = 1000;
/// While idle, ClickHouse is pinged once in this many intervals.
const PING_EVERY: u32 = 2;
const QUERY_TIMEOUT: Duration = Duration::from_secs(200);

/// `Ok` while ClickHouse answers and its tables are up to date; otherwise the cause.
pub type Readiness = watch::Receiver<Result<(), String>>;

/// The task that empties the spool.
pub struct Drain {
    reader: Reader,
    store: Store,
    retention: Retention,
    metrics: Arc<Metrics>,
    /// Catches repeats within a batch, and those whose times differ from the first copy's.
    recent: Recent,
    ready: watch::Sender<Result<(), String>>,
}

impl Drain {
    /// A drain that has not started.
    pub fn new(reader: Reader, store: Store, retention: Retention, metrics: Arc<Metrics>) -> (Self, Readiness) {
        let (ready, readiness) = watch::channel(Err("starting".to_owned()));
        (Self { reader, store, retention, metrics, recent: Recent::default(), ready }, readiness)
    }

    /// Runs until `stop`, and then stores what is left unless ClickHouse is down.
    pub async fn run(mut self, stop: CancellationToken) {
        // A random phase keeps collectors that share a database from writing in the same instant.
        let first = tokio::time::Instant::now() + Duration::from_millis(fastrand::u64(..INTERVAL_MS));
        let mut ticks = interval_at(first, Duration::from_millis(INTERVAL_MS));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        for round in 0u32.. {
            let stopping = stop.is_cancelled();
            let result = self.step(round % PING_EVERY == 0).await;
            let stored = matches!(result, Ok(true));
            self.report(result.map(|_| ()));
            if stopping && !stored {
                return;
            }
            if !(stored && self.reader.is_behind()) {
                stop.run_until_cancelled(ticks.tick()).await;
            }
        }
    }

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

    /// Stores one batch, if there is one.
    async fn step(&mut self, ping: bool) -> anyhow::Result<bool> {
        if self.ready.borrow().is_err() {
            timeout(QUERY_TIMEOUT, self.store.migrate(MIGRATIONS, self.retention)).await??;
        }
        let Some(batch) = block_in_place(|| self.reader.next_batch())? else {
            if ping {
                timeout(Duration::from_secs(10), self.store.ping()).await??;
            }
            return Ok(false);
        };
        let started = Instant::now();
        let result = self.store_batch(&batch).await;
        self.reader.recycle(batch);
        self.metrics.inserted(started.elapsed(), result.is_ok());
        if result.is_err() {
            // These rows will be read again, and must not look like repeats of themselves.
            self.recent = Recent::default();
        }
        result.map(|()| true)
    }

    #[tracing::instrument(level = "debug", name = "drain", skip_all)]
    async fn store_batch(&mut self, batch: &Batch) -> anyhow::Result<()> {
        let (mut rows, mut corrupt) = (Vec::new(), batch.corrupt);
        for (index, record) in batch.records().enumerate() {
            if let Some(decoded) = rows::decode(record) {
                rows.extend(decoded);
            } else {
                corrupt += 1;
                self.reader.set_aside(&format!("{}-{index}.corrupt", batch.token), record)?;
            }
        }
        let repeats = match &batch.note {
            Some(repeats) => repeats.clone(),
            None => self.pin_repeats(batch, &rows).await?,
        };
        let mut positions = 0..;
        rows.retain(|_| positions.next().is_some_and(|position| repeats.binary_search(&position).is_err()));

        let mut refused = 0;
        for table in [Table::Calls, Table::Spans] {
            let rows: Vec<Row> = rows.iter().filter(|row| row.table == table).copied().collect();
            refused += self.insert(table, &rows, &batch.token).await?;
        }
        if !rows.is_empty() {
            self.store.mark_stored(&rows, &batch.token).await?;
        }
        self.metrics.stored(rows.len() as u64 - refused);
        self.metrics.dropped(DropReason::Duplicate, repeats.len() as u64);
        self.metrics.dropped(DropReason::CorruptRecord, corrupt);
        self.metrics.dropped(DropReason::RejectedByClickhouse, refused);
        Ok(block_in_place(|| self.reader.commit(batch))?)
    }

    /// Finds the positions of the rows that are repeats, and pins the batch with them.
    async fn pin_repeats(&mut self, batch: &Batch, rows: &[Row<'_>]) -> anyhow::Result<Vec<u32>> {
        let stored = if rows.is_empty() { Vec::new() } else { self.store.already_stored(rows).await? };
        let stored: HashSet<u64> = stored.into_iter().collect();
        let is_repeat = |(_, row): &(u32, &Row)| !self.recent.insert(row.identity) || stored.contains(&row.identity);
        let repeats: Vec<u32> = (0..).zip(rows).filter(is_repeat).map(|(position, _)| position).collect();
        block_in_place(|| self.reader.pin(batch, repeats.clone()))?;
        Ok(repeats)
    }

    /// Inserts rows, halving around any that ClickHouse will never take. Says how many those were.
    async fn insert(&self, table: Table, rows: &[Row<'_>], token: &str) -> anyhow::Result<u64> {
        let mut refused = 0;
        let mut ranges = Vec::from_iter((!rows.is_empty()).then_some(0..rows.len()));
        while let Some(range) = ranges.pop() {
            let token = format!("{token}-{table:?}-{}-{}", range.start, range.end);
            match self.store.insert(table, &rows[range.clone()], &token).await {
                Ok(()) => {}
                Err(error) if !is_bad_data(&error) => return Err(error.into()),
                Err(error) if range.len() == 1 => {
                    tracing::error!(%error, "ClickHouse refused a row");
                    self.reader.set_aside(&format!("{token}.rowbinary"), rows[range.start].bytes)?;
                    refused += 1;
                }
                Err(_) => {
                    let middle = range.start.midpoint(range.end);
                    ranges.extend([middle..range.end, range.start..middle]);
                }
            }
        }
        Ok(refused)
    }
}
