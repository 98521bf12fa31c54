//! What the queries in this folder share.

use clickhouse::query::Query;
use jiff::Timestamp;

use crate::store::Store;

impl Store {
    /// A query in which `$subjects` selects the tools that are judged, of those that were seen since `oldest`.
    pub(super) fn of_subjects(&self, sql: &str, oldest: i64) -> Query {
        self.query(&sql.replace("$subjects", include_str!("sql/subjects.sql"))).param("oldest", oldest)
    }
}

pub(super) fn time(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or_default()
}
