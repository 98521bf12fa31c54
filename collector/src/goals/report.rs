//! A goal's completion over a range: in all, over time, by what tries began with, and where they stopped.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::examples::{Examples, commonest};
use super::tally::{Completion, Tally};
use super::tries::{Standing, Try, each_try};
use crate::config::Goal;
use crate::model::Outcome;
use crate::releases::{Shift, replaced_by, shift_of_share};
use crate::store::read::steps::{Coverage, Step, Visit};
use crate::store::read::{ReleaseId, Scope};
use crate::store::{Error, Store};

const MOST_ROWS: usize = 50;
const MOST_RELEASES: usize = 20;

/// How one goal went.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Goal")]
pub struct Report {
    app: String,
    name: String,
    /// The tools that begin a try; empty for any.
    start: Vec<String>,
    /// The tools that complete it.
    done: Vec<String>,
    within_seconds: u64,
    #[serde(flatten)]
    completion: Completion,
    step_seconds: i64,
    /// By the time at which tries began.
    points: Vec<GoalPoint>,
    /// The 20 with the most tries, newest first.
    releases: Vec<GoalRelease>,
    /// This and the next two are by a try's first call, commonest first.
    devices: Vec<GoalPart>,
    clients: Vec<GoalPart>,
    languages: Vec<GoalPart>,
    /// The last call of each try that failed, commonest first.
    stopped_at: Vec<Stop>,
    /// Whether a list was cut.
    truncated: bool,
    #[serde(flatten)]
    coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
struct GoalPoint {
    #[schemars(with = "String")]
    time: Timestamp,
    #[serde(flatten)]
    completion: Completion,
}

#[derive(Serialize, JsonSchema)]
struct GoalRelease {
    release: String,
    #[serde(flatten)]
    completion: Completion,
    /// What it replaced, in the environment where it has the most tries.
    previous: Option<String>,
    /// Null when the difference from `previous` is small or within chance, or that has no tries in the range.
    change: Option<Shift>,
}

#[derive(Serialize, JsonSchema)]
struct GoalPart {
    /// Empty for the calls that gave none.
    name: String,
    #[serde(flatten)]
    completion: Completion,
}

#[derive(Serialize, JsonSchema)]
struct Stop {
    tool: String,
    outcome: Outcome,
    /// Whether its result held nothing.
    empty: bool,
    /// A visit counts once for each try that stopped here.
    visits: u64,
    /// The latest ten.
    sessions: Vec<String>,
}

#[derive(Default)]
struct Gathered {
    all: Tally,
    by_second: BTreeMap<i64, Tally>,
    releases: BTreeMap<String, OfRelease>,
    /// Devices, clients and languages.
    parts: [BTreeMap<String, Tally>; 3],
    stops: BTreeMap<(String, Outcome, bool), Examples>,
}

#[derive(Default)]
struct OfRelease {
    all: Tally,
    by_environment: BTreeMap<String, Tally>,
    since: Option<i64>,
}

impl Gathered {
    fn add(&mut self, visit: &Visit, tries: &[Try], step_seconds: i64) {
        let weight = visit.weight;
        self.all.add(weight, tries);
        for tries in tries.chunk_by(|a, b| a.first.release == b.first.release) {
            let Step { release, time, .. } = tries[0].first;
            let release = self.releases.entry(release.to_owned()).or_default();
            release.all.add(weight, tries);
            release.by_environment.entry(visit.environment.to_owned()).or_default().add(weight, tries);
            release.since = Some(release.since.map_or(time, |since| since.min(time)));
        }
        for one @ Try { first, last, standing } in tries {
            let one = std::slice::from_ref(one);
            self.by_second
                .entry(first.time / 1_000_000_000 / step_seconds * step_seconds)
                .or_default()
                .add(weight, one);
            for (part, name) in self.parts.iter_mut().zip([first.device.as_str(), first.client, first.language]) {
                part.entry(name.to_owned()).or_default().add(weight, one);
            }
            if *standing == Standing::Failed {
                let stop = self.stops.entry((last.tool.to_owned(), last.outcome, last.empty)).or_default();
                stop.add(weight, last.time, visit.session);
            }
        }
    }

    fn into_report(self, goal: &Goal, scope: &Scope, releases: Vec<GoalRelease>, coverage: Coverage) -> Report {
        let point = |second| GoalPoint {
            time: Timestamp::from_second(second).unwrap_or_default(),
            completion: (&self.by_second.get(&second).copied().unwrap_or_default()).into(),
        };
        let longest = self.parts.iter().map(BTreeMap::len).fold(self.stops.len(), usize::max);
        let [devices, clients, languages] = self.parts.map(|parts| {
            let parts = commonest(parts, Tally::started, MOST_ROWS).into_iter();
            parts.map(|(name, tally)| GoalPart { name, completion: (&tally).into() }).collect()
        });
        let stop = |((tool, outcome, empty), found): (_, Examples)| Stop {
            tool,
            outcome,
            empty,
            visits: found.visits.round() as u64,
            sessions: found.sessions(),
        };
        Report {
            app: goal.app.clone(),
            name: goal.name.clone(),
            start: goal.start.clone(),
            done: goal.done.clone(),
            within_seconds: goal.within.as_secs(),
            completion: (&self.all).into(),
            step_seconds: scope.step_seconds(),
            points: scope.steps().map(point).collect(),
            truncated: longest > MOST_ROWS || self.releases.len() > MOST_RELEASES,
            releases,
            devices,
            clients,
            languages,
            stopped_at: commonest(self.stops, |found| found.visits, MOST_ROWS).into_iter().map(stop).collect(),
            coverage,
        }
    }
}

/// The reports of `goals`, which are all of the app that `scope` names.
pub async fn reports(store: &Store, goals: &[&Goal], scope: &Scope) -> Result<Vec<Report>, Error> {
    let mut gathered: Vec<_> = goals.iter().map(|_| Gathered::default()).collect();
    let step_seconds = scope.step_seconds();
    let add = |index: usize, visit: &Visit, tries: &[Try]| gathered[index].add(visit, tries, step_seconds);
    let (coverage, deployments) =
        tokio::try_join!(each_try(store, goals, scope, Timestamp::now(), add), store.deployments(&scope.app, &[]))?;
    let deployments = deployments.items;

    let mut reports = Vec::new();
    for (goal, gathered) in goals.iter().zip(gathered) {
        let mut listed = commonest(&gathered.releases, |release| release.all.started(), MOST_RELEASES);
        listed.sort_by_key(|(_, release)| std::cmp::Reverse(release.since));
        let mut releases = Vec::new();
        for (name, release) in listed {
            let (mut previous, mut change) = (None, None);
            if let Some((environment, after)) = commonest(&release.by_environment, |tally| tally.started(), 1).pop() {
                let id = ReleaseId { app: goal.app.clone(), environment: environment.clone(), release: name.clone() };
                if let Some(deployment) = deployments.iter().find(|deployment| deployment.id == id) {
                    previous =
                        replaced_by(store, deployment, &deployments, scope.raw_since).await?.map(|id| id.release);
                }
                let before =
                    previous.as_ref().and_then(|name| gathered.releases.get(name)?.by_environment.get(environment));
                change = before.and_then(|before| shift_of_share(before.evidence(), after.evidence()));
            }
            releases.push(GoalRelease { release: name.clone(), completion: (&release.all).into(), previous, change });
        }
        reports.push(gathered.into_report(goal, scope, releases, coverage));
    }
    Ok(reports)
}
