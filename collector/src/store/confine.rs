//! A store that can read only some apps' rows.
//!
//! No query has to remember this. ClickHouse adds the condition itself wherever a query reads one of our tables, in
//! subqueries and joins too. A table that has no `app` column reads as empty.

use clickhouse::query::Query;

use super::Store;
use super::schema::MIGRATIONS;
use super::topology::literal;
use crate::model::Apps;

impl Store {
    /// The same database, as someone sees it who may know only of `apps`.
    pub fn confined_to(&self, apps: &Apps) -> Self {
        let Apps::Only(names) = apps else { return self.clone() };
        let own = format!("app IN [{}]", Vec::from_iter(names.iter().map(|name| literal(name))).join(", "));
        let tables = tables()
            .into_iter()
            .map(|(table, has_app)| format!("{}: {}", literal(&table), literal(if has_app { &own } else { "false" })));
        Self { table_filters: Some(format!("{{{}}}", Vec::from_iter(tables).join(", ")).into()), ..self.clone() }
    }

    pub(super) fn confine(&self, query: Query) -> Query {
        match &self.table_filters {
            Some(filters) => query.with_setting("additional_table_filters", &**filters),
            None => query,
        }
    }
}

/// Each table, and whether it has an `app` column. One that is made `AS` another has that one's columns.
fn tables() -> Vec<(String, bool)> {
    let mut tables: Vec<(String, bool)> = Vec::new();
    for statement in MIGRATIONS.iter().flat_map(|migration| migration.statements()) {
        let Some(name) = statement.table() else { continue };
        let copies = |other: &str| statement.sql.contains(&format!(" AS {{database}}.{other}{{local}}"));
        let has_app = statement.sql.lines().any(|line| line.trim_start().starts_with("app "))
            || tables.iter().any(|(other, has_app)| *has_app && copies(other));
        tables.push((name.to_owned(), has_app));
    }
    tables
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_filtered_by_its_app_column_or_else_hidden() {
        let tables = tables();
        for (name, has_app) in [("calls", true), ("calls_daily", true), ("error_statuses", true), ("seen", false)] {
            assert!(tables.contains(&(name.to_owned(), has_app)), "{name}: {tables:?}");
        }
    }
}
