//! The migrations, and the tables and views that they add up to.

use super::statement::{Statement, first_name};

/// A numbered change to the schema. A released one is never edited.
#[derive(Clone, Copy)]
pub struct Migration {
    /// Its number.
    pub version: u32,
    /// Its schema files, in order.
    pub files: &'static [&'static str],
}

/// This release's migrations, in order.
pub const MIGRATIONS: &[Migration] = &[
    Migration { version: 1, files: &[include_str!("spans.sql"), include_str!("diagnosis.sql")] },
    Migration { version: 2, files: &[include_str!("batches.sql")] },
    Migration { version: 3, files: &[include_str!("alerts.sql")] },
    Migration { version: 4, files: &[include_str!("statuses.sql")] },
];

/// Creates the table that says which of them have run.
pub(super) const VERSIONS: &str = include_str!("migrations.sql");

impl Migration {
    pub(super) fn statements(&self) -> impl Iterator<Item = Statement> + use<> {
        self.files.iter().copied().flat_map(Statement::all)
    }
}

/// The tables that `migrations` create, in that order.
pub(super) fn tables(migrations: &[Migration]) -> Vec<String> {
    let statements = migrations.iter().flat_map(Migration::statements);
    statements.filter_map(|statement| statement.table().map(str::to_owned)).collect()
}

/// A materialized view: it passes what is inserted into `source` through `query` to `target`.
pub(super) struct View {
    pub(super) name: String,
    pub(super) target: String,
    /// With its placeholders.
    pub(super) query: String,
}

impl View {
    pub(super) fn source(&self) -> &str {
        self.query.split_once("FROM {database}.").map_or("", |(_, rest)| first_name(rest))
    }
}

/// The views of `migrations`, each as the last of them left it.
pub(super) fn views(migrations: &[Migration]) -> Vec<View> {
    let mut views: Vec<View> = Vec::new();
    for statement in migrations.iter().flat_map(Migration::statements) {
        match statement.view() {
            Some((name, Some(target), query)) => {
                views.push(View { name: name.into(), target: target.into(), query: query.into() });
            }
            Some((name, None, query)) => {
                views.iter_mut().filter(|view| view.name == name).for_each(|view| view.query = query.into());
            }
            None => {}
        }
    }
    views
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_view_can_be_mended() {
        let views = views(MIGRATIONS);
        assert!(views.len() >= 7);
        for View { name, query, .. } in &views {
            assert!(query.contains("WHERE NOT mended"), "{name} would count a mended row twice");
            let counts = query.contains("sum") || query.contains("count");
            assert!(!counts || query.contains("marks"), "{name} counts, so it needs marks");
            assert_eq!(query.matches("{database}.").count(), 1, "{name} must read one table");
        }
    }
}
