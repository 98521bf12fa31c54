//! Reading a query's rows within bounds of number, size and time.

use std::time::Duration;

use clickhouse::query::Query;
use serde::de::DeserializeOwned;
use tokio::time::{sleep, timeout};

use crate::store::{Error, Store};

/// The most JSON that one query may bring into memory.
const MOST_BYTES: usize = 16 << 20;
/// Work that takes longer has the server asked, this often, whether it still answers.
const PROBE_EVERY: Duration = Duration::from_secs(2);
const PROBE_LIMIT: Duration = Duration::from_secs(9);
/// Longer than the server lets a query run.
const LONGEST_WORK: Duration = Duration::from_secs(60);

/// A list that may have been cut.
#[derive(Debug)]
pub struct Bounded<T> {
    /// What was kept.
    pub items: Vec<T>,
    /// Whether there was more.
    pub truncated: bool,
}

/// Up to `limit` rows, and fewer where they are large. The SQL must end in `LIMIT {limit:UInt32}`.
pub(super) async fn first_rows<T: DeserializeOwned>(query: Query, limit: usize) -> Result<Bounded<T>, Error> {
    let Bounded { mut items, truncated } = read(query.param("limit", limit + 1)).await?;
    let truncated = truncated || items.len() > limit;
    items.truncate(limit);
    Ok(Bounded { items, truncated })
}

/// All rows of a query whose result is small by its nature.
pub(super) async fn rows<T: DeserializeOwned>(query: Query) -> Result<Vec<T>, Error> {
    match read(query).await? {
        Bounded { items, truncated: false } => Ok(items),
        _ => Err(Error::Other(format!("its result is over {} MiB; ask for less", MOST_BYTES >> 20).into())),
    }
}

async fn read<T: DeserializeOwned>(query: Query) -> Result<Bounded<T>, Error> {
    let mut cursor = query
        .with_setting("date_time_output_format", "iso")
        .with_setting("output_format_json_quote_64bit_integers", "0")
        .fetch_bytes("JSONEachRow")?;
    let (mut items, mut unparsed, mut received) = (Vec::new(), Vec::new(), 0);
    while let Some(bytes) = cursor.next().await? {
        if received > MOST_BYTES && !items.is_empty() {
            return Ok(Bounded { items, truncated: true });
        }
        received += bytes.len();
        let (lines, rest) = bytes.split_at(memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1));
        if !lines.is_empty() {
            unparsed.extend_from_slice(lines);
            parse(&unparsed, &mut items)?;
            unparsed.clear();
        }
        unparsed.extend_from_slice(rest);
    }
    parse(&unparsed, &mut items)?;
    Ok(Bounded { items, truncated: false })
}

fn parse<T: DeserializeOwned>(lines: &[u8], items: &mut Vec<T>) -> Result<(), Error> {
    for row in serde_json::Deserializer::from_slice(lines).into_iter() {
        items.push(row.map_err(|error| Error::Other(error.into()))?);
    }
    Ok(())
}

impl Store {
    /// Gives up on `work` soon after ClickHouse stops answering, but lets a slow query run on.
    pub async fn unless_hung<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        let hung = async {
            loop {
                sleep(PROBE_EVERY).await;
                // On a cluster this table reaches every shard.
                let probe = self.query("SELECT max(version) FROM schema_migrations").execute();
                if timeout(PROBE_LIMIT, probe).await.is_err() {
                    return;
                }
            }
        };
        tokio::select! {
            done = work => Ok(done),
            _ = timeout(LONGEST_WORK, hung) => Err(Error::TimedOut),
        }
    }
}
