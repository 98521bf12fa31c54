//! Tools: all of them ranked by harm, or one in depth.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use axum::{Json, extract};
use serde::Serialize;
use serde_json::{Value, json};

use super::params::Params;
use super::{Answer, State, changes, findings};
use crate::lint;
use crate::model::Outcome;
use crate::store::read::{DescriptorVersion, GroupBy, Outcomes, Scope, ToolEvents, Totals, bucket_end_ms};
use crate::store::{self, Store};

const MOST_VERSIONS: u32 = 20;

/// What is known of each tool in a range, by app and name.
pub(super) type Activity = BTreeMap<(String, String), (Totals, ToolEvents)>;

pub(super) fn whole(weighted: f64) -> u64 {
    weighted.round() as u64
}

#[derive(Serialize)]
struct Summary {
    calls: u64,
    outcomes: Outcomes,
    failures: u64,
    validation_failures: u64,
    accepted_invalid: u64,
    p50_ms: Option<f64>,
    p95_ms: Option<f64>,
    p99_ms: Option<f64>,
    deadline_ms: Option<u32>,
    headroom_ms: Option<f64>,
}

impl From<&Totals> for Summary {
    fn from(totals: &Totals) -> Self {
        let [p50_ms, p95_ms, p99_ms] = totals.percentiles;
        let deadline_ms = Some(totals.deadline_ms).filter(|deadline| *deadline > 0);
        Self {
            calls: whole(totals.calls),
            outcomes: totals.outcomes,
            failures: whole(totals.failures),
            validation_failures: whole(totals.validation_failures),
            accepted_invalid: whole(totals.accepted_invalid),
            p50_ms,
            p95_ms,
            p99_ms,
            deadline_ms,
            headroom_ms: deadline_ms.zip(p99_ms).map(|(deadline, p99)| f64::from(deadline) - p99),
        }
    }
}

#[derive(Serialize)]
struct Tool {
    app: String,
    tool: String,
    #[serde(flatten)]
    summary: Summary,
    harm: u64,
    registrations: u64,
    failed_registrations: u64,
    late_successes: u64,
    late_reads: u64,
    late_failures: u64,
    findings: Vec<lint::Finding>,
}

/// Calls that let the user down, and again those that then took effect unannounced.
fn harm(totals: &Totals, events: &ToolEvents) -> u64 {
    let misdirected = totals.outcomes.of(Outcome::Stale) + totals.outcomes.of(Outcome::InvalidInput);
    whole(totals.failures + misdirected + totals.accepted_invalid) + events.late_successes
}

struct Survey {
    /// Most harmful first.
    tools: Vec<Tool>,
    /// Findings about an app as a whole, with the app's name.
    general: Vec<(String, lint::Finding)>,
    totals: Vec<Totals>,
}

async fn survey(store: &Store, scope: &Scope, groupings: &[GroupBy]) -> Result<Survey, store::Error> {
    // Some rules compare a tool with its neighbours.
    let whole_app = Scope { tool: String::new(), ..scope.clone() };
    let (totals, events, descriptors) = tokio::try_join!(
        store.totals(scope, groupings, &[]),
        store.tool_events(scope),
        store.descriptors(&whole_app, 1)
    )?;
    let mut activity = Activity::new();
    for row in totals.iter().filter(|row| row.grouped_by == GroupBy::Tool) {
        let key = (row.app.clone(), row.tool.clone());
        activity.entry(key).or_default().0 = row.clone();
    }
    for row in events {
        let key = (row.app.clone(), row.tool.clone());
        activity.entry(key).or_default().1 = row;
    }

    let mut found = findings::of(&activity, &descriptors, scope.since);
    let mut tools: Vec<_> = activity
        .into_iter()
        .map(|(key, (totals, events))| Tool {
            findings: found.remove(&key).unwrap_or_default(),
            app: key.0,
            tool: key.1,
            summary: Summary::from(&totals),
            harm: harm(&totals, &events),
            registrations: events.registrations,
            failed_registrations: events.failed_registrations,
            late_successes: events.late_successes,
            late_reads: events.late_reads,
            late_failures: events.late_failures,
        })
        .collect();
    tools.sort_by_key(|tool| Reverse((tool.harm, tool.summary.calls)));
    let general = found
        .into_iter()
        .filter(|((_, tool), _)| tool.is_empty() && scope.tool.is_empty())
        .flat_map(|((app, _), findings)| findings.into_iter().map(move |finding| (app.clone(), finding)));
    Ok(Survey { tools, general: general.collect(), totals })
}

pub(super) async fn list(extract::State(state): extract::State<State>, params: Params) -> Answer {
    let Survey { tools, .. } = survey(&state.store, &params.into_scope()?, &[GroupBy::Tool]).await?;
    Ok(Json(json!({ "tools": tools })))
}

pub(super) async fn findings(extract::State(state): extract::State<State>, params: Params) -> Answer {
    let Survey { tools, general, .. } = survey(&state.store, &params.into_scope()?, &[GroupBy::Tool]).await?;
    let particular =
        tools.into_iter().flat_map(|tool| tool.findings.into_iter().map(move |finding| (tool.app.clone(), finding)));
    let mut findings: Vec<_> = particular.chain(general).map(|(app, finding)| with(&finding, "app", &app)).collect();
    findings.sort_by_key(|finding| finding["severity"] != "error");
    Ok(Json(json!({ "findings": findings })))
}

pub(super) async fn detail(extract::State(state): extract::State<State>, mut params: Params) -> Answer {
    let (app, tool) = (params.required("app")?, params.required("tool")?);
    let scope = Scope { app, tool, ..params.app_scope()? };
    params.finish()?;
    let store = &state.store;
    let (Survey { tools, totals, .. }, fields, late, versions) = tokio::try_join!(
        survey(store, &scope, &[GroupBy::Tool, GroupBy::Release, GroupBy::Device]),
        store.bad_fields(&scope),
        store.late_successes(&scope),
        store.descriptors(&scope, MOST_VERSIONS),
    )?;

    let grouped = |by| totals.iter().filter(move |row| row.grouped_by == by);
    let parts = |by, name| -> Vec<Value> { grouped(by).map(|row| with(&Summary::from(row), name, &row.key)).collect() };
    Ok(Json(json!({
        "tool": tools.first(),
        "latency": grouped(GroupBy::Tool).next().map(|row| buckets(&row.buckets)).unwrap_or_default(),
        "validation": fields,
        "late_successes": late,
        "releases": parts(GroupBy::Release, "release"),
        "devices": parts(GroupBy::Device, "device"),
        "descriptors": history(versions),
    })))
}

/// `object` as JSON, with one more field.
fn with(object: &impl Serialize, name: &str, value: &str) -> Value {
    let mut object = json!(object);
    object[name] = json!(value);
    object
}

fn buckets(calls: &[f64]) -> Vec<Value> {
    let bucket = |(index, count): (usize, &f64)| {
        json!({
            "from_ms": index.checked_sub(1).map_or(0.0, bucket_end_ms),
            "to_ms": (index + 1 < calls.len()).then(|| bucket_end_ms(index)),
            "calls": whole(*count),
        })
    };
    calls.iter().enumerate().map(bucket).collect()
}

/// Newest first, each with its changes from the one before.
fn history(mut versions: Vec<DescriptorVersion>) -> Vec<Value> {
    let in_use = versions.first().map(|version| version.fingerprint.clone());
    versions.sort_by_key(|version| Reverse(version.since));
    let entry = |(index, version): (usize, &DescriptorVersion)| {
        let before = versions.get(index + 1);
        json!({
            "fingerprint": version.fingerprint,
            "current": in_use.as_ref() == Some(&version.fingerprint),
            "first_seen": version.since,
            "last_seen": version.until,
            "releases": version.releases,
            "descriptor": changes::parse(&version.descriptor),
            "meta_receives": findings::parse(version).as_ref().map(lint::as_meta_receives),
            "changes": before.map(|before| changes::between(&before.descriptor, &version.descriptor)).unwrap_or_default(),
        })
    };
    versions.iter().enumerate().map(entry).collect()
}
