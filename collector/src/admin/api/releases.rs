//! Each release against the one before it.
//!
//! The range chooses which releases are listed. Their figures cover all their stored calls, since
//! the one before has often ended by the time that anyone looks.

use std::collections::{BTreeMap, BTreeSet};

use axum::{Json, extract};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::activity::{shortlist, whole};
use super::changes::{self, Change};
use super::error::Answer;
use super::filters::Filtered;
use super::params::Limit;
use super::significance::{Rate, p_value};
use crate::admin::state::State;
use crate::model::Outcome;
use crate::store::read::{Bounded, DescriptorVersion, GroupBy, Release, Scope, Totals};

/// The chance that a release which changed nothing gets any mark, if calls are independent.
const FALSE_MARKS: f64 = 0.01;
/// With enough calls every shift is significant, so a mark also needs this ratio.
const SMALLEST_RATIO: f64 = 1.2;
const MOST_VERSIONS: u32 = 100;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListParams {
    #[serde(default)]
    limit: Limit<5, 100>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ReleaseList {
    /// Newest first.
    releases: Vec<ReleaseComparison>,
    /// Whether the range has more releases than `limit`, or an app more than the 1,000 that are considered.
    truncated: bool,
    /// Whether there were too many tools to compare them all.
    tools_truncated: bool,
}

/// A release against the one before it. The figures cover all stored calls of both.
#[derive(Serialize, JsonSchema)]
struct ReleaseComparison {
    app: String,
    release: String,
    previous: Option<String>,
    #[schemars(with = "String")]
    first_seen: Timestamp,
    #[schemars(with = "String")]
    last_seen: Timestamp,
    calls: u64,
    failures: u64,
    tools: Vec<ToolComparison>,
}

#[derive(Serialize, JsonSchema)]
struct ToolComparison {
    tool: String,
    presence: Presence,
    calls_before: u64,
    calls: u64,
    measures: Vec<Measure>,
    descriptor_changes: Vec<Change>,
}

/// Whether a tool is in both releases, is new, or has not been seen in the new one so far.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Presence {
    Both,
    Added,
    NotSeen,
}

#[derive(Serialize, JsonSchema)]
struct Measure {
    measure: Measured,
    before: f64,
    after: f64,
    p_value: f64,
    /// Null when the difference is small or within chance.
    change: Option<Shift>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Measured {
    FailureRate,
    BadInputRate,
    StaleRate,
    HandledRate,
    P50Ms,
    P95Ms,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Shift {
    Worse,
    Better,
}

/// One tool in one release.
#[derive(Clone, Copy, Default)]
struct Side<'a> {
    totals: Option<&'a Totals>,
    descriptor: Option<&'a DescriptorVersion>,
}

/// By app and release, then by tool.
type Sides<'a> = BTreeMap<(&'a str, &'a str), BTreeMap<&'a str, Side<'a>>>;

pub(super) async fn list(
    extract::State(state): extract::State<State>,
    Filtered(scope, ListParams { limit: Limit(limit) }): Filtered<ListParams>,
) -> Answer<ReleaseList> {
    let Bounded { items: all, truncated } = state.store.releases(&scope).await?;
    let mut pairs: Vec<_> = all
        .iter()
        .enumerate()
        .map(|(index, release)| (release, all.get(index + 1).filter(|before| before.app == release.app)))
        .filter(|(release, _)| release.until >= scope.since && scope.until.is_none_or(|until| release.since < until))
        .filter(|(release, _)| scope.release.is_empty() || scope.release == release.release)
        .collect();
    pairs.sort_by_key(|(release, _)| std::cmp::Reverse(release.since));
    let truncated = truncated || pairs.len() > limit;
    pairs.truncate(limit);
    if pairs.is_empty() {
        return Ok(Json(ReleaseList { releases: Vec::new(), truncated, tools_truncated: false }));
    }

    let names: Vec<&str> = pairs
        .iter()
        .flat_map(|(release, before)| before.iter().chain([release]))
        .map(|release| release.release.as_str())
        .collect();
    let history = Scope { release: String::new(), ..scope.all_time() };
    let listed = shortlist(&state, &history).await?;
    let history = listed.narrow(&history);
    let (totals, descriptors) = tokio::try_join!(
        state.store.totals(&history, &[GroupBy::Release], &names),
        state.store.descriptors(&history, MOST_VERSIONS),
    )?;
    let tools_truncated = (listed.truncated && scope.tool.is_empty()) || totals.truncated || descriptors.truncated;
    let sides = index(&totals.items, &descriptors.items);
    let releases: Vec<_> = pairs.iter().map(|(release, before)| compare(release, *before, &sides)).collect();
    Ok(Json(ReleaseList { releases, truncated, tools_truncated }))
}

fn index<'a>(totals: &'a [Totals], descriptors: &'a [DescriptorVersion]) -> Sides<'a> {
    let mut sides = Sides::new();
    for row in totals {
        sides.entry((&row.app, &row.key)).or_default().entry(&row.tool).or_default().totals = Some(row);
    }
    for version in descriptors {
        for release in &version.releases {
            sides
                .entry((&version.app, release))
                .or_default()
                .entry(&version.tool)
                .or_default()
                .descriptor
                .get_or_insert(version);
        }
    }
    sides
}

fn compare(release: &Release, previous: Option<&Release>, sides: &Sides<'_>) -> ReleaseComparison {
    let none = BTreeMap::new();
    let tools_of = |release: &Release| {
        let found = sides.iter().find(|((app, name), _)| *app == release.app && *name == release.release);
        found.map_or(&none, |(_, tools)| tools)
    };
    let (old, new) = (previous.map_or(&none, tools_of), tools_of(release));
    let names: BTreeSet<&str> = old.keys().chain(new.keys()).copied().collect();
    let mut rows: Vec<_> = names
        .into_iter()
        .map(|name| (name, old.get(name), new.get(name)))
        .map(|(name, before, after)| (name, before, after, before.zip(after).and_then(measures).unwrap_or_default()))
        .collect();

    let tests: usize = rows.iter().map(|row| row.3.len()).sum();
    for measure in rows.iter_mut().flat_map(|row| &mut row.3) {
        measure.change = verdict(measure, FALSE_MARKS / tests as f64);
    }
    let calls = |side: Option<&Side<'_>>| whole(side.and_then(|side| side.totals).map_or(0.0, |totals| totals.calls));
    let tools = rows.into_iter().map(|(name, before, after, measures)| {
        let descriptors = before.and_then(|side| side.descriptor).zip(after.and_then(|side| side.descriptor));
        ToolComparison {
            tool: name.to_owned(),
            presence: match (before, after) {
                (Some(_), Some(_)) => Presence::Both,
                (None, _) => Presence::Added,
                (_, None) => Presence::NotSeen,
            },
            calls_before: calls(before),
            calls: calls(after),
            measures,
            descriptor_changes: descriptors
                .map(|(old, new)| changes::between(&old.descriptor, &new.descriptor))
                .unwrap_or_default(),
        }
    });
    let sum = |part: fn(&Totals) -> f64| whole(new.values().filter_map(|side| side.totals).map(part).sum());
    ReleaseComparison {
        app: release.app.clone(),
        release: release.release.clone(),
        previous: previous.map(|previous| previous.release.clone()),
        first_seen: release.since,
        last_seen: release.until,
        calls: sum(|totals| totals.calls),
        failures: sum(|totals| totals.failures),
        tools: tools.collect(),
    }
}

fn verdict(measure: &Measure, threshold: f64) -> Option<Shift> {
    if measure.p_value >= threshold {
        None
    } else if measure.after > measure.before * SMALLEST_RATIO {
        Some(Shift::Worse)
    } else {
        (measure.before > measure.after * SMALLEST_RATIO).then_some(Shift::Better)
    }
}

fn measures((before, after): (&Side<'_>, &Side<'_>)) -> Option<Vec<Measure>> {
    let called = |totals: &&Totals| totals.calls > 0.0;
    let (old, new) = (before.totals.filter(called)?, after.totals.filter(called)?);
    let rate = |measure, hits: fn(&Totals) -> (f64, f64)| {
        let [a, b] = [old, new].map(|totals| {
            let (hits, squared_hits) = hits(totals);
            Rate { hits, squared_hits, calls: totals.calls, squared_calls: totals.squared_weights }
        });
        Measure { measure, before: a.hits / a.calls, after: b.hits / b.calls, p_value: p_value(a, b), change: None }
    };
    // Quantile tests: do the releases differ in their share of calls past the pooled percentile?
    let latency = |measure, index: usize, level: f64| {
        let p_value = cut(&old.buckets, &new.buckets, level).map(|edge| {
            let slow = |totals: &Totals| {
                let buckets = &totals.buckets;
                Rate::evenly_sampled(
                    buckets.iter().skip(edge).sum(),
                    buckets.iter().sum(),
                    totals.squared_weights / totals.calls,
                )
            };
            p_value(slow(old), slow(new))
        });
        Some(Measure {
            measure,
            before: old.percentiles[index]?,
            after: new.percentiles[index]?,
            p_value: p_value.unwrap_or(1.0),
            change: None,
        })
    };
    let rates = [
        rate(Measured::FailureRate, |totals| (totals.failures, totals.squared_failures)),
        rate(Measured::BadInputRate, |totals| (totals.validation_failures, totals.squared_validation_failures)),
        rate(Measured::StaleRate, |totals| {
            (totals.outcomes.of(Outcome::Stale), totals.squared_by_outcome.of(Outcome::Stale))
        }),
        rate(Measured::HandledRate, |totals| {
            (totals.outcomes.of(Outcome::Handled), totals.squared_by_outcome.of(Outcome::Handled))
        }),
    ];
    Some(rates.into_iter().chain(latency(Measured::P50Ms, 0, 0.5)).chain(latency(Measured::P95Ms, 1, 0.95)).collect())
}

/// The bucket edge nearest to the pooled percentile, among those with calls on both sides.
fn cut(a: &[f64], b: &[f64], level: f64) -> Option<usize> {
    let below = |edge: usize| a.iter().take(edge).chain(b.iter().take(edge)).sum::<f64>();
    let total = below(a.len());
    let distance = |edge: usize| (below(edge) / total - level).abs();
    (1..a.len())
        .filter(|edge| below(*edge) > 0.0 && below(*edge) < total)
        .min_by(|x, y| distance(*x).total_cmp(&distance(*y)))
}
