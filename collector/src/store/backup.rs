//! Copies every table to a folder, and back into an empty database.
//!
//! A backup holds `TABLE.native.gz` for each table, in ClickHouse's Native format, and `backup.json`,
//! which is written last. Collectors may go on inserting meanwhile: `calls` and `spans` are copied after
//! the rollups, and a restore mends the rollups for the batches that came in between.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::Store;
use super::mend::Stored;
use super::retention::{Periods, Retention};
use super::rows::Table;
use super::schema::{MIGRATIONS, Migration, tables};
use super::write::BatchId;
use crate::spool::{private_dir, private_file};

const MANIFEST: &str = "backup.json";
const FORMAT: u32 = 1;
const BATCHES: &str =
    "(SELECT DISTINCT writer, batch FROM calls UNION DISTINCT SELECT DISTINCT writer, batch FROM spans)";

/// A finished backup, as its manifest describes it.
#[derive(Serialize, Deserialize)]
pub struct Backup {
    #[serde(skip)]
    dir: PathBuf,
    format: u32,
    /// When the copying began.
    pub taken: jiff::Timestamp,
    schema: u32,
    retention: Periods,
    tables: Vec<String>,
    /// Each writer's last batch when the copying began. All its earlier ones are in every rollup.
    last_batches: BTreeMap<u32, u32>,
}

fn file_of(dir: &Path, table: &str) -> PathBuf {
    dir.join(format!("{table}.native.gz"))
}

impl Store {
    /// Writes a backup into `dir`, which must be new or empty. It changes nothing in the database.
    pub async fn back_up(&self, dir: &Path) -> anyhow::Result<()> {
        let is_free = !dir.exists() || fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_none());
        ensure!(is_free, "{} is not an empty folder; name a new one", dir.display());
        let schema = self.schema_version().await?;
        ensure!(schema > 0, "the database holds no Toolwatch tables");
        let known =
            MIGRATIONS.get(..schema as usize).context("the tables are of a newer release; back up with that one")?;
        let mut tables = tables(known);
        tables.sort_by_key(|name| Table::ALL.iter().any(|table| table.name() == name));
        let last_batches = match schema {
            1 => Vec::new(),
            _ => self.fresh(&format!("SELECT writer, max(batch) FROM {BATCHES} GROUP BY writer")).fetch_all().await?,
        };
        let (taken, retention) = (jiff::Timestamp::now(), self.periods().await?);
        private_dir(dir).with_context(|| format!("cannot create {}", dir.display()))?;
        for table in &tables {
            self.copy_out(table, &file_of(dir, table)).await.with_context(|| format!("cannot back up {table}"))?;
        }
        let manifest = Backup {
            dir: dir.into(),
            format: FORMAT,
            taken,
            schema,
            retention,
            tables,
            last_batches: last_batches.into_iter().collect(),
        };
        let file = private_file().open(dir.join(MANIFEST))?;
        serde_json::to_writer_pretty(&file, &manifest)?;
        file.sync_all()?;
        Ok(File::open(dir)?.sync_all()?)
    }

    /// Every row is written as `mended`, so that no view passes it on when it is restored.
    async fn copy_out(&self, table: &str, path: &Path) -> anyhow::Result<()> {
        let query = self.fresh(&format!("SELECT * EXCEPT mended, true AS mended FROM {table}"));
        let mut blocks = query.with_setting("max_threads", "1").fetch_bytes("Native")?;
        let mut file = GzEncoder::new(private_file().open(path)?, flate2::Compression::fast());
        while let Some(bytes) = blocks.next().await? {
            file.write_all(&bytes)?;
        }
        Ok(file.finish()?.sync_all()?)
    }

    /// Restores a backup, of this release or an earlier one, into a database that holds no calls.
    /// The database takes the backup's retention, unless `asked` says otherwise. New tables get the
    /// backup's schema and no later one, so that a restore is also the way back from an upgrade.
    pub async fn restore(&self, backup: &Backup, asked: Retention) -> anyhow::Result<()> {
        let version = self.schema_version().await?;
        if version > 0 {
            for table in ["calls", "spans", "calls_hourly", "source_maps"] {
                let rows: u64 = self.fresh(&format!("SELECT count() FROM {table}")).fetch_one().await?;
                ensure!(
                    rows == 0,
                    "the database already has rows in {table}; restore into a new --data-dir or database"
                );
            }
        }
        let Periods { calls_days, rollups_days } = asked.applied_to(backup.retention)?;
        let schema = MIGRATIONS.get(..version.max(backup.schema) as usize).unwrap_or(MIGRATIONS);
        self.migrate(schema, Retention { calls_days: Some(calls_days), rollups_days: Some(rollups_days) }).await?;
        self.copy_in(backup, schema)
            .await
            .context("the restore is incomplete; start again with a new --data-dir or database")
    }

    async fn copy_in(&self, backup: &Backup, schema: &[Migration]) -> anyhow::Result<()> {
        // The views of schema 1 pass on every row. So each table comes after those that feed it, and is emptied first.
        for table in tables(schema).iter().filter(|table| backup.tables.contains(table)) {
            let truncate = self.topology.fill(&format!("TRUNCATE TABLE {table}{{local}} {{on_cluster}}"));
            for node in self.nodes.iter() {
                node.query_raw(&truncate).execute().await?;
            }
            let mut file = GzDecoder::new(File::open(file_of(&backup.dir, table))?);
            let mut insert = self
                .writer()
                .insert_formatted_with(format!("INSERT INTO {table} FORMAT Native"))
                .with_setting("input_format_skip_unknown_fields", "1")
                .with_setting("min_insert_block_size_bytes", (32 << 20).to_string())
                .with_setting("max_partitions_per_insert_block", "0");
            loop {
                let mut chunk = Vec::new();
                if (&mut file).take(1 << 20).read_to_end(&mut chunk)? == 0 {
                    break;
                }
                insert.send(chunk.into()).await?;
            }
            insert.end().await.with_context(|| format!("cannot restore {table}"))?;
        }
        if backup.schema == 1 {
            return Ok(());
        }
        let mut batches =
            self.fresh(&format!("SELECT * FROM {BATCHES} WHERE writer != 0 ORDER BY batch")).fetch::<(u32, u32)>()?;
        let mut unsure = Vec::new();
        while let Some((writer, number)) = batches.next().await? {
            if backup.last_batches.get(&writer).is_none_or(|last| number >= *last) {
                unsure.push(BatchId { writer, number });
            }
        }
        for id in unsure {
            self.feed(schema, &Stored::Batch(id), None).await?;
        }
        Ok(())
    }
}

/// Reads a backup's manifest, and makes sure that its files are whole.
pub fn check_backup(dir: &Path) -> anyhow::Result<Backup> {
    let text = fs::read(dir.join(MANIFEST));
    let text =
        text.with_context(|| format!("{} is not a finished backup: cannot read its {MANIFEST}", dir.display()))?;
    let manifest: Backup = serde_json::from_slice(&text).with_context(|| format!("{MANIFEST} is damaged"))?;
    let known = MIGRATIONS.get(..manifest.schema as usize).filter(|_| manifest.format <= FORMAT);
    let known = tables(known.context("the backup is of a newer release; restore it with that one")?);
    for table in &manifest.tables {
        ensure!(known.contains(table), "{MANIFEST} is damaged: {table:?} is not one of Toolwatch's tables");
        let path = file_of(dir, table);
        let read = File::open(&path).and_then(|file| io::copy(&mut GzDecoder::new(file), &mut io::sink()));
        read.with_context(|| format!("{} is missing or damaged", path.display()))?;
    }
    Ok(Backup { dir: dir.into(), ..manifest })
}
