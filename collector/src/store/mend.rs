//! Finishes a batch whose insert had an unknown end.
//!
//! An insert writes one part for each table, shard and partition, and any of them may be missing, whatever
//! ClickHouse remembers of its token. So the tables are asked. `calls` and `spans` are asked for the spans'
//! ids, and are given the missing ones as `mended` rows, which no view passes on. Each rollup is asked by its
//! `marks`, and is given its view's result for the batch wherever those lack the batch.

use foldhash::HashSet;

use super::rows::{Column, Row};
use super::schema::{View, views};
use super::write::{BatchId, consistent, number_list, packed_set};
use super::{Error, Store};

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
        let span_id = |row: &&Row| row.value(Column::SpanId).try_into().unwrap_or_default();
        let sql = include_str!("sql/stored_spans.sql")
            .replace("{table}", first.table.name())
            .replace("{days}", &number_list(seconds().map(|second| second / 86_400)))
            .replace("{ids}", &packed_set(rows.iter().map(span_id)));
        let query = self.fresh(&sql).param("from", seconds().min()).param("to", seconds().max());
        let held: HashSet<String> = query.fetch_all().await?.into_iter().collect();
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
        let client = self.unique_writer().with_setting("materialized_views_ignore_errors", "1");
        self.insert_rows(client, rows, id, true).await
    }

    /// Gives each rollup what it lacks of a batch that is whole in `calls` and `spans`.
    pub async fn mend_rollups(&self, id: BatchId) -> Result<(), Error> {
        if self.topology.cluster.is_none() {
            return self.feed(id, None).await;
        }
        // Each shard's views feed that shard's rollups, so marks speak only for the shard that holds them.
        let shards = |table| format!("SELECT DISTINCT _shard_num FROM {table} WHERE {}", rows_of(id));
        let shards = self.fresh(&format!("{} UNION DISTINCT {}", shards("calls"), shards("spans")));
        for shard in shards.fetch_all().await? {
            self.feed(id, Some(shard)).await?;
        }
        Ok(())
    }

    /// The same on one shard, or on all as one. A rollup that fails keeps no other from being mended.
    pub(super) async fn feed(&self, id: BatchId, shard: Option<u32>) -> Result<(), Error> {
        let shapes: Vec<Shape> = self.fresh(include_str!("sql/shapes.sql")).fetch_all().await?;
        let (views, mut result) = (views(), Ok(()));
        let on_shard = shard.map_or_else(|| "true".to_owned(), |shard| format!("_shard_num = {shard}"));
        for view in &views {
            let shape = |name: &str| {
                shapes
                    .iter()
                    .find(|shape| shape.name == name)
                    .ok_or_else(|| Error::Custom(format!("{name} does not exist")))
            };
            let (target, output) = (shape(&self.topology.local(&view.target))?, shape(&view.name)?);
            let mut columns: Vec<&str> =
                output.columns.iter().map(String::as_str).filter(|name| target.has(name)).collect();
            columns.extend(target.has("mended").then_some("mended"));
            // A table with no marks is one to which the same rows can be added twice.
            let partition = if target.partition_key.is_empty() { "0" } else { &target.partition_key };
            let is_lacking = if target.has("marks") {
                let BatchId { writer, number } = id;
                let table = &view.target;
                format!(
                    "{partition} GLOBAL NOT IN (SELECT {partition} FROM {table} WHERE marks[{writer}] >= {number} AND {on_shard})"
                )
            } else {
                "true".to_owned()
            };
            let (columns, rows) =
                (columns.join(", "), result_of(view, &views, &format!("{} AND {on_shard}", rows_of(id))));
            let sql = format!(
                "INSERT INTO {} ({columns}) SELECT {columns} FROM (SELECT *, true AS mended FROM ({rows})) WHERE {is_lacking}",
                view.target
            );
            let insert = consistent(self.unique_writer())
                .query_raw(&sql)
                .with_setting("insert_shard_id", shard.unwrap_or(0).to_string())
                .with_setting("parallel_distributed_insert_select", "0")
                .with_setting("max_insert_threads", "1")
                .with_setting("max_partitions_per_insert_block", "0");
            result = result.and(insert.execute().await);
        }
        result
    }
}

fn rows_of(id: BatchId) -> String {
    format!("batch = {} AND writer = {}", id.number, id.writer)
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
