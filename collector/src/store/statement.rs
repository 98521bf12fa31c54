//! The statements of a schema file, and what they say about tables and views.

/// One statement of a schema file, with the directives in the comments above it.
pub(super) struct Statement {
    /// Its text, without comments and with its placeholders.
    pub(super) sql: String,
    /// From `-- shard by KEY`: what spreads a new table's rows over a cluster.
    pub(super) shard_by: Option<&'static str>,
    /// From `-- retain SETTING by COLUMN`: how a new table's rows expire.
    pub(super) retain: Option<(&'static str, &'static str)>,
    /// From `-- expire RULE`: a TTL rule for those of its rows that expire sooner.
    pub(super) expire: Option<&'static str>,
}

impl Statement {
    pub(super) fn all(file: &'static str) -> impl Iterator<Item = Self> {
        file.split(";\n").filter_map(|text| {
            let directive = |prefix| text.lines().find_map(|line| line.strip_prefix(prefix));
            let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("--")).collect();
            let sql = code.join("\n").trim().to_owned();
            let retain = directive("-- retain ").and_then(|rest| rest.split_once(" by "));
            (!sql.is_empty()).then(|| Self {
                sql,
                shard_by: directive("-- shard by "),
                retain,
                expire: directive("-- expire "),
            })
        })
    }

    /// The table that it creates.
    pub(super) fn table(&self) -> Option<&str> {
        self.sql.strip_prefix("CREATE TABLE IF NOT EXISTS ").map(first_name)
    }

    /// The table whose columns it adds or changes, with those clauses alone.
    pub(super) fn column_changes(&self) -> Option<(&str, String)> {
        let (table, clauses) = self.sql.strip_prefix("ALTER TABLE ")?.split_once("{local} {on_cluster}")?;
        let needs_storage = |line: &str| ["ADD INDEX", "MODIFY ORDER BY"].iter().any(|c| line.trim().starts_with(c));
        let kept = clauses.lines().filter(|line| !needs_storage(line)).collect::<Vec<_>>().join("\n");
        kept.contains(" COLUMN ").then(|| (table, kept.trim_end_matches(',').to_owned()))
    }

    /// The materialized view that it creates or changes: its name, its table if it is new, and its query.
    pub(super) fn view(&self) -> Option<(&str, Option<&str>, &str)> {
        if let Some(rest) = self.sql.strip_prefix("CREATE MATERIALIZED VIEW IF NOT EXISTS ") {
            let (target, query) = rest.split_once(" TO {database}.")?.1.split_once("{local} AS")?;
            return Some((first_name(rest), Some(target), query.trim()));
        }
        let (head, query) = self.sql.strip_prefix("ALTER TABLE ")?.split_once("MODIFY QUERY")?;
        Some((first_name(head), None, query.trim()))
    }
}

pub(super) fn first_name(sql: &str) -> &str {
    sql.split(['{', ' ', '\n']).next().unwrap_or_default()
}
