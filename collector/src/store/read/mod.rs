//! The queries behind the API.
//!
//! - Values reach ClickHouse only as bound parameters. A `$name` in the SQL stands for another
//!   piece of constant SQL.
//! - Counts come from the rollups for whole hours and from the raw rows for the rest of a range,
//!   so they are exact to the nanosecond while the raw rows last, and to the hour after that.
//! - A list that devices can lengthen is [`Bounded`], and says when it was cut.

mod bounded;
mod calls;
mod descriptors;
mod errors;
mod find;
mod parts;
mod people;
mod reach;
mod release_id;
mod releases;
mod scope;
mod selection;
mod shortlist;
mod sightings;
mod source_maps;
mod spending;
mod statuses;
pub mod steps;
mod totals;

pub use bounded::Bounded;
pub use calls::{Call, CallCount, Cursor, LateSuccess, Span, SpanEvent};
pub use descriptors::{Choices, DescriptorVersion, KnownApp, Release};
pub use errors::{ErrorFilter, ErrorGroup, ErrorRelease};
pub use find::{Match, Sought};
pub use parts::{BadField, Bucket, UserCalls};
pub use people::{AffectedUser, UserVisit};
pub use reach::VisitCount;
pub use release_id::ReleaseId;
pub use releases::{Count, Deployment, ReleaseFigures, ToolFigures, first_day};
pub use scope::Scope;
pub use selection::{CallFilter, Only};
pub use shortlist::{Omitted, Shortlist};
pub use sightings::{Sighting, Sign, Step, StepKind};
pub use source_maps::SourceMapFile;
pub use spending::Spending;
pub use statuses::{ErrorOwner, Relapse, Standing, Standings, StatusChange};
pub use totals::{GroupBy, Outcomes, Point, ToolEvents, Totals, Visits};

use clickhouse::query::Query;

use super::Store;

/// Earlier fragments may use later ones.
const FRAGMENTS: &[(&str, &str)] = &[
    ("$relapses", include_str!("sql/relapses.sql")),
    ("$statuses", include_str!("sql/statuses.sql")),
    ("$shipped", include_str!("sql/shipped.sql")),
    ("$group_history", include_str!("sql/group_history.sql")),
    ("$doubtful", include_str!("sql/doubtful.sql")),
    // A rollup row's spans, if they weigh about the same.
    ("$received", "calls * calls / greatest(squared_weights, 1)"),
    ("$source_calls", include_str!("sql/source_calls.sql")),
    ("$source_problems", include_str!("sql/source_problems.sql")),
    ("$source_events", include_str!("sql/source_events.sql")),
    (
        "$harmful",
        "(spends_budget OR outcome IN ('stale', 'invalid_input') OR (outcome = 'ok' AND validation = 'failed'))",
    ),
    ("$bad_input", "(validation = 'failed' OR outcome = 'invalid_input')"),
    ("$crashed", include_str!("sql/crashed.sql")),
    ("$has_text", include_str!("sql/has_text.sql")),
    // The `error.type` of a call with bad input is its outcome, whatever it threw.
    ("$thrown_type", "if(error_type = 'invalid_input', other_attributes['exception.type'], toString(error_type))"),
    ("$field", r"replaceRegexpAll(validation_pointer, '/[0-9]+\\b', '/*')"),
    ("$fingerprint", include_str!("sql/fingerprint.sql")),
    (
        "$in_range",
        "time >= fromUnixTimestamp64Nano({from:Int64}, 'UTC') AND time < fromUnixTimestamp64Nano({to:Int64}, 'UTC')",
    ),
    (
        "$overlaps",
        "last_seen >= fromUnixTimestamp64Nano({from:Int64}, 'UTC') AND first_seen < fromUnixTimestamp64Nano({to:Int64}, 'UTC')",
    ),
    ("$edges", include_str!("sql/edges.sql")),
    ("$whole_hours", "hour >= {hours_from:Int64} AND hour < {hours_to:Int64}"),
];

impl Store {
    fn scoped(&self, sql: &str, scope: &Scope) -> Query {
        // Filters that are not set are left out: planning is most of what these queries cost.
        let filters = [
            ("$filters", true, "$app AND $environment AND $release AND $device AND $language AND $client"),
            ("$app", !scope.app.is_empty(), "app = {app:String}"),
            ("$environment", !scope.environment.is_empty(), "environment = {environment:String}"),
            ("$release", !scope.release.is_empty(), "release = {release:String}"),
            ("$device", !scope.device.is_empty(), "device = {device:String}"),
            ("$language", !scope.language.is_empty(), "language = {language:String}"),
            ("$client", !scope.client.is_empty(), "client = {client:String}"),
            // No rollup has this column, so it is no part of `$filters`.
            ("$user", !scope.user.is_empty(), "user = {user:String}"),
            ("$tool", true, "$one_tool AND $listed_tools"),
            ("$listed_tools", scope.tool_ids.is_some(), "cityHash64(app, tool) IN {tool_ids:Array(UInt64)}"),
            ("$one_tool", !scope.tool.is_empty(), "tool = {tool:String}"),
        ];
        let filters = filters.map(|(name, is_set, text)| (name, if is_set { text } else { "true" }));
        let sql = FRAGMENTS.iter().chain(&filters).fold(sql.to_owned(), |sql, (name, text)| sql.replace(name, text));
        scope.bind(self.query(&sql))
    }

    /// For SQL that reads `$names`: the values of `column` that are on record.
    fn named_by(&self, column: &'static str, sql: &str, scope: &Scope) -> Query {
        self.scoped(&sql.replace("$names", &include_str!("sql/names.sql").replace("$name", column)), scope)
    }
}
