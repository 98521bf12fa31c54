//! Brings the schema and its retention up to date.
//!
//! - Every statement can run twice, and a migration is recorded only after its last one. So a process
//!   that was killed half-way leaves tables that work, and the next one starts that migration again.
//! - One process migrates at a time, so that none puts back a view that a later migration has changed.

use std::time::Duration;

use anyhow::{Context, ensure};
use clickhouse::Client;
use tokio_util::task::AbortOnDropHandle;

use super::retention::{Periods, Retention};
use super::schema::{Migration, VERSIONS};
use super::write::{consistent, with_new_token};
use super::{Error, Store};

/// A part of bringing the schema up to date.
pub struct Step {
    /// What it does, to follow the word "to".
    pub purpose: String,
    /// Its statements, in order.
    pub statements: Vec<String>,
    /// The nodes that need it.
    nodes: Vec<Client>,
    /// The version to record on them afterwards.
    version: Option<u32>,
}

impl Store {
    /// Creates or updates the tables, and says what it did. When nothing has changed, it only reads.
    pub async fn migrate(&self, migrations: &[Migration], retention: Retention) -> anyhow::Result<Vec<Step>> {
        let mut done: Vec<Step> = Vec::new();
        if self.pending(migrations, retention).await?.is_empty() {
            return Ok(done);
        }
        let _lock = self.lock().await.context("cannot take the lock on migrations")?;
        // Each step can change what is due: a new server learns the cluster's version only through its tables.
        while let Some(step) = self.pending(migrations, retention).await?.into_iter().next() {
            ensure!(done.iter().all(|past| past.purpose != step.purpose), "ClickHouse did not {}", step.purpose);
            self.run(&step).await.map_err(|error| {
                let denied = error.to_string().contains("ACCESS_DENIED");
                let advice = if denied { "; run `toolwatch migrate` as a user who may change tables" } else { "" };
                anyhow::Error::from(error).context(format!("failed to {}{advice}", step.purpose))
            })?;
            tracing::info!(to = step.purpose, "changed the tables");
            done.push(step);
        }
        Ok(done)
    }

    /// What [`Self::migrate`] would do now.
    pub async fn pending(&self, migrations: &[Migration], retention: Retention) -> anyhow::Result<Vec<Step>> {
        let versions = self.node_versions().await?;
        let nodes = || self.nodes.iter().zip(versions.iter().copied());
        let below =
            |version| nodes().filter(|(_, has)| *has < version).map(|(node, _)| node.clone()).collect::<Vec<_>>();
        let (leader, current) = nodes().max_by_key(|(_, version)| *version).context("there is no server")?;
        let (current, latest) = (current.unwrap_or(0), migrations.last().map_or(0, |migration| migration.version));
        ensure!(
            current <= latest,
            "the tables are at version {current}, and this release knows only {latest}; upgrade Toolwatch"
        );
        let before = if current == 0 { Periods::DEFAULT } else { self.periods_on(leader).await? };
        let after = retention.applied_to(before)?;

        let mut statements = vec![self.topology.fill("CREATE DATABASE IF NOT EXISTS {database} {on_cluster}")];
        statements.extend(self.topology.statements(VERSIONS));
        let mut steps =
            vec![Step { purpose: "create the database".into(), statements, nodes: below(Some(0)), version: None }];
        for migration in migrations {
            let (purpose, version) = (format!("apply migration {}", migration.version), Some(migration.version));
            let nodes = below(version);
            if !nodes.is_empty() {
                let mut statements: Vec<_> =
                    migration.files.iter().flat_map(|file| self.topology.statements(file)).collect();
                statements.extend(self.first_ttls(migration, after));
                steps.push(Step { purpose, statements, nodes, version });
            }
        }
        let purpose = format!(
            "change the retention of calls from {} to {} days, and of rollups from {} to {}",
            before.calls_days, after.calls_days, before.rollups_days, after.rollups_days
        );
        let statements = self.changed_ttls(migrations, retention, after).await?;
        steps.push(Step { purpose, statements, nodes: self.nodes.to_vec(), version: None });
        steps.retain(|step| !step.nodes.is_empty() && !step.statements.is_empty());
        Ok(steps)
    }

    /// The version of the tables, which is 0 if there are none.
    pub async fn schema_version(&self) -> anyhow::Result<u32> {
        Ok(self.node_versions().await?.into_iter().flatten().max().unwrap_or(0))
    }

    /// Each node's version, or `None` where it lacks the table that says it.
    async fn node_versions(&self) -> anyhow::Result<Vec<Option<u32>>> {
        let mut versions = Vec::new();
        for node in self.nodes.iter() {
            if !self.exists(node, "TABLE {database}.schema_migrations").await.context("cannot query ClickHouse")? {
                versions.push(None);
                continue;
            }
            ensure!(
                self.exists(node, "TABLE {database}.schema_migrations_local").await? == self.topology.cluster.is_some(),
                "the database was created with another clickhouse.cluster setting; restore it, or use a new database"
            );
            let version = format!("SELECT max(version) FROM {}", self.versions_table());
            versions.push(Some(consistent(node.clone()).query_raw(&version).fetch_one().await?));
        }
        Ok(versions)
    }

    /// Nodes that are changed one by one each keep their own version.
    fn versions_table(&self) -> &'static str {
        let one_by_one = self.topology.cluster.as_ref().is_some_and(|cluster| !cluster.nodes.is_empty());
        if one_by_one { "schema_migrations_local" } else { "schema_migrations" }
    }

    async fn exists(&self, node: &Client, what: &str) -> Result<bool, Error> {
        node.clone().with_database("system").query_raw(&self.topology.fill(&format!("EXISTS {what}"))).fetch_one().await
    }

    async fn run(&self, step: &Step) -> Result<(), Error> {
        for statement in &step.statements {
            for node in &step.nodes {
                // A user may have every right on a database that was made for them, and none to make one.
                if !statement.starts_with("CREATE DATABASE") {
                    node.query_raw(statement).execute().await?;
                } else if !self.exists(node, "DATABASE {database}").await? {
                    node.clone().with_database("system").query_raw(statement).execute().await?;
                }
            }
        }
        let Some(version) = step.version else { return Ok(()) };
        let record = format!("INSERT INTO {} (version) SELECT {version}", self.versions_table());
        for node in &step.nodes {
            with_new_token(node.clone()).query_raw(&record).execute().await?;
        }
        Ok(())
    }

    /// A server runs only one query with a given id, so the lock is a query that sleeps for ten minutes.
    /// It ends with its connection, and so a process that is killed leaves no lock behind.
    async fn lock(&self) -> Result<AbortOnDropHandle<()>, Error> {
        let server = self.nodes[0].clone().with_database("system");
        loop {
            let mut progress = server
                .query_raw("SELECT sleepEachRow(0.05) FROM numbers(12000)")
                .with_setting("query_id", format!("toolwatch-migrating-{}", self.topology.database))
                .with_setting("max_block_size", "1")
                .with_setting("output_format_parallel_formatting", "0")
                .fetch_bytes("JSONEachRowWithProgress")?;
            match progress.next().await {
                Ok(_) => {
                    let hold = async move { while let Ok(Some(_)) = progress.next().await {} };
                    return Ok(AbortOnDropHandle::new(tokio::spawn(hold)));
                }
                Err(error) if error.to_string().contains("QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING") => {
                    tokio::time::sleep(Duration::from_millis(200)).await;
                }
                Err(error) => return Err(error),
            }
        }
    }
}
