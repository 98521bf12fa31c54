//! A visit's tries at a goal.

use std::time::Duration;

use jiff::Timestamp;

use crate::config::Goal;
use crate::model::Outcome;
use crate::store::read::Scope;
use crate::store::read::steps::{Coverage, Sought, Step, Visit};
use crate::store::{Error, Store};

/// Whether a call begins a try depends on the tries before it. They are followed back at least this far.
const LOOK_BACK: Duration = Duration::from_hours(6);

/// How a try stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// It began less than `within` ago. Even if it is done: those that fail take longer to show.
    Open,
    Completed,
    Failed,
}

pub(super) struct Try<'a> {
    pub(super) first: Step<'a>,
    pub(super) last: Step<'a>,
    pub(super) standing: Standing,
}

/// The tries whose first call is in scope.
fn tries<'a>(goal: &Goal, mut steps: &[Step<'a>], now: Timestamp) -> Vec<Try<'a>> {
    let within = goal.within.as_nanos() as i64;
    let starts = |step: &Step| goal.start.is_empty() || goal.start.iter().any(|tool| tool == step.tool);
    let completes = |step: &Step| step.outcome == Outcome::Ok && goal.done.iter().any(|tool| tool == step.tool);
    let mut found = Vec::new();
    while let Some(start) = steps.iter().position(starts) {
        steps = &steps[start..];
        let first = steps[0];
        let in_time = steps.partition_point(|step| step.time - first.time <= within);
        let done = steps[..in_time].iter().position(completes);
        let end = done.unwrap_or(in_time - 1);
        let standing = match done {
            _ if i128::from(first.time + within) >= now.as_nanosecond() => Standing::Open,
            Some(_) => Standing::Completed,
            None => Standing::Failed,
        };
        found.extend(first.in_scope.then_some(Try { first, last: steps[end], standing }));
        steps = &steps[end + 1..];
    }
    found
}

/// Hands over each visit's tries at each of one app's goals, with that goal's place among them.
pub(super) async fn each_try(
    store: &Store,
    goals: &[&Goal],
    scope: &Scope,
    now: Timestamp,
    mut take: impl FnMut(usize, &Visit, &[Try]),
) -> Result<Coverage, Error> {
    let within = goals.iter().map(|goal| goal.within).max().unwrap_or_default();
    let margins = [LOOK_BACK.max(4 * within), within + Duration::from_nanos(1)];
    let each = |visit: &Visit| {
        for (index, goal) in goals.iter().enumerate() {
            take(index, visit, &tries(goal, &visit.steps, now));
        }
    };
    store.each_visit(scope, Sought::Any, margins, each).await
}
