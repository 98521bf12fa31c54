//! Turns a schema file into statements for one server or for a cluster.

use super::Address;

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

/// One statement of a schema file, with the directives in the comments above it.
pub(super) struct Statement<'a> {
    sql: String,
    shard_by: Option<&'a str>,
    /// The retention setting's name, and the column that it applies to.
    pub(super) retain: Option<(&'a str, &'a str)>,
}

impl<'a> Statement<'a> {
    pub(super) fn all(file: &'a str) -> impl Iterator<Item = Self> {
        file.split(";\n").filter_map(|text| {
            let directive = |prefix| text.lines().find_map(|line| line.strip_prefix(prefix));
            let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("--")).collect();
            let sql = code.join("\n").trim().to_owned();
            let retain = directive("-- retain ").and_then(|rest| rest.split_once(" by "));
            (!sql.is_empty()).then(|| Self { sql, shard_by: directive("-- shard by "), retain })
        })
    }

    /// The table that it creates.
    pub(super) fn table(&self) -> Option<&str> {
        self.sql.strip_prefix("CREATE TABLE IF NOT EXISTS ")?.split(['{', ' ', '\n']).next()
    }
}

pub(super) fn identifier(name: &str) -> String {
    format!("`{}`", name.replace('\\', "\\\\").replace('`', "\\`"))
}

fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

impl Topology {
    /// The name of the table that holds `table`'s rows on each server.
    pub(super) fn local(&self, table: &str) -> String {
        self.fill(&format!("{table}{{local}}"))
    }

    /// `sql` with its placeholders filled in.
    pub(super) fn fill(&self, sql: &str) -> String {
        let cluster = self.cluster.as_ref();
        let replicated = cluster.is_some_and(|cluster| cluster.replicated);
        let on_cluster = cluster
            .filter(|cluster| cluster.nodes.is_empty())
            .map(|cluster| format!("ON CLUSTER {}", literal(&cluster.name)));
        // A replayed insert is dropped by its token, as long as it is among the last 10,000.
        let window = if replicated { "replicated" } else { "non_replicated" };
        let durable = format!(
            "fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, \
             ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, {window}_deduplication_window = 10000"
        );
        sql.replace("{local}", if cluster.is_some() { "_local" } else { "" })
            .replace("{replicated}", if replicated { "Replicated" } else { "" })
            .replace("{durable}", &durable)
            .replace("{database}", &identifier(&self.database))
            .replace("{on_cluster}", &on_cluster.unwrap_or_default())
    }

    /// The statements that apply a schema file.
    pub fn statements(&self, file: &str) -> Vec<String> {
        let mut statements = Vec::new();
        for statement in Statement::all(file) {
            statements.push(self.fill(&statement.sql));
            if let (Some(cluster), Some(key), Some(table)) = (&self.cluster, statement.shard_by, statement.table()) {
                let head = self
                    .fill(&format!("CREATE TABLE IF NOT EXISTS {table} {{on_cluster}} AS {{database}}.{table}_local"));
                let (cluster, database) = (literal(&cluster.name), literal(&self.database));
                statements.push(format!("{head} ENGINE = Distributed({cluster}, {database}, '{table}_local', {key})"));
            }
        }
        statements
    }
}
