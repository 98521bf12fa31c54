//! All tools, ranked by harm, and their findings.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use axum::{Json, extract};
use schemars::JsonSchema;
use serde::Serialize;

use super::activity::{Activity, shortlist, unheard_successes, whole};
use super::error::Answer;
use super::filters::Filtered;
use super::findings::{self, Evidence, Found, Judged};
use crate::admin::state::State;
use crate::store;
use crate::store::read::{GroupBy, Omitted, Outcomes, Scope, Totals};

/// The figures that describe any set of calls.
#[derive(Serialize, JsonSchema)]
pub(super) struct Summary {
    calls: u64,
    outcomes: Outcomes,
    /// Calls that spent the error budget.
    failures: u64,
    /// Calls whose input broke the schema, or that the app called invalid.
    bad_input: u64,
    /// Calls whose input broke the schema.
    validation_failures: u64,
    /// Those among them that ended `ok`.
    accepted_invalid: u64,
    p50_ms: Option<f64>,
    p95_ms: Option<f64>,
    p99_ms: Option<f64>,
    /// The one that most of the calls had.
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
            bad_input: whole(totals.bad_input),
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

/// One tool, with the figures of its calls.
#[derive(Serialize, JsonSchema)]
pub(super) struct Tool {
    app: String,
    tool: String,
    #[serde(flatten)]
    summary: Summary,
    /// Calls that failed, were stale, or had bad input and ended `ok` or `invalid_input`.
    harm: u64,
    /// Registrations that the host took.
    registrations: u64,
    /// Registrations that the host refused.
    failed_registrations: u64,
    /// Successes after the deadline, of a tool that changes state. Not weighted.
    late_successes: u64,
    /// Those among them on a device that enforces the deadline, whose user heard that the call had failed.
    unheard_successes: u64,
    /// Successes after the deadline, of a read-only tool. Not weighted.
    late_reads: u64,
    /// Failures after the deadline. Not weighted.
    late_failures: u64,
    /// Those that are current; with a `release` filter, all of that release.
    findings: Vec<Found>,
}

pub(super) struct Survey {
    /// Most harmful first.
    pub(super) tools: Vec<Tool>,
    findings: Vec<Found>,
    /// The descriptors in use, by tool and fingerprint.
    pub(super) live: BTreeSet<(String, String)>,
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
    latency: bool,
) -> Result<Survey, store::Error> {
    let (store, listed) = (&state.store, shortlist(state, scope).await?);
    let scope = &listed.narrow(scope);
    let (totals, events, evidence) = tokio::try_join!(
        store.totals(scope, groupings, releases, latency),
        store.tool_events(scope),
        Evidence::gather(store, scope)
    )?;
    let truncated = scope.tool.is_empty() && (listed.truncated || totals.truncated || evidence.truncated);
    let totals = totals.items;
    let mut activity = Activity::new();
    for row in totals.iter().filter(|row| row.grouped_by == GroupBy::Tool) {
        let key = (row.app.clone(), row.tool.clone());
        activity.entry(key).or_default().0 = row.clone();
    }
    for row in events {
        let key = (row.app.clone(), row.tool.clone());
        activity.entry(key).or_default().1 = row;
    }

    let Judged { mut findings, live } = findings::judge(&state.config, &activity, &evidence);
    let is_asked_for = |app: &str, tool: &str| {
        if tool.is_empty() { scope.tool.is_empty() } else { activity.contains_key(&(app.to_owned(), tool.to_owned())) }
    };
    findings.retain(|found| is_asked_for(&found.app, &found.finding.tool));
    let mut by_tool = BTreeMap::<_, Vec<Found>>::new();
    for found in findings.iter().filter(|found| found.current || !scope.release.is_empty()) {
        by_tool.entry((found.app.clone(), found.finding.tool.clone())).or_default().push(found.clone());
    }
    let mut tools: Vec<_> = activity
        .into_iter()
        .map(|(key, (totals, events))| Tool {
            findings: by_tool.remove(&key).unwrap_or_default(),
            summary: Summary::from(&totals),
            harm: whole(totals.harm),
            registrations: events.registrations,
            failed_registrations: events.failed_registrations,
            late_successes: events.late_successes.values().sum(),
            unheard_successes: unheard_successes(&state.config, &events),
            late_reads: events.late_reads,
            late_failures: events.late_failures,
            app: key.0,
            tool: key.1,
        })
        .collect();
    tools.sort_by_cached_key(|tool| {
        (listed.doubts(&tool.app, &tool.tool), Reverse((tool.harm, tool.unheard_successes, tool.summary.calls)))
    });
    let omitted = if truncated { listed.omitted } else { Vec::new() };
    Ok(Survey { tools, findings, live, totals, omitted, truncated })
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
    let Survey { tools, truncated, omitted, .. } = survey(&state, &scope, &[GroupBy::Tool], &[], true).await?;
    Ok(Json(ToolList { tools, truncated, omitted }))
}

#[derive(Serialize, JsonSchema)]
pub(super) struct FindingList {
    /// Current ones first, and among them errors.
    findings: Vec<Found>,
    /// Whether there were too many tools to judge them all.
    truncated: bool,
}

pub(super) async fn findings(
    extract::State(state): extract::State<State>,
    Filtered(scope, _): Filtered,
) -> Answer<FindingList> {
    let Survey { mut findings, truncated, .. } = survey(&state, &scope, &[GroupBy::Tool], &[], false).await?;
    findings.sort_by_key(|found| (!found.current, found.finding.severity));
    Ok(Json(FindingList { findings, truncated }))
}
