//! Stores one batch of the spool.
//!
//! 1. It drops the rows that were erased or have expired, and folds junk names.
//! 2. It claims the spans and reads the other claims on them, which tell the repeats.
//! 3. It pins the batch with that answer, inserts the other rows, and commits.
//!
//! A batch that is found pinned had an insert whose end is unknown. It is not sent again, but mended:
//! each table is asked what it holds, and is given the rest.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use tokio::task::block_in_place;

use super::names::{self, Names};
use super::plan::{Note, Plan, Stage};
use super::rivals::Rivals;
use crate::metrics::{Known, Metrics};
use crate::model::DropReason;
use crate::pipeline::recent::Recent;
use crate::spool::{Batch, Reader};
use crate::store::rows::{self, Row, Table};
use crate::store::{BatchId, Erasures, Store, Stored, is_about_the_rows, may_be_for_size};

/// A proxy may refuse a large request in any words, or by closing the connection. So each such failure
/// halves the rows that a statement carries, down to this many.
const FEWEST_ROWS: usize = 100;
/// What release 0.1.0 leaves in the columns that name a batch.
const NO_BATCH: BatchId = BatchId { writer: 0, number: 0 };

/// What came of a try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    /// The spool is empty.
    Idle,
    /// Another collector has some of the same spans in hand.
    Waiting,
    Stored,
}

/// The spans that a batch leaves out. They are counted once it is committed, since a try may fail.
type Drops = BTreeMap<DropReason, u64>;

pub(super) struct Storing {
    reader: Reader,
    store: Store,
    metrics: Arc<Metrics>,
    erasures: Erasures,
    names: Names,
    rivals: Rivals,
    /// Catches the repeats whose times differ from the first copy's.
    recent: Recent,
    /// How many tries at the present batch have failed in a way that smaller statements might mend.
    failures: u32,
}

impl Storing {
    pub(super) fn new(reader: Reader, store: &Store, known: BTreeMap<String, Known>, metrics: Arc<Metrics>) -> Self {
        Self {
            store: store.fenced(reader.id()),
            reader,
            metrics,
            erasures: Erasures::default(),
            names: Names::new(known),
            rivals: Rivals::default(),
            recent: Recent::default(),
            failures: 0,
        }
    }

    /// See [`Reader::is_behind`].
    pub(super) fn is_behind(&self) -> bool {
        self.reader.is_behind()
    }

    pub(super) async fn store_next(&mut self, limit: Duration) -> anyhow::Result<Progress> {
        let Some(batch) = block_in_place(|| self.reader.next_batch())? else { return Ok(Progress::Idle) };
        let started = Instant::now();
        let result = tokio::time::timeout(limit, self.store(&batch)).await.unwrap_or_else(|late| Err(late.into()));
        self.reader.recycle(batch);
        self.metrics.inserted(started.elapsed(), result.is_ok());
        if let Err(error) = &result {
            // Others could not get on either while ClickHouse was away, so the wait for them starts again.
            self.rivals = Rivals::default();
            self.failures += u32::from(error.downcast_ref().is_some_and(may_be_for_size));
        }
        result
    }

    #[tracing::instrument(level = "debug", name = "drain", skip_all)]
    async fn store(&mut self, batch: &Batch) -> anyhow::Result<Progress> {
        let mut drops = Drops::from([(DropReason::CorruptRecord, batch.lost)]);
        let mut rows = self.read(batch, &mut drops).await?;
        let refused = match batch.note.clone().and_then(|note| serde_json::from_value(note).ok()) {
            Some(Note::Positions(repeats)) => self.finish_format_1(batch, &mut rows, &repeats, &mut drops).await?,
            Some(Note::Plan(plan)) => {
                self.sift(&mut rows, &mut drops).await?;
                self.carry_out(batch, plan, &mut rows, &mut drops).await?
            }
            None => {
                self.sift(&mut rows, &mut drops).await?;
                let Some(plan) = self.plan(batch, &rows).await? else { return Ok(Progress::Waiting) };
                self.carry_out(batch, plan, &mut rows, &mut drops).await?
            }
        };
        drops.insert(DropReason::RejectedByClickhouse, refused);
        self.metrics.stored((rows.len() as u64).saturating_sub(refused));
        drops.into_iter().for_each(|(reason, spans)| self.metrics.dropped(reason, spans));
        block_in_place(|| self.reader.commit(batch))?;
        rows.iter().for_each(|row| _ = self.recent.insert(row.identity));
        self.failures = 0;
        Ok(Progress::Stored)
    }

    /// The batch's rows, with junk names folded.
    async fn read<'b>(&mut self, batch: &'b Batch, drops: &mut Drops) -> anyhow::Result<Vec<Row<'b>>> {
        if self.names.is_stale() {
            self.names.load(&self.store.names_in_use(names::MOST).await?);
        }
        let mut rows = Vec::new();
        for (index, record) in batch.records().enumerate() {
            if let Some(mut decoded) = rows::decode(record) {
                self.names.fold(&mut decoded);
                rows.extend(decoded);
            } else {
                *drops.entry(DropReason::CorruptRecord).or_default() += 1;
                self.reader.set_aside.keep(&format!("{}-{index}.rows", batch.name), record)?;
            }
        }
        Ok(rows)
    }

    /// Drops the rows that must not be stored, and all but the first copy of each span.
    async fn sift(&mut self, rows: &mut Vec<Row<'_>>, drops: &mut Drops) -> anyhow::Result<()> {
        self.store.follow_erasures(&mut self.erasures).await?;
        drop_rows(rows, DropReason::Erased, drops, |row| self.erasures.cover(row));
        let oldest = jiff::Timestamp::now().as_second() - i64::from(self.store.calls_kept.days()) * 86_400;
        drop_rows(rows, DropReason::OlderThanRetention, drops, |row| i64::from(row.start_second()) < oldest);
        let mut identities = HashSet::default();
        drop_rows(rows, DropReason::Duplicate, drops, |row| !identities.insert(row.identity));
        Ok(())
    }

    /// Finds the repeats and pins the batch, unless it has to give way to another collector's.
    async fn plan(&mut self, batch: &Batch, rows: &[Row<'_>]) -> anyhow::Result<Option<Plan>> {
        let id = BatchId { writer: self.reader.id(), number: self.reader.next_number() };
        let (mut claims, most) = (Vec::new(), self.most_rows(rows));
        for rows in rows.chunks(most) {
            self.store.claim(rows, id).await?;
            claims.extend(self.store.rival_claims(rows, id).await?);
        }
        let Some(mut repeats) = self.rivals.repeats(&claims, id.writer, Instant::now()) else {
            self.store.withdraw(id).await?;
            return Ok(None);
        };
        repeats.extend(rows.iter().map(|row| row.identity).filter(|identity| self.recent.contains(*identity)));
        let plan = Plan { id, repeats, stage: Stage::Inserting };
        self.pin(batch, &plan)?;
        Ok(Some(plan))
    }

    /// Takes the batch through its remaining stages, and says how many rows ClickHouse refused.
    async fn carry_out(
        &mut self,
        batch: &Batch,
        mut plan: Plan,
        rows: &mut Vec<Row<'_>>,
        drops: &mut Drops,
    ) -> anyhow::Result<u64> {
        let repeats: HashSet<u64> = plan.repeats.iter().copied().collect();
        drop_rows(rows, DropReason::Duplicate, drops, |row| repeats.contains(&row.identity));
        loop {
            plan.stage = match plan.stage {
                Stage::Inserting if batch.note.is_none() && self.insert(rows, plan.id).await? => return Ok(0),
                Stage::Inserting => Stage::MendingRows,
                Stage::MendingRows => Stage::MendingRollups(self.mend_rows(batch, rows, plan.id).await?),
                Stage::MendingRollups(refused) => {
                    self.store.mend_rollups(&Stored::Batch(plan.id)).await?;
                    return Ok(refused);
                }
            };
            self.pin(batch, &plan)?;
        }
    }

    /// Mends a batch that release 0.1.0 pinned.
    async fn finish_format_1(
        &mut self,
        batch: &Batch,
        rows: &mut Vec<Row<'_>>,
        repeats: &[u32],
        drops: &mut Drops,
    ) -> anyhow::Result<u64> {
        let mut positions = 0..;
        let is_repeat = |_: &Row| positions.next().is_some_and(|position| repeats.binary_search(&position).is_ok());
        drop_rows(rows, DropReason::Duplicate, drops, is_repeat);
        self.sift(rows, drops).await?;
        let refused = self.mend_rows(batch, rows, NO_BATCH).await?;
        if !rows.is_empty() {
            self.store.mend_rollups(&Stored::unmarked(rows)).await?;
        }
        for rows in rows.chunks(self.most_rows(rows)) {
            self.store.claim(rows, NO_BATCH).await?;
        }
        Ok(refused)
    }

    /// Gives each table its rows in one insert. It says no where ClickHouse, or a proxy, refuses them.
    async fn insert(&self, rows: &[Row<'_>], id: BatchId) -> anyhow::Result<bool> {
        for table in Table::ALL {
            match self.store.insert(&of_table(rows, table), id).await {
                Ok(()) => {}
                Err(error) if is_about_the_rows(&error) => return Ok(false),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(true)
    }

    /// Inserts the rows that `calls` and `spans` lack, halving around any that they will never take.
    /// Those are set aside, and it says how many they were.
    async fn mend_rows(&self, batch: &Batch, rows: &[Row<'_>], id: BatchId) -> anyhow::Result<u64> {
        let (mut refused, mut record) = (0, Vec::new());
        let (tables, most) = (Table::ALL.map(|table| of_table(rows, table)), self.most_rows(rows));
        let mut pieces: Vec<Vec<&Row>> = tables.iter().flat_map(|rows| rows.chunks(most)).map(Vec::from).collect();
        self.store.outwait_replicas().await;
        while let Some(piece) = pieces.pop() {
            // Asked again for each half, since one shard may have taken its share of the whole.
            let mut piece = self.store.missing(piece).await?;
            match self.store.insert_mended(&piece, id).await {
                Ok(()) => {}
                Err(error) if !is_about_the_rows(&error) => return Err(error.into()),
                Err(error) if piece.len() == 1 => {
                    if refused == 0 {
                        tracing::error!(%error, "ClickHouse refused a row");
                    }
                    piece[0].write(&mut record);
                    refused += 1;
                }
                Err(_) => pieces.extend([piece.split_off(piece.len() / 2), piece]),
            }
        }
        if refused > 0 {
            block_in_place(|| self.reader.set_aside.keep(&format!("{}.rows", batch.name), &record))?;
        }
        self.store.outwait_replicas().await;
        Ok(refused)
    }

    fn most_rows(&self, rows: &[Row]) -> usize {
        rows.len().unbounded_shr(self.failures).max(FEWEST_ROWS)
    }

    fn pin(&mut self, batch: &Batch, plan: &Plan) -> anyhow::Result<()> {
        let note = serde_json::to_value(plan)?;
        Ok(block_in_place(|| self.reader.pin(batch, note))?)
    }
}

fn of_table<'r, 'b>(rows: &'r [Row<'b>], table: Table) -> Vec<&'r Row<'b>> {
    rows.iter().filter(|row| row.table == table).collect()
}

fn drop_rows(rows: &mut Vec<Row>, reason: DropReason, drops: &mut Drops, mut goes: impl FnMut(&Row) -> bool) {
    let before = rows.len();
    rows.retain(|row| !goes(row));
    *drops.entry(reason).or_default() += (before - rows.len()) as u64;
}
