//! All tools, ranked by harm, and their findings.

use std::cmp::Reverse;

use axum::{Json, extract};
use schemars::JsonSchema;
use serde::Serialize;

use super::activity::{Activity, shortlist, whole};
use super::error::Answer;
use super::filters::Filtered;
use super::findings;
use crate::admin::state::State;
use crate::lint;
use crate::model::Outcome;
use crate::store;
use crate::store::read::{GroupBy, Omitted, Outcomes, Scope, ToolEvents, Totals};

/// The figures that describe any set of calls.
#[derive(Serialize, JsonSchema)]
pub(super) struct Summary {
    calls: u64,
    outcomes: Outcomes,
    /// Calls that spent the error budget.
    failures: u64,
    /// Calls whose input broke the schema.
    validation_failures: u64,
    /// Those among them that ended `ok`.
    accepted_invalid: u64,
    p50_ms: Option<f64>,
    p95_ms: Option<f64>,
    p99_ms: Option<f64>,
    deadline_ms: Option<u32>,
    /// The deadline less the 99th percentile.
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

#[derive(Serialize, JsonSchema)]
pub(super) struct Tool {
    app: String,
    tool: String,
    #[serde(flatten)]
    summary: Summary,
    /// Failed, stale and bad-input calls, and late successes.
    harm: u64,
    /// Registrations that the host took.
    registrations: u64,
    /// Registrations that the host refused.
    failed_registrations: u64,
    /// Successes after the deadline, of a tool that changes state. Not weighted.
    late_successes: u64,
    /// Successes after the deadline, of a read-only tool. Not weighted.
    late_reads: u64,
    /// Failures after the deadline. Not weighted.
    late_failures: u64,
    findings: Vec<lint::Finding>,
}

/// Calls that let the user down, and again those that then took effect unannounced.
fn harm(totals: &Totals, events: &ToolEvents) -> u64 {
    let misdirected = totals.outcomes.of(Outcome::Stale) + totals.outcomes.of(Outcome::InvalidInput);
    whole(totals.failures + misdirected + totals.accepted_invalid) + events.late_successes
}

pub(super) struct Survey {
    /// Most harmful first.
    pub(super) tools: Vec<Tool>,
    /// Findings about an app as a whole, with the app's name.
    general: Vec<(String, lint::Finding)>,
    pub(super) totals: Vec<Totals>,
    omitted: Vec<Omitted>,
    truncated: bool,
}

/// Unless `releases` is empty, only those are among the groups by release.
pub(super) async fn survey(
    state: &State,
    scope: &Scope,
    groupings: &[GroupBy],
    releases: &[&str],
) -> Result<Survey, store::Error> {
    let (store, listed) = (&state.store, shortlist(state, scope).await?);
    let scope = &listed.narrow(scope);
    // Some rules compare a tool with its neighbours.
    let whole_app = Scope { tool: String::new(), ..scope.clone() };
    let (totals, events, descriptors) = tokio::try_join!(
        store.totals(scope, groupings, releases),
        store.tool_events(scope),
        store.descriptors(&whole_app, 1)
    )?;
    let truncated = scope.tool.is_empty() && (listed.truncated || totals.truncated || descriptors.truncated);
    let (totals, descriptors) = (totals.items, descriptors.items);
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
    tools.sort_by_cached_key(|tool| (listed.doubts(&tool.app, &tool.tool), Reverse((tool.harm, tool.summary.calls))));
    let general = found
        .into_iter()
        .filter(|((_, tool), _)| tool.is_empty() && scope.tool.is_empty())
        .flat_map(|((app, _), findings)| findings.into_iter().map(move |finding| (app.clone(), finding)));
    let omitted = if truncated { listed.omitted } else { Vec::new() };
    Ok(Survey { tools, general: general.collect(), totals, omitted, truncated })
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ToolList {
    /// The tools that were called or registered in the range, most harmful first.
    tools: Vec<Tool>,
    /// Whether there was too much to cover: over 500 tools in an app, 2,000 in all, or 16 MiB of descriptors.
    truncated: bool,
    /// The apps whose tools are not all listed.
    omitted: Vec<Omitted>,
}

pub(super) async fn list(
    extract::State(state): extract::State<State>,
    Filtered(scope, _): Filtered,
) -> Answer<ToolList> {
    let Survey { tools, truncated, omitted, .. } = survey(&state, &scope, &[GroupBy::Tool], &[]).await?;
    Ok(Json(ToolList { tools, truncated, omitted }))
}

#[derive(Serialize, JsonSchema)]
pub(super) struct FindingList {
    /// Errors first.
    findings: Vec<AppFinding>,
    /// Whether there were too many tools to judge them all.
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
struct AppFinding {
    app: String,
    #[serde(flatten)]
    finding: lint::Finding,
}

pub(super) async fn findings(
    extract::State(state): extract::State<State>,
    Filtered(scope, _): Filtered,
) -> Answer<FindingList> {
    let Survey { tools, general, truncated, .. } = survey(&state, &scope, &[GroupBy::Tool], &[]).await?;
    let particular =
        tools.into_iter().flat_map(|tool| tool.findings.into_iter().map(move |finding| (tool.app.clone(), finding)));
    let mut findings: Vec<_> = particular.chain(general).map(|(app, finding)| AppFinding { app, finding }).collect();
    findings.sort_by_key(|found| found.finding.severity);
    Ok(Json(FindingList { findings, truncated }))
}
