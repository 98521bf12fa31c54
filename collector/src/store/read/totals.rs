//! Weighted counts and percentiles.

use std::borrow::Cow;
use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, Serializer};
use strum::{EnumCount, IntoEnumIterator};

use super::bounded::{Bounded, first_rows, rows};
use super::scope::Scope;
use crate::model::{Device, Outcome};
use crate::store::{Error, Store};

const MOST_TOTALS: usize = 10_000;

/// Weighted calls, indexed by each outcome's stored number. Serialises as whole numbers by name, zeros included.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Outcomes([f64; Outcome::COUNT]);

impl Outcomes {
    /// The calls that ended so.
    pub fn of(&self, outcome: Outcome) -> f64 {
        self.0[outcome as usize]
    }
}

impl Serialize for Outcomes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Outcome::iter().map(|outcome| (outcome.as_str(), self.of(outcome).round() as u64)))
    }
}

impl JsonSchema for Outcomes {
    fn schema_name() -> Cow<'static, str> {
        "Outcomes".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let names: Vec<_> = Outcome::iter().map(Outcome::as_str).collect();
        let count = generator.subschema_for::<u64>().to_value();
        let properties: serde_json::Map<_, _> = names.iter().map(|name| (name.to_string(), count.clone())).collect();
        json_schema!({ "description": "Calls by outcome.", "type": "object", "properties": properties, "required": names })
    }
}

/// What [`Totals::key`] holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GroupBy {
    /// Nothing: one row a tool.
    #[default]
    Tool,
    /// The device class.
    Device,
    /// The release.
    Release,
    /// The browser's language.
    Language,
    /// The browser or agent app.
    Client,
}

/// The calls of one tool, or of one part of its traffic.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Totals {
    /// The tool's app.
    pub app: String,
    /// The tool's name.
    pub tool: String,
    /// Which part of its traffic this is.
    pub grouped_by: GroupBy,
    /// The name of that part.
    pub key: String,
    /// The sum of the weights.
    #[serde(rename = "total")]
    pub calls: f64,
    /// Calls by outcome.
    #[serde(rename = "by_outcome")]
    pub outcomes: Outcomes,
    /// Calls that spent the error budget.
    pub failures: f64,
    /// See [`Only::Harmful`](super::Only::Harmful).
    pub harm: f64,
    /// See [`Only::BadInput`](super::Only::BadInput).
    pub bad_input: f64,
    /// Calls whose input broke the schema.
    pub validation_failures: f64,
    /// Those among them that ended `ok`.
    pub accepted_invalid: f64,
    /// p50, p95 and p99 in milliseconds, of the calls that spanned no page freeze.
    pub percentiles: [Option<f64>; 3],
    /// The deadline that most of the calls had; 0 for none.
    pub deadline_ms: u32,
    /// Results with `isError`, on glasses.
    pub glasses_is_error: f64,
    /// Results with content other than text, on glasses.
    pub glasses_non_text: f64,
    /// Calls on the path that registered the tool.
    pub home: f64,
    /// Those among them that failed.
    pub home_failures: f64,
    /// Calls on any other path.
    pub away: f64,
    /// Those among them that failed.
    pub away_failures: f64,
}

/// One step of a chart.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Point {
    #[schemars(with = "String")]
    time: Timestamp,
    outcomes: Outcomes,
    p50_ms: Option<f64>,
    p95_ms: Option<f64>,
    p99_ms: Option<f64>,
}

/// A tool's registrations and late results.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct ToolEvents {
    /// The tool's app.
    pub app: String,
    /// The tool's name.
    pub tool: String,
    /// Registrations that the host took, monitored or not.
    pub registrations: u64,
    /// Registrations that the host refused.
    pub failed_registrations: u64,
    /// Registrations that the SDK could not wrap.
    pub unmonitored_registrations: u64,
    /// Registrations that a library took and the browser does not list.
    pub unlisted_registrations: u64,
    /// Successes after the deadline, of a tool that changes state, by device.
    pub late_successes: BTreeMap<Device, u64>,
    /// Successes after the deadline, of a read-only tool.
    pub late_reads: u64,
    /// Failures after the deadline.
    pub late_failures: u64,
    /// Whether the latest registration declared where the tool applies.
    #[serde(rename = "is_scoped")]
    pub scoped: bool,
}

/// Sessions by how far they came. One with no host can still have tools and calls, through `wrap`.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct Visits {
    visits: u64,
    with_host: u64,
    with_tools: u64,
    with_calls: u64,
}

/// Percentiles are most of a query's cost, and are left out without `latency`.
fn with_percentiles(sql: &str, latency: bool) -> String {
    let merged = "quantilesBFloat16WeightedMerge(0.5, 0.95, 0.99)(latency_ms)";
    sql.replace("$percentiles", if latency { merged } else { "[nan, nan, nan]" })
}

impl Store {
    /// Totals of each tool that was called, in each of `groupings`, busiest first. Unless
    /// `releases` is empty, only those are among the groups by release.
    pub async fn totals(
        &self,
        scope: &Scope,
        groupings: &[GroupBy],
        releases: &[&str],
        latency: bool,
    ) -> Result<Bounded<Totals>, Error> {
        let groupings: Vec<&str> = groupings.iter().map(Into::into).collect();
        let parts = groupings.iter().filter(|name| **name != "tool");
        let keys: String = parts.map(|name| format!("if(grouped_by = '{name}', toString({name}), '') || ")).collect();
        let sql = with_percentiles(include_str!("sql/totals.sql"), latency).replace("$key", &format!("{keys}''"));
        first_rows(self.scoped(&sql, scope).param("groupings", &groupings).param("releases", releases), MOST_TOTALS)
            .await
    }

    /// A point for every step of the range, also for those with no call.
    pub async fn series(&self, scope: &Scope, latency: bool) -> Result<Vec<Point>, Error> {
        #[derive(Clone, Copy, Default, Deserialize)]
        struct Row {
            second: i64,
            by_outcome: Outcomes,
            percentiles: [Option<f64>; 3],
        }
        let sql = with_percentiles(include_str!("sql/series.sql"), latency);
        let found: Vec<Row> = rows(scope.bind_steps(self.scoped(&sql, scope))).await?;
        let points = scope.steps().map(|second| {
            let row = found.iter().find(|row| row.second == second).copied().unwrap_or_default();
            let [p50_ms, p95_ms, p99_ms] = row.percentiles;
            let time = Timestamp::from_second(second).unwrap_or_default();
            Point { time, outcomes: row.by_outcome, p50_ms, p95_ms, p99_ms }
        });
        Ok(points.collect())
    }

    /// Registrations and late results of each tool that had any. `scope` must name one tool or a shortlist.
    pub async fn tool_events(&self, scope: &Scope) -> Result<Vec<ToolEvents>, Error> {
        rows(self.scoped(include_str!("sql/events.sql"), scope)).await
    }

    /// How many sessions had a host, tools and a call.
    pub async fn visits(&self, scope: &Scope) -> Result<Visits, Error> {
        Ok(rows(self.scoped(include_str!("sql/visits.sql"), scope)).await?.pop().unwrap_or_default())
    }
}
