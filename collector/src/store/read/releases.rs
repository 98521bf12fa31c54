//! Releases: when each ran in each environment, and how its tools did.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;

use super::bounded::{Bounded, first_rows, rows};
use super::reach::VisitCount;
use super::release_id::ReleaseId;
use super::scope::{Scope, nanos};
use crate::rules::{Signal, Spread};
use crate::store::signals::with_signals;
use crate::store::{Error, Store};

const RELEASES_PER_APP: usize = 1000;
const RELEASES_IN_ALL: usize = 10_000;
/// The signals that every rollup can tell apart.
const SIGNALS: [Signal; 10] = [
    Signal::Calls,
    Signal::Failures,
    Signal::ValidationFailures,
    Signal::InvalidInput,
    Signal::Stale,
    Signal::Handled,
    Signal::Abandoned,
    Signal::Empty,
    Signal::Registrations,
    Signal::FailedRegistrations,
];

/// A release that has registered a tool or had a call in an environment.
#[derive(Debug, Clone, Deserialize)]
pub struct Deployment {
    /// Which one, and where.
    #[serde(flatten)]
    pub id: ReleaseId,
    /// When it was first seen there.
    pub since: Timestamp,
    /// When it was last seen there.
    pub until: Timestamp,
    of_app: usize,
}

/// The start of the day on which the first of these releases came. `all` says when each did.
pub fn first_day(releases: &[&ReleaseId], all: &[Deployment]) -> Timestamp {
    let came = |id: &&ReleaseId| all.iter().find(|it| it.id == **id).map_or(0, |it| it.since.as_second());
    Timestamp::from_second(releases.iter().map(came).min().unwrap_or(0) / 86_400 * 86_400).unwrap_or_default()
}

/// One signal of a tool in a release.
#[derive(Debug, Clone, Default)]
pub struct Count {
    /// The sum of the sample weights.
    pub amount: f64,
    /// The sum of their squares, which tells how much evidence the amount rests on.
    pub squared: f64,
    /// How `covered` was spread over visits.
    pub spread: Spread,
    /// The amount whose visits are known. It obeys no filter, and lacks what release 0.1.0 stored before an upgrade.
    pub covered: f64,
    /// The part of `covered` that was not late.
    pub timely: f64,
}

/// How a tool did in a release.
#[derive(Debug, Clone, Default)]
pub struct ToolFigures {
    /// A signal that did not occur has no entry.
    pub counts: BTreeMap<Signal, Count>,
    /// p50, p95 and p99 in milliseconds.
    pub percentiles: [Option<f64>; 3],
    /// Calls by duration: bucket i ends at 10^(i/5) ms.
    pub buckets: Vec<f64>,
    /// The slowest call of each of the ten slowest visits, in milliseconds, slowest first.
    pub slowest_ms: Vec<f64>,
    /// The release's settled visits that called this tool.
    pub reached: VisitCount,
    /// Those that called any.
    pub of_visits: VisitCount,
    /// Whether any call named a language. The SDK began to send that when it began to tell empty results.
    pub has_language: bool,
}

/// A release's tools, by name.
pub type ReleaseFigures = BTreeMap<String, ToolFigures>;

/// A row about one tool in one release.
#[derive(Deserialize)]
struct Keyed<T> {
    #[serde(flatten)]
    id: ReleaseId,
    tool: String,
    #[serde(flatten)]
    value: T,
}

#[derive(Deserialize)]
struct CountRow {
    signal: u8,
    total: f64,
    total_squared: f64,
    has_language: bool,
}

#[derive(Deserialize)]
struct LatencyRow {
    percentiles: [Option<f64>; 3],
    buckets: Vec<f64>,
}

#[derive(Deserialize)]
struct SpreadRow {
    signal: u8,
    covered: f64,
    timely: f64,
    visit_count: u64,
    busiest: Vec<f64>,
    slowest_ms: Vec<f64>,
}

impl Store {
    /// The releases of `app`, or of every app, in all environments, newest first. The `pinned` names are among them.
    pub async fn deployments(&self, app: &str, pinned: &[&str]) -> Result<Bounded<Deployment>, Error> {
        let query = self.scoped(include_str!("sql/deployments.sql"), &Scope { app: app.into(), ..Scope::default() });
        let query = query.param("pinned", pinned).param("per_app", RELEASES_PER_APP);
        let mut found = first_rows::<Deployment>(query, RELEASES_IN_ALL).await?;
        found.truncated |= found.items.iter().any(|release| release.of_app > RELEASES_PER_APP);
        found.items.sort_by(|a, b| (b.since, &b.id).cmp(&(a.since, &a.id)));
        Ok(found)
    }

    /// The releases that had calls in `of`'s environment from `after` until it came, the latest first, each with a
    /// number of calls. A release comes many times. Single calls older than `raw_since` may have expired.
    pub async fn releases_before(
        &self,
        of: &Deployment,
        after: Timestamp,
        raw_since: Timestamp,
    ) -> Result<Vec<(String, f64)>, Error> {
        #[derive(Deserialize)]
        struct Row {
            release: String,
            calls: f64,
        }
        let query = self
            .query(include_str!("sql/last_releases.sql"))
            .param("app", &of.id.app)
            .param("environment", &of.id.environment)
            .param("before", nanos(of.since))
            .param("after", nanos(after))
            .param("has_calls", of.since > raw_since);
        Ok(rows(query).await?.into_iter().map(|Row { release, calls }| (release, calls)).collect())
    }

    /// How the tools of these releases did, within the scope.
    pub async fn release_figures(
        &self,
        scope: &Scope,
        releases: &[&ReleaseId],
    ) -> Result<BTreeMap<ReleaseId, ReleaseFigures>, Error> {
        const CHOSEN: &str = "app IN {apps:Array(String)} AND has(arrayZip({apps:Array(String)}, \
            {environments:Array(String)}, {names:Array(String)}), (toString(app), toString(environment), toString(release)))";
        let choose = |sql: &str, releases: &[&ReleaseId]| {
            self.scoped(&with_signals(&sql.replace("$chosen", CHOSEN), SIGNALS), scope)
                .param("apps", Vec::from_iter(releases.iter().map(|id| &id.app)))
                .param("environments", Vec::from_iter(releases.iter().map(|id| &id.environment)))
                .param("names", Vec::from_iter(releases.iter().map(|id| &id.release)))
        };
        let query = |sql: &str| choose(sql, releases);
        let (counts, latencies, spreads, reach) = tokio::try_join!(
            rows::<Keyed<CountRow>>(query(include_str!("sql/release_counts.sql"))),
            rows::<Keyed<LatencyRow>>(query(include_str!("sql/release_latency.sql"))),
            rows::<Keyed<SpreadRow>>(query(include_str!("sql/release_spreads.sql"))),
            self.reach(releases, choose),
        )?;

        let mut all = BTreeMap::<ReleaseId, ReleaseFigures>::new();
        for Keyed { id, tool, value } in counts {
            let count = Count { amount: value.total, squared: value.total_squared, ..Count::default() };
            let figures = all.entry(id).or_default().entry(tool).or_default();
            figures.has_language |= value.has_language;
            figures.counts.extend(Signal::from_repr(value.signal).map(|signal| (signal, count)));
        }
        for Keyed { id, tool, value } in latencies {
            let figures = all.entry(id).or_default().entry(tool).or_default();
            (figures.percentiles, figures.buckets) = (value.percentiles, value.buckets);
        }
        for Keyed { id, tool, value } in spreads {
            let Some(figures) = all.get_mut(&id).and_then(|tools| tools.get_mut(&tool)) else { continue };
            let signal = Signal::from_repr(value.signal);
            if let Some(count) = signal.and_then(|signal| figures.counts.get_mut(&signal)) {
                count.spread = Spread { visits: value.visit_count, busiest: value.busiest };
                (count.covered, count.timely) = (value.covered, value.timely);
            }
            if signal == Some(Signal::Calls) {
                figures.slowest_ms = value.slowest_ms;
            }
        }
        for (id, visits) in reach {
            for (tool, figures) in all.get_mut(&id).into_iter().flatten() {
                [figures.reached, figures.of_visits] =
                    [tool, ""].map(|name| visits.get(name).copied().unwrap_or_default());
            }
        }
        Ok(all)
    }
}
