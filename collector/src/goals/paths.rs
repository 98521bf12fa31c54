//! The commonest sequences of tools in a visit, and the goals that they suggest.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::examples::{Examples, commonest};
use crate::model::Outcome;
use crate::store::read::Scope;
use crate::store::read::steps::{Coverage, Sought, Step, Visit};
use crate::store::{Error, Store};

const MOST_PATHS: usize = 20;
const MOST_STEPS: usize = 8;
const MOST_SUGGESTIONS: usize = 3;
/// A path that is first met after this many others is too rare to be listed.
const MOST_COUNTED: usize = 10_000;
/// A visit that the range cuts is followed this far past each edge.
const MARGIN: Duration = Duration::from_hours(1);

/// The ways that visits took.
#[derive(Serialize, JsonSchema)]
pub struct Paths {
    /// The commonest 20.
    paths: Vec<Path>,
    /// On all paths, listed or not.
    visits: u64,
    /// Whether there were more paths.
    truncated: bool,
    /// Goals that many visits would have completed.
    suggestions: Vec<Suggestion>,
    #[serde(flatten)]
    coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
struct Path {
    #[serde(flatten)]
    way: Way,
    visits: u64,
    /// The latest ten.
    sessions: Vec<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
struct Way {
    app: String,
    /// The first eight.
    steps: Vec<PathStep>,
    /// Whether the visits had more.
    continues: bool,
}

/// One tool's calls in a row.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
struct PathStep {
    tool: String,
    /// That of the last call.
    outcome: Outcome,
    /// Whether that call's result held nothing.
    empty: bool,
    /// Whether an earlier one was not `ok`.
    retried: bool,
}

#[derive(Serialize, JsonSchema)]
struct Suggestion {
    app: String,
    start: String,
    done: String,
    /// Those that began with `start`, and ended with an `ok` call of `done`.
    visits: u64,
    /// The goal, to add to the config file.
    config: String,
}

impl Way {
    fn of(visit: &Visit) -> Self {
        let step = |calls: &[Step]| {
            let (last, earlier) = calls.split_last()?;
            let retried = earlier.iter().any(|call| call.outcome != Outcome::Ok);
            Some(PathStep { tool: last.tool.to_owned(), outcome: last.outcome, empty: last.empty, retried })
        };
        let mut runs = visit.steps.chunk_by(|a, b| a.tool == b.tool);
        let steps = runs.by_ref().take(MOST_STEPS).filter_map(step).collect();
        Self { app: visit.app.to_owned(), steps, continues: runs.next().is_some() }
    }
}

impl Suggestion {
    fn new(([app, start, done], visits): ([String; 3], f64)) -> Self {
        let [quoted_app, first, last] = [&app, &start, &done].map(|name| toml::Value::from(name.as_str()));
        let config = format!("[[goals]]\napp = {quoted_app}\nname = {last}\nstart = [{first}]\ndone = [{last}]\n");
        Self { app, start, done, visits: visits.round() as u64, config }
    }
}

/// The paths of the visits that have a call in `scope`.
pub async fn paths(store: &Store, scope: &Scope) -> Result<Paths, Error> {
    let (mut ways, mut ends, mut visits) = (HashMap::<Way, Examples>::new(), BTreeMap::<[String; 3], f64>::new(), 0.0);
    let add = |visit: &Visit| {
        let (Some(first), Some(last)) = (visit.steps.first(), visit.steps.last()) else { return };
        visits += visit.weight;
        let way = Way::of(visit);
        if ways.len() < MOST_COUNTED || ways.contains_key(&way) {
            ways.entry(way).or_default().add(visit.weight, last.time, visit.session);
        }
        if last.outcome == Outcome::Ok && first.tool != last.tool && ends.len() < MOST_COUNTED {
            *ends.entry([visit.app, first.tool, last.tool].map(str::to_owned)).or_default() += visit.weight;
        }
    };
    let coverage = store.each_visit(scope, Sought::Any, [MARGIN; 2], add).await?;

    // A suggestion is named after its last tool, and no two goals may have one name.
    let mut suggestions: Vec<Suggestion> = Vec::new();
    for new in commonest(ends, |visits| *visits, MOST_PATHS).into_iter().map(Suggestion::new) {
        if suggestions.len() < MOST_SUGGESTIONS
            && suggestions.iter().all(|old| (&old.app, &old.done) != (&new.app, &new.done))
        {
            suggestions.push(new);
        }
    }
    let path =
        |(way, found): (Way, Examples)| Path { way, visits: found.visits.round() as u64, sessions: found.sessions() };
    Ok(Paths {
        truncated: ways.len() > MOST_PATHS,
        paths: commonest(ways, |found| found.visits, MOST_PATHS).into_iter().map(path).collect(),
        visits: f64::round(visits) as u64,
        suggestions,
        coverage,
    })
}
