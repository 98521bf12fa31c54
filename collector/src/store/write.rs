//! Inserts of spooled rows, and what their errors mean.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use clickhouse::query::Query;
use clickhouse::{Client, Compression};
use serde::{Deserialize, Serialize};

use super::rows::Row;
use super::{Error, Store};

const TIMEOUT: Duration = Duration::from_secs(60);
/// A replica that is further behind is not asked what it holds.
pub(super) const MOST_LAG: Duration = Duration::from_secs(5);

/// Names a batch in the tables. A writer finishes one batch before it starts the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BatchId {
    /// The spool that the batch comes from.
    pub writer: u32,
    /// Higher for each batch of that spool.
    pub number: u32,
}

impl BatchId {
    /// Its `writer` and `batch` columns, in RowBinary.
    pub(super) fn bytes(self) -> [u8; 8] {
        (u64::from(self.number) << 32 | u64::from(self.writer)).to_le_bytes()
    }
}

/// Whether an insert failed for what its rows are, or for how many they are, so that a smaller one may
/// pass. Any other error, a view's among them, says nothing about the rows.
pub fn is_about_the_rows(error: &Error) -> bool {
    const CAUSES: [&str; 6] = [
        "(VIOLATED_CONSTRAINT)",
        "(UNKNOWN_ELEMENT_OF_ENUM)",
        "(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE)",
        "(DECIMAL_OVERFLOW)",
        "(TOO_LARGE_STRING_SIZE)",
        "(TOO_LARGE_ARRAY_SIZE)",
    ];
    let Error::BadResponse(text) = error else { return false };
    if text.contains("DB::Exception") {
        CAUSES.iter().any(|cause| text.contains(cause)) && !text.contains("while pushing to view")
    } else {
        // A proxy's page. The client library gives its text, and its status only if there is no text.
        text.to_lowercase().contains("too large")
    }
}

/// Whether smaller statements might pass. Where ClickHouse names another cause, more of them would only add to its load.
pub fn may_be_for_size(error: &Error) -> bool {
    !matches!(error, Error::BadResponse(text) if text.contains("DB::Exception") && !text.contains("MEMORY_LIMIT"))
}

/// SQL for a set of 8-byte values. A packed string parses far faster than a list, and a bound
/// parameter is limited to 128 KiB.
pub(super) fn packed_set(values: impl ExactSizeIterator<Item = [u8; 8]>) -> String {
    let count = values.len();
    let packed = BASE64_STANDARD.encode(values.flatten().collect::<Vec<u8>>());
    format!(
        "(SELECT reinterpretAsUInt64(substring(base64Decode('{packed}'), number * 8 + 1, 8)) FROM numbers({count}))"
    )
}

/// SQL for a list of numbers, without repeats.
pub(super) fn number_list<T: Ord + ToString>(numbers: impl IntoIterator<Item = T>) -> String {
    let numbers: std::collections::BTreeSet<T> = numbers.into_iter().collect();
    numbers.iter().map(T::to_string).collect::<Vec<_>>().join(",")
}

impl Store {
    /// A client for one insert, which is on disk, on every shard, when it returns. ClickHouse never
    /// takes it for a repeat of another.
    pub(super) fn writer(&self) -> Client {
        with_new_token(self.client.clone())
    }

    /// A read that must see what has been written, and so fails where a replica lags.
    pub(super) fn fresh(&self, sql: &str) -> Query {
        long_query(&consistent(self.client.clone()), sql)
    }

    /// This store for one writer. Each of its statements first ends that writer's last one, should
    /// that still be running, so that an insert which timed out cannot land after a look at the tables.
    pub fn fenced(&self, writer: u32) -> Self {
        let id = format!("toolwatch-writer-{writer}");
        let client = self.client.clone().with_setting("query_id", id).with_setting("replace_running_query", "1");
        Self { client, ..self.clone() }
    }

    /// Inserts rows of one table, which the views then pass on to the rollups.
    pub async fn insert(&self, rows: &[&Row<'_>], id: BatchId) -> Result<(), Error> {
        self.insert_rows(self.writer(), rows, id, false).await
    }

    /// The rows are from one segment, and so from one release: all have the same columns.
    pub(super) async fn insert_rows(
        &self,
        client: Client,
        rows: &[&Row<'_>],
        id: BatchId,
        mended: bool,
    ) -> Result<(), Error> {
        let Some(first) = rows.first() else { return Ok(()) };
        let columns: Vec<&str> = first.columns().map(Into::into).collect();
        let target = format!("{} (writer, batch, mended, {})", first.table.name(), columns.join(", "));
        let head = [&id.bytes()[..], &[mended.into()]].concat();
        let parts: Vec<&[u8]> = rows.iter().flat_map(|row| [&head[..], &row.bytes[..]]).collect();
        self.send(client, &target, &parts).await
    }

    /// Inserts RowBinary, given in parts.
    pub(super) async fn send(&self, client: Client, target: &str, parts: &[&[u8]]) -> Result<(), Error> {
        let compression = if self.compress { Compression::Lz4 } else { Compression::None };
        let mut insert = client
            .with_compression(compression)
            .insert_formatted_with(format!("INSERT INTO {target} FORMAT RowBinary"))
            .with_setting("deduplicate_blocks_in_dependent_materialized_views", "1")
            // One block: each partition takes all of its rows or none, and a bad row stops the insert before any write.
            .with_setting("max_insert_block_size", "10000000")
            .with_setting("max_partitions_per_insert_block", "0")
            .with_setting("optimize_on_insert", "0")
            // Batches are too small to repay compiled expressions or column statistics.
            .with_setting("compile_expressions", "0")
            .with_setting("compile_aggregate_expressions", "0")
            .with_setting("materialize_statistics_on_insert", "0")
            .with_timeouts(Some(TIMEOUT), Some(TIMEOUT))
            .buffered_with_capacity(256 << 10);
        for part in parts {
            if insert.buf_len() >= insert.nominal_capacity() {
                insert.flush().await?;
            }
            insert.write_buffered(part);
        }
        insert.end().await
    }
}

/// A statement of any length, as long as nothing is bound to it: with parameters it travels as a form's field,
/// of which ClickHouse takes 128 KiB.
pub(super) fn long_query(client: &Client, sql: &str) -> Query {
    client.query_raw(sql).with_setting("max_query_size", (sql.len() + 4096).to_string())
}

/// See [`Store::writer`].
pub(super) fn with_new_token(client: Client) -> Client {
    client
        .with_setting("async_insert", "0")
        .with_setting("distributed_foreground_insert", "1")
        .with_setting("insert_deduplication_token", format!("{:032x}", fastrand::u128(..)))
}

/// A client that reads from no replica that lags.
pub(super) fn consistent(client: Client) -> Client {
    client
        .with_setting("select_sequential_consistency", "1")
        .with_setting("max_replica_delay_for_distributed_queries", MOST_LAG.as_secs().to_string())
        .with_setting("fallback_to_stale_replicas_for_distributed_queries", "0")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_error_that_is_known_to_be_about_the_rows_counts_as_one() {
        for (text, expected) in [
            ("Code: 469. DB::Exception: Constraint `c` for table calls is violated (VIOLATED_CONSTRAINT)", true),
            ("Code: 469. DB::Exception: Constraint `c`: while pushing to view v. (VIOLATED_CONSTRAINT)", false),
            ("Code: 32. DB::Exception: Attempt to read after eof (ATTEMPT_TO_READ_AFTER_EOF)", false),
            ("Code: 33. DB::Exception: Cannot read all data (CANNOT_READ_ALL_DATA)", false),
            ("Code: 241. DB::Exception: Chunk is too large (MEMORY_LIMIT_EXCEEDED)", false),
            ("<title>413 Request Entity Too Large</title>", true),
            ("413 Payload Too Large", true),
            ("502 Bad Gateway", false),
        ] {
            assert_eq!(is_about_the_rows(&Error::BadResponse(text.into())), expected, "{text}");
        }
    }
}
