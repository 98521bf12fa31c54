//! ClickHouse: migrations, inserts and queries. All SQL lives here.

pub mod alerting;
mod backup;
mod claims;
mod confine;
mod connection;
mod erase;
mod erasures;
mod layers;
mod mend;
mod migrate;
mod names;
pub mod read;
mod retention;
pub mod rows;
mod schema;
mod signals;
mod statement;
mod topology;
mod write;

use std::sync::Arc;

use clickhouse::Client;
use clickhouse::query::Query;
use tokio::io::{AsyncWrite, AsyncWriteExt};

pub use backup::{Backup, check_backup};
pub use claims::{Claim, Standing};
pub use clickhouse::error::Error;
pub use connection::Address;
pub use erase::Subject;
pub use erasures::Erasures;
pub use mend::Stored;
pub use names::NameInUse;
pub use retention::{CallsKept, Periods, Retention};
pub use schema::{MIGRATIONS, Migration};
pub use topology::{Cluster, Topology};
pub use write::{BatchId, is_about_the_rows, may_be_for_size};

/// A handle on the database.
#[derive(Clone)]
pub struct Store {
    client: Client,
    /// Where schema changes go: the one server, or each of a cluster's nodes.
    nodes: Arc<[Client]>,
    /// Whether inserts are compressed.
    compress: bool,
    topology: Arc<Topology>,
    /// For a store that is confined to some apps: the condition on each table's rows.
    table_filters: Option<Arc<str>>,
    /// For how long the database keeps calls.
    pub calls_kept: CallsKept,
}

impl Store {
    /// Prepares clients. Nothing is sent until the first query.
    pub fn new(address: &Address, cluster: Option<Cluster>) -> anyhow::Result<Self> {
        let client = address.client()?;
        let nodes = match cluster.as_ref().map(|cluster| &cluster.nodes[..]) {
            None | Some([]) => vec![client.clone()],
            Some(nodes) => {
                let client = |node: &Address| Ok(node.client()?.with_database(&address.database));
                nodes.iter().map(client).collect::<anyhow::Result<_>>()?
            }
        };
        let topology = Arc::new(Topology { database: address.database.clone(), cluster });
        Ok(Self {
            client,
            nodes: nodes.into(),
            compress: !address.is_local(),
            topology,
            table_filters: None,
            calls_kept: CallsKept::default(),
        })
    }

    /// A read, capped so that it cannot starve inserts. Bind values with `param`.
    pub fn query(&self, sql: &str) -> Query {
        self.confine(self.client.query_raw(sql))
            .with_setting("max_memory_usage", "800000000")
            .with_setting("max_execution_time", "30")
            // Compiling takes longer than these queries do.
            .with_setting("compile_expressions", "0")
            .with_setting("compile_aggregate_expressions", "0")
    }

    /// Runs a user's own query, read-only, and copies its result to `out`.
    pub async fn run_read_only(
        &self,
        sql: &str,
        format: &str,
        out: &mut (impl AsyncWrite + Unpin),
    ) -> anyhow::Result<()> {
        let mut result = self.client.query_raw(sql).with_setting("readonly", "1").fetch_bytes(format)?;
        while let Some(bytes) = result.next().await? {
            out.write_all(&bytes).await?;
        }
        Ok(out.flush().await?)
    }
}
