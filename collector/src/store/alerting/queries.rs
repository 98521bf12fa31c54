//! What the queries in this folder share.

use clickhouse::query::Query;
use jiff::Timestamp;

use crate::store::Store;

impl Store {
    /// A query in which `$ignored` lists the errors that are ignored, and `$is_ignored` says whether a row has one.
    pub(super) fn of_statuses(&self, sql: &str) -> Query {
        let sql = sql.replace("$is_ignored", "(app, error_group) GLOBAL IN (SELECT app, error_group FROM ($ignored))");
        self.query(&sql.replace("$ignored", include_str!("sql/ignored.sql")))
    }

    /// A query in which `$subjects` selects the tools that are judged, of those that were seen since `oldest`.
    pub(super) fn of_subjects(&self, sql: &str, oldest: i64) -> Query {
        self.of_statuses(&sql.replace("$subjects", include_str!("sql/subjects.sql"))).param("oldest", oldest)
    }
}

pub(super) fn time(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or_default()
}
