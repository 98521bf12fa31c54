//! The queries behind the API.
//!
//! - Values reach ClickHouse only as bound parameters. A `$name` in the SQL stands for another
//!   piece of constant SQL.
//! - Counts come from the rollups for whole hours and from the raw rows for the rest of a range,
//!   so they are exact to the nanosecond while the raw rows last, and to the hour after that.

mod calls;
mod descriptors;
mod errors;
mod scope;
mod source_maps;
mod totals;

pub use calls::{Call, CallFilter, Cursor, LateSuccess, SPAN_LIMIT, Span, SpanEvent};
pub use descriptors::{DescriptorVersion, KnownApp, Release};
pub use errors::{ErrorGroup, ErrorRelease};
pub use scope::Scope;
pub use source_maps::SourceMapFile;
pub use totals::{BadField, GroupBy, Outcomes, Point, ToolEvents, Totals, Visits, bucket_end_ms};

use clickhouse::query::Query;
use serde::de::DeserializeOwned;

use super::{Error, Store};

/// Earlier fragments may use later ones.
const FRAGMENTS: [(&str, &str); 5] = [
    ("$source_calls", include_str!("sql/source_calls.sql")),
    ("$source_problems", include_str!("sql/source_problems.sql")),
    ("$source_events", include_str!("sql/source_events.sql")),
    ("$edges", include_str!("sql/edges.sql")),
    ("$whole_hours", "hour >= {hours_from:Int64} AND hour < {hours_to:Int64}"),
];

impl Store {
    fn scoped(&self, sql: &str, scope: &Scope) -> Query {
        // Filters that are not set are left out: planning is most of what these queries cost.
        let filters = [
            ("$filters", true, "$app AND $environment AND $release AND $device"),
            ("$app", !scope.app.is_empty(), "app = {app:String}"),
            ("$environment", !scope.environment.is_empty(), "environment = {environment:String}"),
            ("$release", !scope.release.is_empty(), "release = {release:String}"),
            ("$device", !scope.device.is_empty(), "device = {device:String}"),
            ("$tool", !scope.tool.is_empty(), "tool = {tool:String}"),
        ];
        let filters = filters.map(|(name, is_set, text)| (name, if is_set { text } else { "true" }));
        let sql = FRAGMENTS.iter().chain(&filters).fold(sql.to_owned(), |sql, (name, text)| sql.replace(name, text));
        scope.bind(self.query(&sql))
    }
}

async fn rows<T: DeserializeOwned>(query: Query) -> Result<Vec<T>, Error> {
    let body = query
        .with_setting("date_time_output_format", "iso")
        .with_setting("output_format_json_quote_64bit_integers", "0")
        .fetch_bytes("JSONEachRow")?
        .collect()
        .await?;
    serde_json::Deserializer::from_slice(&body)
        .into_iter()
        .collect::<Result<_, _>>()
        .map_err(|error| Error::Other(error.into()))
}
