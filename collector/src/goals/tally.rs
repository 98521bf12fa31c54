//! Counts of tries.

use schemars::JsonSchema;
use serde::Serialize;

use super::tries::{Standing, Try};
use crate::releases::Rate;

/// Weighted tries.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub(super) open: f64,
    pub(super) completed: f64,
    pub(super) failed: f64,
    /// Squared visit by visit, since one visit's tries are one piece of evidence.
    squared_completed: f64,
    squared_failed: f64,
}

impl Tally {
    /// Adds tries of one visit.
    pub(super) fn add(&mut self, weight: f64, tries: &[Try]) {
        let count = |standing| weight * tries.iter().filter(|one| one.standing == standing).count() as f64;
        let (completed, failed) = (count(Standing::Completed), count(Standing::Failed));
        let (squared_completed, squared_failed) = (completed * completed, failed * failed);
        self.merge(&Self { open: count(Standing::Open), completed, failed, squared_completed, squared_failed });
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.open += other.open;
        self.completed += other.completed;
        self.failed += other.failed;
        self.squared_completed += other.squared_completed;
        self.squared_failed += other.squared_failed;
    }

    pub(super) fn started(&self) -> f64 {
        self.open + self.completed + self.failed
    }

    pub(super) fn rate(&self) -> Option<f64> {
        (self.completed + self.failed > 0.0).then(|| self.completed / (self.completed + self.failed))
    }

    pub(super) fn evidence(&self) -> Rate {
        Rate {
            hits: self.completed,
            squared_hits: self.squared_completed,
            calls: self.completed + self.failed,
            squared_calls: self.squared_completed + self.squared_failed,
        }
    }
}

/// How a set of tries went.
#[derive(Serialize, JsonSchema)]
pub(super) struct Completion {
    /// All tries, the open ones among them.
    started: u64,
    /// Those that were completed and are not open.
    completed: u64,
    /// Those that began less than `within` ago, done or not.
    open: u64,
    /// The completed share of those that are not open; null if there are none.
    rate: Option<f64>,
}

impl From<&Tally> for Completion {
    fn from(tally: &Tally) -> Self {
        let [started, completed, open] =
            [tally.started(), tally.completed, tally.open].map(|count| count.round() as u64);
        Self { started, completed, open, rate: tally.rate() }
    }
}
