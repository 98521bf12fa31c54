//! Finishes a batch whose insert had an unknown end.
//!
//! An insert writes one part for each table, shard and partition, and any of them may be missing, whatever
//! ClickHouse remembers of its token. So the tables are asked. `calls` and `spans` are asked for the spans'
//! ids, and are given the missing ones as `mended` rows, which no view passes on. Each rollup is asked by its
//! `marks`, and is given its view's result for the batch wherever those lack the batch.
//!
//! Release 0.1.0 left no marks, so for a batch that it pinned, a rollup is compared with the stored rows.

use std::time::Duration;

use foldhash::HashSet;
use tokio::time::sleep;

use super::rows::{Column, Row};
use super::schema::{MIGRATIONS, Migration, View, views};
use super::write::{BatchId, MOST_LAG, consistent, long_query, number_list, packed_set};
use super::{Error, Store};

/// The rollups of release 0.1.0 that count, each with the column that does.
const UNMARKED_COUNTS: [(&str, &str); 4] = [
    ("calls_hourly", "calls"),
    ("calls_daily", "calls"),
    ("problems_hourly", "calls"),
    ("tool_events_hourly", "events"),
];

/// How to find a batch's rows in `calls` and `spans`.
pub enum Stored {
    /// They name it.
    Batch(BatchId),
    /// They are from release 0.1.0, and name no batch.
    Unmarked {
        /// SQL for the set of their days.
        days: String,
        /// SQL for the set of their span ids.
        ids: String,
    },
}

impl Stored {
    /// The batch of release 0.1.0 that has these rows.
    pub fn unmarked(rows: &[Row]) -> Self {
        let days = number_list(rows.iter().map(|row| row.start_second() / 86_400));
        Self::Unmarked { days: format!("(SELECT toDate(arrayJoin([{days}])))"), ids: span_ids(rows.iter()) }
    }

    fn filter(&self) -> String {
        match self {
            Self::Batch(id) => format!("batch = {} AND writer = {}", id.number, id.writer),
            Self::Unmarked { days, ids } => {
                format!("writer = 0 AND toDate(time) IN {days} AND reinterpretAsUInt64(span_id) GLOBAL IN {ids}")
            }
        }
    }
}

fn span_ids<'r>(rows: impl ExactSizeIterator<Item = &'r Row<'r>>) -> String {
    packed_set(rows.map(|row| row.value(Column::SpanId).try_into().unwrap_or_default()))
}

/// A table or a view, as the database has it.
#[derive(clickhouse::Row, serde::Deserialize)]
struct Shape {
    name: String,
    partition_key: String,
    columns: Vec<String>,
}

impl Shape {
    fn has(&self, column: &str) -> bool {
        self.columns.iter().any(|name| name == column)
    }
}

impl Store {
    /// Those of one table's rows that it does not hold, from this batch or any other.
    pub async fn missing<'r, 'b>(&self, mut rows: Vec<&'r Row<'b>>) -> Result<Vec<&'r Row<'b>>, Error> {
        let Some(first) = rows.first() else { return Ok(Vec::new()) };
        let seconds = || rows.iter().map(|row| row.start_second());
        let sql = include_str!("sql/stored_spans.sql")
            .replace("{table}", first.table.name())
            .replace("{days}", &number_list(seconds().map(|second| second / 86_400)))
            .replace("{from}", &number_list(seconds().min()))
            .replace("{to}", &number_list(seconds().max()))
            .replace("{ids}", &span_ids(rows.iter().copied()));
        let held: HashSet<String> = self.fresh(&sql).fetch_all().await?.into_iter().collect();
        let key = |row: &Row| {
            let [trace, span] = [Column::TraceId, Column::SpanId].map(|id| hex::encode(row.value(id)));
            format!("{trace}{span}{}", String::from_utf8_lossy(row.value(Column::App)))
        };
        rows.retain(|row| !held.contains(&key(row)));
        Ok(rows)
    }

    /// Inserts rows of one table, and leaves the rollups to [`Self::mend_rollups`].
    pub async fn insert_mended(&self, rows: &[&Row<'_>], id: BatchId) -> Result<(), Error> {
        // Ours pass over these rows, so a view that fails here is someone else's, and must not stop them.
        let client = self.writer().with_setting("materialized_views_ignore_errors", "1");
        self.insert_rows(client, rows, id, true).await
    }

    /// Waits until a replica that still lacks the last insert is known to lag, and so is not asked.
    pub async fn outwait_replicas(&self) {
        if self.topology.is_replicated() {
            sleep(MOST_LAG + Duration::from_secs(1)).await;
        }
    }

    /// Gives each rollup what it lacks of a batch that is whole in `calls` and `spans`.
    pub async fn mend_rollups(&self, batch: &Stored) -> Result<(), Error> {
        if self.topology.cluster.is_none() {
            return self.feed(MIGRATIONS, batch, None).await;
        }
        // Each shard's views feed that shard's rollups, so marks speak only for the shard that holds them.
        let shards = |table| format!("SELECT DISTINCT _shard_num FROM {table} WHERE {}", batch.filter());
        let shards = self.fresh(&format!("{} UNION DISTINCT {}", shards("calls"), shards("spans")));
        for shard in shards.fetch_all().await? {
            self.feed(MIGRATIONS, batch, Some(shard)).await?;
        }
        Ok(())
    }

    /// The same on one shard, or on all as one. A rollup that fails keeps no other from being mended.
    pub(super) async fn feed(&self, schema: &[Migration], batch: &Stored, shard: Option<u32>) -> Result<(), Error> {
        let shapes: Vec<Shape> = self.fresh(include_str!("sql/shapes.sql")).fetch_all().await?;
        let shape = |name: &str| {
            let shape = shapes.iter().find(|shape| shape.name == name);
            shape.ok_or_else(|| Error::Custom(format!("{name} does not exist")))
        };
        let (views, mut result) = (views(schema), Ok(()));
        let on_shard = shard.map_or_else(|| "true".to_owned(), |shard| format!("_shard_num = {shard}"));
        for view in &views {
            let (target, output) = (shape(&self.topology.local(&view.target))?, shape(&view.name)?);
            let mut columns: Vec<&str> =
                output.columns.iter().map(String::as_str).filter(|name| target.has(name)).collect();
            columns.extend(target.has("mended").then_some("mended"));
            let result_for = |filter: &str| result_of(view, &views, &format!("{filter} AND {on_shard}"));
            let (table, rows) = (&view.target, result_for(&batch.filter()));
            let is_lacking = match batch {
                // The same rows can be added to such a table twice.
                _ if !target.has("marks") => "true".to_owned(),
                Stored::Batch(BatchId { writer, number }) => {
                    let partition = if target.partition_key.is_empty() { "0" } else { &target.partition_key };
                    format!(
                        "{partition} GLOBAL NOT IN (SELECT {partition} FROM {table} WHERE marks[{writer}] >= {number} AND {on_shard})"
                    )
                }
                Stored::Unmarked { days, .. } => {
                    let Some((_, count)) = UNMARKED_COUNTS.iter().find(|(name, _)| name == table) else { continue };
                    let query = include_str!("sql/short_cells.sql")
                        .replace("{count}", count)
                        .replace("{rollup}", table)
                        .replace("{in_rollup}", &format!("toDate(hour) IN {days} AND {on_shard}"))
                        .replace("{all}", &result_for(&format!("toDate(time) IN {days}")))
                        .replace("{own}", &rows);
                    format!("sipHash64(app, tool, hour) IN ({})", number_list(self.always_short(&query).await?))
                }
            };
            let columns = columns.join(", ");
            let sql = format!(
                "INSERT INTO {table} ({columns}) SELECT {columns} FROM (SELECT *, true AS mended FROM ({rows})) WHERE {is_lacking}"
            );
            let insert = long_query(&consistent(self.writer()), &sql)
                .with_setting("insert_shard_id", shard.unwrap_or(0).to_string())
                .with_setting("parallel_distributed_insert_select", "0")
                .with_setting("max_insert_threads", "1")
                .with_setting("max_partitions_per_insert_block", "0");
            result = result.and(insert.execute().await);
        }
        result
    }

    /// What `short_cells.sql` gives each of several times, and 0. A rollup is also short for a moment during
    /// any other collector's insert.
    async fn always_short(&self, query: &str) -> Result<Vec<u64>, Error> {
        let mut cells: Vec<u64> = self.fresh(query).fetch_all().await?;
        for _ in 0..if cells.is_empty() { 0 } else { 5 } {
            sleep(Duration::from_millis(300)).await;
            let again: HashSet<u64> = self.fresh(query).fetch_all().await?.into_iter().collect();
            cells.retain(|cell| again.contains(cell));
        }
        cells.push(0);
        Ok(cells)
    }
}

/// The query for what `view` makes of the rows that meet `filter`, through any view that feeds its source.
fn result_of(view: &View, views: &[View], filter: &str) -> String {
    let source = view.source();
    let rows = match views.iter().find(|feeder| feeder.target == source) {
        Some(feeder) => format!("(SELECT *, false AS mended FROM ({}))", result_of(feeder, views, filter)),
        None => format!("(SELECT * REPLACE (false AS mended) FROM {source} WHERE {filter})"),
    };
    view.query.replace(&format!("{{database}}.{source}{{local}}"), &rows)
}
