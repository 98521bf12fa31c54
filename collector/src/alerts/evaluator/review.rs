//! Reads the facts that change slowly. Each query is made only if its answer could matter.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::goals::Goals;
use super::releases::Releases;
use crate::alerts::desk::Desk;
use crate::alerts::judge::{NEW_FOR, NewError, Review, is_new, removed_tools};
use crate::rules::{Rule, Scope, Signal, Subject, Window};
use crate::store::alerting::RecentError;
use crate::store::read::Relapse;

/// So many errors fit in a query's URL.
const ERRORS_AT_ONCE: usize = 300;

/// What need not be asked again.
#[derive(Default)]
pub(super) struct Memory {
    goals: Goals,
    releases: Releases,
    old_errors: BTreeSet<(Subject, u64)>,
}

impl Memory {
    /// Whether some of it is outdated, even if no call has come.
    pub(super) fn is_due(&self, now: Timestamp) -> bool {
        [self.goals.due, self.releases.due].into_iter().flatten().any(|due| due <= now)
    }
}

/// `statuses` is how often an error's status has been set.
pub(super) async fn review(desk: &Desk, memory: &mut Memory, statuses: u64, now: Timestamp) -> Result<Review> {
    let store = &desk.store;
    let mut review = Review { is_read: true, tallies: store.tallies(false, now).await?, ..Review::default() };
    let last = |signal| review.tallies.values().map(move |all| all.get(&(signal, Window::Day)).map(|tally| tally.last));
    let has_streak = last(Signal::Failures).zip(last(Signal::Successes)).any(|(failure, success)| failure > success);
    let has_failures = last(Signal::Failures).any(|failure| failure.is_some());

    let mut last_calls = BTreeMap::<Subject, Option<Timestamp>>::new();
    for (subject, call) in review.tallies.keys().zip(last(Signal::Calls)) {
        let latest = last_calls.entry(subject.without_tool()).or_default();
        *latest = call.max(*latest);
    }
    // A little before the silence trips, so that the next review is not too late.
    if last_calls.values().flatten().any(|call| now.duration_since(*call) > SignedDuration::from_mins(20)) {
        review.usual_calls = store.usual_calls(now).await?;
    }
    if has_streak {
        review.streaks = store.streaks(now).await?;
    }
    if has_failures {
        review.new_errors = new_errors(desk, memory, now).await?;
    }
    if statuses > 0 {
        for relapse in store.regressed_errors().await? {
            let Relapse { app, environment, tool, .. } = relapse.clone();
            review.relapses.entry(Subject { app, environment, tool }).or_default().push(relapse);
        }
    }
    let presence = if review.tallies.is_empty() { Vec::new() } else { store.presence(now).await? };
    review.removed = removed_tools(&presence);
    review.regressions = memory.releases.regressions(desk, &presence, statuses, now).await;
    memory.goals.update(desk, now).await;
    review.goal_names = desk.goals.iter().map(|goal| (goal.app.clone(), goal.name.clone())).collect();
    review.goals = memory.goals.progress.clone();
    Ok(review)
}

async fn new_errors(desk: &Desk, memory: &mut Memory, now: Timestamp) -> Result<BTreeMap<Subject, Vec<NewError>>> {
    let key = |error: &RecentError| (error.subject.clone(), error.error_group);
    let recent = desk.store.recent_errors(now).await?;
    memory.old_errors = recent.iter().map(key).filter(|key| memory.old_errors.contains(key)).collect();
    let mut by_app = BTreeMap::<String, Vec<RecentError>>::new();
    for error in recent.into_iter().filter(|error| !memory.old_errors.contains(&key(error))) {
        let threshold = desk.settings.threshold(Rule::NewError, &Scope::from(&error.subject));
        if threshold
            .is_some_and(|least| error.calls >= least.min_count.into() && error.visits >= least.min_visits.into())
        {
            by_app.entry(error.subject.app.clone()).or_default().push(error);
        }
    }
    let mut found = BTreeMap::<Subject, Vec<NewError>>::new();
    for (app, errors) in &mut by_app {
        // Each query then reads the past of a few tools.
        errors.sort_by(|a, b| a.subject.tool.cmp(&b.subject.tool));
        for errors in errors.chunks(ERRORS_AT_ONCE) {
            for history in desk.store.error_starts(app, errors, now).await? {
                let is_same =
                    |it: &&RecentError| it.error_group == history.error_group && it.subject == history.subject;
                let Some(error @ &RecentError { error_group, calls, visits, last, .. }) = errors.iter().find(is_same)
                else {
                    continue;
                };
                if now.duration_since(history.first) > 2 * NEW_FOR {
                    memory.old_errors.insert(key(error));
                } else if is_new(&history, visits, last) {
                    let new = NewError { error_group, calls, visits, first: history.first, last };
                    found.entry(history.subject).or_default().push(new);
                }
            }
        }
    }
    Ok(found)
}
