//! What the judge is told.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::goals::Progress;
use crate::releases::Measure;
use crate::rules::{Level, Signal, Spread, Subject, Tally, Window};
use crate::store::alerting::{CauseQuery, Streak, Tallies};
use crate::store::read::Relapse;

/// The facts of one pass.
pub struct Facts<'a> {
    /// The time of the pass.
    pub now: Timestamp,
    /// The short windows, as of now.
    pub recent: &'a Tallies,
    /// All that changes slowly, as of a little while ago.
    pub review: &'a Review,
    /// The last ten minutes' refusals, of every collector.
    pub refusals: &'a [Refusal],
    /// When an error of each tool was last set to ignored. These subjects name no environment.
    pub ignored: &'a BTreeMap<Subject, Timestamp>,
    /// For how long a collector has been listening.
    pub listening: SignedDuration,
    /// Whether calls wait in a spool, so that the store does not show the present.
    pub is_behind: bool,
}

/// The facts that are read less often.
#[derive(Debug, Default)]
pub struct Review {
    /// False until the first reading.
    pub is_read: bool,
    /// The long windows.
    pub tallies: Tallies,
    /// The tools whose latest calls all failed.
    pub streaks: BTreeMap<Subject, Streak>,
    /// Each tool's errors that began in the last two days.
    pub new_errors: BTreeMap<Subject, Vec<NewError>>,
    /// Each tool's resolved errors that have come back.
    pub relapses: BTreeMap<Subject, Vec<Relapse>>,
    /// What young releases that are in use do worse than those they replaced.
    pub regressions: BTreeMap<Subject, Vec<Regression>>,
    /// How each app's goals stand in each environment.
    pub goals: BTreeMap<Subject, Vec<Progress>>,
    /// The app and the name of each goal in the config.
    pub goal_names: Vec<(String, String)>,
    /// The tools that the release in use no longer has.
    pub removed: BTreeSet<Subject>,
    /// The calls an hour that are usual at this time. It is read only while an app is quiet.
    pub usual_calls: BTreeMap<Subject, f64>,
}

/// An error that its tool did not have before.
#[derive(Debug, Clone)]
#[allow(missing_docs, reason = "the fields are those of `RecentError` and `ErrorHistory`")]
pub struct NewError {
    pub error_group: u64,
    pub calls: f64,
    pub visits: u64,
    pub first: Timestamp,
    pub last: Timestamp,
}

/// One way in which a tool is worse in a release, and has been so in the last hour too.
#[derive(Debug, Clone)]
pub struct Regression {
    /// The release.
    pub release: String,
    /// When it came.
    pub since: Timestamp,
    /// The release that it replaced.
    pub previous: String,
    /// What is worse.
    pub measure: Measure,
    /// How many calls that were not late show it.
    pub calls: f64,
    /// From how many visits.
    pub visits: u64,
}

/// Requests that one collector turned away for one reason.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    /// Empty where neither the key nor the origin tells.
    pub app: String,
    /// `origin`, `key`, `app` or `rate`.
    pub reason: String,
    /// How many.
    pub requests: u64,
}

impl Facts<'_> {
    /// Every tool and app that there is something to say about.
    pub(super) fn subjects(&self) -> BTreeSet<Subject> {
        let tools =
            BTreeSet::from_iter(self.recent.keys().chain(self.review.tallies.keys()).chain(self.review.goals.keys()));
        let refused = self.refusals.iter().map(|refusal| Subject { app: refusal.app.clone(), ..Subject::default() });
        let all = tools.into_iter().flat_map(|tool| [tool.without_tool(), tool.clone()]).chain(refused);
        all.filter(|subject| subject.level() != Level::Collector).collect()
    }
}

/// The facts about one subject.
pub(super) struct Traffic<'a> {
    pub(super) facts: &'a Facts<'a>,
    pub(super) subject: &'a Subject,
    /// The tallies of the tool, or of each of the app's tools.
    tallies: Vec<&'a BTreeMap<(Signal, Window), Tally>>,
}

const NOTHING: &Tally = &Tally {
    amount: 0.0,
    sent: 0.0,
    sample_rates: 0.0,
    spread: Spread { visits: 0, busiest: Vec::new() },
    first: Timestamp::UNIX_EPOCH,
    last: Timestamp::UNIX_EPOCH,
};

impl<'a> Traffic<'a> {
    pub(super) fn of(facts: &'a Facts<'a>, subject: &'a Subject) -> Self {
        let belongs = |tool: &Subject| match subject.level() {
            Level::Tool => tool == subject,
            _ => tool.app == subject.app && tool.environment == subject.environment,
        };
        let within = |all: &'a Tallies| all.range(subject..).take_while(move |(tool, _)| belongs(tool));
        let tallies = within(facts.recent).chain(within(&facts.review.tallies)).map(|(_, tallies)| tallies).collect();
        Self { facts, subject, tallies }
    }

    fn each(&self, signal: Signal, window: Window) -> impl Iterator<Item = &'a Tally> {
        self.tallies.iter().filter_map(move |tallies| tallies.get(&(signal, window)))
    }

    /// One tool's tally.
    pub(super) fn tally(&self, signal: Signal, window: Window) -> &'a Tally {
        self.each(signal, window).next().unwrap_or(NOTHING)
    }

    pub(super) fn amount(&self, signal: Signal, window: Window) -> f64 {
        self.each(signal, window).map(|tally| tally.amount).sum()
    }

    fn all_day(&self, signal: Signal) -> impl Iterator<Item = &'a Tally> {
        self.each(signal, Window::TenMinutes).chain(self.each(signal, Window::Day))
    }

    /// When the signal last arrived, if it did within a day.
    pub(super) fn last(&self, signal: Signal) -> Option<Timestamp> {
        self.all_day(signal).map(|tally| tally.last).max()
    }

    /// The last call or registration within a day.
    pub(super) fn last_sign(&self) -> Option<Timestamp> {
        self.last(Signal::Calls).max(self.last(Signal::Registrations))
    }

    /// The first one.
    pub(super) fn first_sign(&self) -> Timestamp {
        let signs = self.all_day(Signal::Calls).chain(self.all_day(Signal::Registrations));
        signs.map(|tally| tally.first).min().unwrap_or(self.facts.now)
    }

    /// How long ago `time` was.
    pub(super) fn age(&self, time: Timestamp) -> SignedDuration {
        self.facts.now.duration_since(time)
    }

    /// The signal's calls in a window that ends now.
    pub(super) fn calls(&self, signal: Signal, window: Window) -> CauseQuery {
        let from = Timestamp::from_second(window.starts(self.facts.now.as_second()).start).unwrap_or_default();
        CauseQuery { signal, from, error_group: 0, release: String::new() }
    }
}
