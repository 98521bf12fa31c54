//! A spool with its drain, outside a collector: for commands that have rows to store.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::drain::Drain;
use crate::metrics::{Caps, Known, Metrics};
use crate::spool::{SetAside, Spool};
use crate::store::rows::{self, Row, Table};
use crate::store::{Retention, Store};

/// A spool that no collector is using, ready to be drained.
pub struct Errand {
    spool: Spool,
    drain: Drain,
    store: Store,
    /// Where the drain puts what ClickHouse refuses.
    refused: SetAside,
}

/// What a replay did.
#[derive(Default)]
pub struct Replayed {
    /// Spans that are now stored, or that turned out to be stored already.
    pub stored: usize,
    /// Spans that ClickHouse refused again. They are still set aside.
    pub refused: usize,
    /// Files that hold no rows that can be read. They stay where they are.
    pub damaged: usize,
}

impl Errand {
    /// Opens or creates the spool in `dir`.
    pub fn open(dir: &Path, store: Store, known: BTreeMap<String, Known>) -> anyhow::Result<Self> {
        let (spool, reader) = Spool::open(dir, u64::MAX).with_context(|| format!("cannot use {}", dir.display()))?;
        let metrics = Arc::new(Metrics::new(Caps::default(), BTreeMap::new(), spool.clone())?);
        let refused = reader.set_aside.clone();
        let (drain, _) = Drain::new(reader, store.clone(), Retention::default(), known, metrics);
        Ok(Self { spool, drain, store, refused })
    }

    /// Stores all that the spool holds, and deletes it there.
    pub async fn empty(&mut self) -> anyhow::Result<()> {
        self.spool.seal().await;
        self.drain.empty().await
    }

    /// Stores the rows that another spool has set aside, and deletes their files.
    pub async fn replay(&mut self, from: &SetAside) -> anyhow::Result<Replayed> {
        let mut replayed = Replayed::default();
        // A replay that was interrupted may have left rows in the spool.
        self.empty().await?;
        for path in from.files()? {
            let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let Some(rows) = rows_of(&path, &bytes) else {
                replayed.damaged += 1;
                continue;
            };
            let (mut record, mut count) = (Vec::new(), 0);
            for table in Table::ALL {
                for row in self.store.missing(rows.iter().filter(|row| row.table == table).collect()).await? {
                    // Under its own identity it would pass for a repeat of the batch that it was taken from.
                    let identity = xxh3_64_with_seed(&row.bytes, row.identity.wrapping_add(1));
                    Row { identity, ..row.clone() }.write(&mut record);
                    count += 1;
                }
            }
            if count > 0 {
                self.spool.append(record, count).await?;
                self.empty().await?;
            }
            fs::remove_file(&path)?;
            replayed.stored += rows.len();
        }
        for path in self.refused.files()? {
            let bytes = fs::read(&path)?;
            from.keep(&path.file_name().unwrap_or_default().to_string_lossy(), &bytes)?;
            fs::remove_file(&path)?;
            replayed.refused += rows_of(&path, &bytes).map_or(0, |rows| rows.len());
        }
        replayed.stored = replayed.stored.saturating_sub(replayed.refused);
        Ok(replayed)
    }
}

/// A `.rows` file is a spool record. Spool format 1 set aside one bare row, with its table in the file's name.
fn rows_of<'a>(path: &Path, bytes: &'a [u8]) -> Option<Vec<Row<'a>>> {
    let name = path.file_name()?.to_str()?;
    match path.extension()?.to_str()? {
        "rows" => rows::decode(bytes),
        "rowbinary" => {
            let table = Table::ALL.into_iter().find(|table| name.contains(&format!("-{table:?}-")))?;
            let row = Row { table, width: table.format_1_width(), second: 0, identity: 0, bytes: bytes.into() };
            Some(vec![Row { second: row.start_second(), ..row }])
        }
        _ => None,
    }
}
