//! Turns a schema file into statements for one server or for a cluster.

use super::connection::Address;
use super::statement::Statement;

/// Where Keeper holds a replicated table. Another server joins it by creating a table with the same path.
const REPLICA: &str = "'/clickhouse/tables/{shard}/{database}/{table}', '{replica}'";
/// How long replicated tables remember an insert's token.
const TOKEN_LIFE: &str = "replicated_deduplication_window_seconds = 2592000";

/// How the tables are spread over a cluster.
#[derive(Clone)]
pub struct Cluster {
    /// Its name in `remote_servers`.
    pub name: String,
    /// Whether each shard's tables are replicated.
    pub replicated: bool,
    /// Servers to change one by one. If there are none, changes go `ON CLUSTER`.
    pub nodes: Vec<Address>,
}

/// Where the tables live.
pub struct Topology {
    /// The database's name.
    pub database: String,
    /// `None` for a single server.
    pub cluster: Option<Cluster>,
}

pub(super) fn identifier(name: &str) -> String {
    format!("`{}`", name.replace('\\', "\\\\").replace('`', "\\`"))
}

pub(super) fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

impl Topology {
    /// The name of the table that holds `table`'s rows on each server.
    pub(super) fn local(&self, table: &str) -> String {
        self.fill(&format!("{table}{{local}}"))
    }

    /// Whether each shard's tables are replicated.
    pub(super) fn is_replicated(&self) -> bool {
        self.cluster.as_ref().is_some_and(|cluster| cluster.replicated)
    }

    /// `sql` with its placeholders filled in.
    pub(super) fn fill(&self, sql: &str) -> String {
        let cluster = self.cluster.as_ref();
        let on_cluster = cluster
            .filter(|cluster| cluster.nodes.is_empty())
            .map(|cluster| format!("ON CLUSTER {}", literal(&cluster.name)));
        // A replayed insert is dropped by its token, as long as it is among the last 10,000.
        let window = if self.is_replicated() {
            format!("{TOKEN_LIFE}, replicated_deduplication_window = 10000")
        } else {
            "non_replicated_deduplication_window = 10000".to_owned()
        };
        let durable = format!(
            "fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, \
             ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, {window}"
        );
        let sql = sql
            .replace("{local}", if cluster.is_some() { "_local" } else { "" })
            .replace("{durable}", &durable)
            .replace("{token_life}", TOKEN_LIFE)
            .replace("{database}", &identifier(&self.database))
            .replace("{on_cluster}", &on_cluster.unwrap_or_default());
        match sql.split_once("{replicated}") {
            Some((before, engine)) if self.is_replicated() => match engine.split_once("MergeTree(") {
                Some((kind, arguments)) => format!("{before}Replicated{kind}MergeTree({REPLICA}, {arguments}"),
                None => {
                    format!("{before}Replicated{}", engine.replacen("MergeTree", &format!("MergeTree({REPLICA})"), 1))
                }
            },
            _ => sql.replace("{replicated}", ""),
        }
    }

    /// The statements that apply a schema file. On a cluster, each table has a `Distributed` twin
    /// under its plain name, which is created and altered after it.
    pub fn statements(&self, file: &'static str) -> Vec<String> {
        Statement::all(file)
            .flat_map(|statement| [Some(self.fill(&statement.sql)), self.twin(&statement)])
            .flatten()
            .collect()
    }

    fn twin(&self, statement: &Statement) -> Option<String> {
        let cluster = self.cluster.as_ref()?;
        if let Some((table, clauses)) = statement.column_changes() {
            return Some(self.fill(&format!("ALTER TABLE {table} {{on_cluster}}{clauses}")));
        }
        let (table, key) = (statement.table()?, statement.shard_by?);
        let head =
            self.fill(&format!("CREATE TABLE IF NOT EXISTS {table} {{on_cluster}} AS {{database}}.{table}_local"));
        let (cluster, database) = (literal(&cluster.name), literal(&self.database));
        Some(format!("{head} ENGINE = Distributed({cluster}, {database}, '{table}_local', {key})"))
    }
}
