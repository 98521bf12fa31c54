//! Whether agents got their job done: goals, the paths that visits take, and what follows an error.
//!
//! All of it is computed from stored calls when it is asked for, so a new goal applies to the past.

mod aftermath;
mod course;
mod examples;
mod paths;
mod report;
mod tally;
mod tries;

pub use aftermath::{Next, next_after, visits_ended};
pub use course::{Attempt, Course, Fall, LastCall, Progress, courses};
pub use paths::{Paths, paths};
pub use report::{Report, reports};

use std::collections::BTreeMap;

use crate::config::Goal;

/// Each app's goals, which one reading of its calls serves.
pub fn by_app(goals: &[Goal]) -> BTreeMap<&str, Vec<&Goal>> {
    let mut apps = BTreeMap::<&str, Vec<_>>::new();
    goals.iter().for_each(|goal| apps.entry(&goal.app).or_default().push(goal));
    apps
}
