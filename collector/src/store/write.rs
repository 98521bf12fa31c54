//! Inserts, and the look-up that keeps a retried span out of them.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use clickhouse::{Client, Compression};

use super::rows::{Row, Table};
use super::{Error, Store};

const TIMEOUT: Duration = Duration::from_secs(60);

/// Whether ClickHouse refused an insert for what it held, so that a retry would fail too.
pub fn is_bad_data(error: &Error) -> bool {
    const CAUSES: [&str; 10] = [
        "(CANNOT_READ_ALL_DATA)",
        "(ATTEMPT_TO_READ_AFTER_EOF)",
        "(INCORRECT_DATA)",
        "(TOO_LARGE_STRING_SIZE)",
        "(TOO_LARGE_ARRAY_SIZE)",
        "(VIOLATED_CONSTRAINT)",
        "(UNKNOWN_ELEMENT_OF_ENUM)",
        "(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE)",
        "(DECIMAL_OVERFLOW)",
        "(ARGUMENT_OUT_OF_BOUND)",
    ];
    matches!(error, Error::BadResponse(text) if CAUSES.iter().any(|cause| text.contains(cause)))
}

impl Store {
    /// A client whose inserts are on disk, on every shard, when they return.
    pub(super) fn writer(&self) -> Client {
        self.client.clone().with_setting("async_insert", "0").with_setting("distributed_foreground_insert", "1")
    }

    /// Which of these rows' identities are stored already.
    pub async fn already_stored(&self, rows: &[Row<'_>]) -> Result<Vec<u64>, Error> {
        let mut seconds: Vec<u32> = rows.iter().map(|row| row.second).collect();
        seconds.sort_unstable();
        seconds.dedup();
        let seconds: Vec<String> = seconds.iter().map(u32::to_string).collect();
        let ids: Vec<u8> = rows.iter().flat_map(|row| row.identity.to_le_bytes()).collect();
        // Only numbers go into the text. Bound parameters are limited to 128 KiB, and a packed
        // string parses far faster than a list.
        let sql = include_str!("sql/already_stored.sql")
            .replace("{seconds}", &seconds.join(","))
            .replace("{count}", &rows.len().to_string())
            .replace("{ids}", &BASE64_STANDARD.encode(ids));
        let query = self.client.query_raw(&sql).with_setting("max_query_size", (sql.len() + 4096).to_string());
        tokio::time::timeout(TIMEOUT, query.with_setting("max_threads", "1").fetch_all())
            .await
            .map_err(|_| Error::TimedOut)?
    }

    /// Inserts rows. Repeating it with the same token and rows changes nothing.
    pub async fn insert(&self, table: Table, rows: &[Row<'_>], token: &str) -> Result<(), Error> {
        self.send(&table.columns(), rows.iter().map(|row| row.bytes), token).await
    }

    /// Notes that these rows are stored, for [`Self::already_stored`].
    pub async fn mark_stored(&self, rows: &[Row<'_>], token: &str) -> Result<(), Error> {
        let pairs = rows.iter().map(|row| {
            let mut pair = [0; 12];
            pair[..4].copy_from_slice(&row.second.to_le_bytes());
            pair[4..].copy_from_slice(&row.identity.to_le_bytes());
            pair
        });
        self.send("seen (second, id)", pairs, token).await
    }

    async fn send(&self, target: &str, rows: impl Iterator<Item = impl AsRef<[u8]>>, token: &str) -> Result<(), Error> {
        let compression = if self.compress { Compression::Lz4 } else { Compression::None };
        let mut insert = self
            .writer()
            .with_compression(compression)
            .insert_formatted_with(format!("INSERT INTO {target} FORMAT RowBinary"))
            .with_setting("insert_deduplication_token", token)
            .with_setting("deduplicate_blocks_in_dependent_materialized_views", "1")
            // One block: a replay splits the same way, and a bad row stops the insert before any write.
            .with_setting("max_insert_block_size", "10000000")
            .with_setting("max_partitions_per_insert_block", "0")
            .with_setting("optimize_on_insert", "0")
            // Batches are too small to repay compiled expressions or column statistics.
            .with_setting("compile_expressions", "0")
            .with_setting("compile_aggregate_expressions", "0")
            .with_setting("materialize_statistics_on_insert", "0")
            .with_timeouts(Some(TIMEOUT), Some(TIMEOUT))
            .buffered_with_capacity(256 << 10);
        for row in rows {
            if insert.buf_len() >= insert.nominal_capacity() {
                insert.flush().await?;
            }
            insert.write_buffered(row.as_ref());
        }
        insert.end().await
    }
}
