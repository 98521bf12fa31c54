//! Brings the schema and its retention up to date.
//!
//! There is no lock. Every statement can run twice, so collectors may migrate at the same moment,
//! and one that stopped half-way starts its migration again.

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::Store;
use super::topology::Statement;

/// A numbered change to the schema. A released one is never edited.
#[derive(Clone, Copy)]
pub struct Migration {
    /// Its number.
    pub version: u32,
    /// Its schema files, in order.
    pub files: &'static [&'static str],
}

/// This release's migrations, in order.
pub const MIGRATIONS: &[Migration] =
    &[Migration { version: 1, files: &[include_str!("schema/spans.sql"), include_str!("schema/diagnosis.sql")] }];

/// How long data is kept.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    /// Days to keep single calls and other spans.
    pub calls_days: u32,
    /// Days to keep rollups.
    pub rollups_days: u32,
}

impl Default for Retention {
    fn default() -> Self {
        Self { calls_days: 30, rollups_days: 400 }
    }
}

impl Store {
    /// Creates or updates the tables. When nothing has changed, it only reads.
    pub async fn migrate(&self, migrations: &[Migration], retention: Retention) -> anyhow::Result<()> {
        let current = self.schema_version().await?;
        let latest = migrations.last().map_or(0, |migration| migration.version);
        ensure!(
            current <= latest,
            "the tables are at version {current}, and this release knows only {latest}; upgrade Toolwatch"
        );
        for migration in migrations.iter().filter(|migration| migration.version > current) {
            let version = migration.version;
            for file in migration.files {
                self.apply(file).await.with_context(|| format!("migration {version} failed"))?;
            }
            let record = format!("INSERT INTO schema_migrations (version) SELECT {version}");
            self.writer().query_raw(&record).execute().await.context("cannot record the migration")?;
            tracing::info!(version, "migrated the tables");
        }
        for statement in migrations.iter().flat_map(|migration| migration.files).flat_map(|file| Statement::all(file)) {
            if let (Some(table), Some((setting, column))) = (statement.table(), statement.retain) {
                let days = if setting == "rollups" { retention.rollups_days } else { retention.calls_days };
                self.retain(table, column, days)
                    .await
                    .with_context(|| format!("cannot set the retention of {table}"))?;
            }
        }
        Ok(())
    }

    /// The version of the tables, after creating the database and the table of versions if need be.
    async fn schema_version(&self) -> anyhow::Result<u32> {
        let mut complete = true;
        for node in self.nodes.iter() {
            let server = node.clone().with_database("system");
            let exists = |sql: &str| server.query_raw(&self.topology.fill(sql)).fetch_one::<u8>();
            if exists("EXISTS DATABASE {database}").await.context("cannot query ClickHouse")? == 0 {
                let create = self.topology.fill("CREATE DATABASE IF NOT EXISTS {database} {on_cluster}");
                server.query_raw(&create).execute().await.context("cannot create the database")?;
            }
            complete &= exists("EXISTS TABLE {database}.schema_migrations").await? == 1;
            let sharded = exists("EXISTS TABLE {database}.schema_migrations_local").await? == 1;
            ensure!(
                !complete || sharded == self.topology.cluster.is_some(),
                "the database was created with another clickhouse.cluster setting; restore it, or use a new database"
            );
        }
        if !complete {
            self.apply(include_str!("schema/migrations.sql")).await.context("cannot create the table of migrations")?;
            return Ok(0);
        }
        Ok(self.client.query_raw("SELECT max(version) FROM schema_migrations").fetch_one().await?)
    }

    async fn apply(&self, file: &str) -> anyhow::Result<()> {
        for statement in self.topology.statements(file) {
            for node in self.nodes.iter() {
                node.query_raw(&statement).execute().await?;
            }
        }
        Ok(())
    }

    /// Changing a TTL starts a mutation, so it is done only where the TTL differs.
    async fn retain(&self, table: &str, column: &str, days: u32) -> anyhow::Result<()> {
        let table = self.topology.local(table);
        let ttl = format!("TTL toDateTime({column}) + toIntervalDay({days})");
        for node in self.nodes.iter() {
            let engine =
                "SELECT engine_full FROM system.tables WHERE database = currentDatabase() AND name = {table:String}";
            if !node.query_raw(engine).param("table", &table).fetch_one::<String>().await?.contains(&ttl) {
                let alter = self.topology.fill(&format!("ALTER TABLE {table} {{on_cluster}} MODIFY {ttl}"));
                node.query_raw(&alter).execute().await?;
            }
        }
        Ok(())
    }
}
