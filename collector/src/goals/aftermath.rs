//! What agents did after an error.

use std::collections::HashMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::examples::commonest;
use crate::model::Outcome;
use crate::store::read::Scope;
use crate::store::read::steps::{Coverage, Sought, Step, Visit};
use crate::store::{Error, Store};

/// A visit is followed for this long after the range.
const MARGINS: [Duration; 2] = [Duration::ZERO, Duration::from_hours(1)];

/// So many groups fit in a query's URL.
const MOST_RANKED: usize = 500;

/// Visits by what followed their first call with an error. Each counts once, under the first that holds.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Next {
    /// A later call of the tool was `ok`.
    pub recovered: u64,
    /// The tool was called again, with no success.
    pub retried: u64,
    /// Only other tools were called.
    pub other_tool: u64,
    /// No call followed.
    pub gave_up: u64,
}

/// What followed one group's errors, and what that rests on. `scope` names the group's app and tool.
pub async fn next_after(store: &Store, scope: &Scope, group: u64) -> Result<(Next, Coverage), Error> {
    let mut visits = [0.0; 4];
    let add = |visit: &Visit| {
        let Some(at) = visit.steps.iter().position(|step| step.is_sought) else { return };
        let later = &visit.steps[at + 1..];
        let again = || later.iter().filter(|step| step.tool == visit.steps[at].tool);
        let holds = [again().any(|step| step.outcome == Outcome::Ok), again().next().is_some(), !later.is_empty()];
        visits[holds.iter().position(|holds| *holds).unwrap_or(holds.len())] += visit.weight;
    };
    let coverage = store.each_visit(scope, Sought::Group(group), MARGINS, add).await?;
    let [recovered, retried, other_tool, gave_up] = visits.map(|visits| f64::round(visits) as u64);
    Ok((Next { recovered, retried, other_tool, gave_up }, coverage))
}

/// The apps and error groups that were most often a visit's last call, each with the number of those visits.
pub async fn visits_ended(store: &Store, scope: &Scope) -> Result<Vec<(String, u64, u64)>, Error> {
    let mut ended = HashMap::<_, f64>::new();
    let add = |visit: &Visit| {
        if let Some(Step { is_sought: true, error_group, .. }) = visit.steps.last() {
            *ended.entry((visit.app.to_owned(), *error_group)).or_default() += visit.weight;
        }
    };
    store.each_visit(scope, Sought::Errors, MARGINS, add).await?;
    let ranked = commonest(ended, |visits| *visits, MOST_RANKED).into_iter();
    Ok(ranked.map(|((app, group), visits)| (app, group, visits.round() as u64)).collect())
}
