//! Reads the facts that change slowly. Each query is made only if its answer could matter.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::goals::Goals;
use crate::alerts::desk::Desk;
use crate::alerts::judge::{NEW_FOR, NewError, Review, is_new, regressions, removed_tools};
use crate::releases::replaced_by;
use crate::rules::{Rule, Scope, Signal, Subject, Window};
use crate::store::Store;
use crate::store::alerting::{Presence, RecentError};
use crate::store::read::{self, Relapse, ReleaseId};

/// So many errors fit in a query's URL.
const ERRORS_AT_ONCE: usize = 300;
/// Of an app's young releases, this many with the most visits are compared, and this many of the newest.
const RELEASES_PER_APP: usize = 4;

/// What need not be asked again.
#[derive(Default)]
pub(super) struct Memory {
    pub(super) goals: Goals,
    old_errors: BTreeSet<(Subject, u64)>,
    /// What each young release replaced. An old one replaced nothing that matters.
    replaced: BTreeMap<ReleaseId, Option<ReleaseId>>,
}

pub(super) async fn review(desk: &Desk, memory: &mut Memory, has_statuses: bool, now: Timestamp) -> Result<Review> {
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
    if has_statuses {
        for relapse in store.regressed_errors().await? {
            let Relapse { app, environment, tool, .. } = relapse.clone();
            review.relapses.entry(Subject { app, environment, tool }).or_default().push(relapse);
        }
    }
    if !review.tallies.is_empty() {
        let presence = store.presence(now).await?;
        review.removed = removed_tools(&presence);
        for (app, young) in young_releases(&presence, now) {
            // A flood of names in one app can make its figures too large to read.
            if let Err(error) = compare_releases(store, &young, has_statuses, memory, &mut review, now).await {
                tracing::warn!(app, "cannot compare the app's new releases: {error:#}");
            }
        }
        let is_in_use =
            |id: &ReleaseId| presence.iter().any(|row| row.release == id.release && row.subject.app == id.app);
        memory.replaced.retain(|id, _| is_in_use(id));
    }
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
    for (app, errors) in &by_app {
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

/// By app, the releases that may be young and had visits in the last hour.
fn young_releases(presence: &[Presence], now: Timestamp) -> BTreeMap<&str, Vec<ReleaseId>> {
    let mut young = BTreeMap::<&str, Vec<(Timestamp, ReleaseId)>>::new();
    for Presence { subject, release, timely_visits, first, last, .. } in presence {
        let is_in_use = *timely_visits > 0.0 && now.duration_since(*last) < Window::Hour.length();
        if subject.tool.is_empty() && is_in_use && now.duration_since(*first) < 2 * NEW_FOR {
            let Subject { app, environment, .. } = subject.clone();
            young
                .entry(&subject.app)
                .or_default()
                .push((*first, ReleaseId { app, environment, release: release.clone() }));
        }
    }
    // They come in the order of their visits.
    let chosen = |mut releases: Vec<(Timestamp, ReleaseId)>| {
        if let Some(others) = releases.get_mut(RELEASES_PER_APP..) {
            others.sort_by_key(|(first, _)| Reverse(*first));
        }
        releases.into_iter().take(2 * RELEASES_PER_APP).map(|(_, id)| id).collect()
    };
    young.into_iter().map(|(app, releases)| (app, chosen(releases))).collect()
}

async fn compare_releases(
    store: &Store,
    young: &[ReleaseId],
    has_statuses: bool,
    memory: &mut Memory,
    review: &mut Review,
    now: Timestamp,
) -> Result<()> {
    let young = Vec::from_iter(young.iter().filter(|id| memory.replaced.get(id) != Some(&None)));
    let Some(ReleaseId { app, .. }) = young.first() else { return Ok(()) };
    let all = store.deployments(app, &Vec::from_iter(young.iter().map(|id| id.release.as_str()))).await?.items;
    let raw_since = now - SignedDuration::from_hours(24 * i64::from(store.calls_kept.days()));
    let mut pairs = Vec::new();
    for release in all.iter().filter(|release| young.contains(&&release.id)) {
        if now.duration_since(release.since) >= 2 * NEW_FOR {
            memory.replaced.insert(release.id.clone(), None);
        } else if let Some(previous) = match memory.replaced.get(&release.id) {
            Some(known) => known.clone(),
            None => replaced_by(store, release, &all, raw_since).await?,
        } {
            memory.replaced.insert(release.id.clone(), Some(previous.clone()));
            pairs.push((release, previous));
        }
    }
    if pairs.is_empty() {
        return Ok(());
    }
    let ids = Vec::from_iter(pairs.iter().flat_map(|(release, previous)| [&release.id, previous]));
    // Whole hours, so that only rollups are read.
    let hour = Timestamp::from_second((now.as_second() - 1800) / 3600 * 3600)?;
    let lately = read::Scope { app: app.clone(), since: hour, raw_since, ..read::Scope::default() };
    let (mut whole, lately) =
        (store.release_figures(&lately.all_time(), &ids).await?, store.release_figures(&lately, &ids).await?);
    if has_statuses {
        store.discount_ignored(app, &mut whole).await?;
    }
    for (release, previous) in &pairs {
        let (Some(old), Some(new), Some(lately)) =
            (whole.get(previous), whole.get(&release.id), lately.get(&release.id))
        else {
            continue;
        };
        for (tool, regression) in regressions(&release.id.release, release.since, &previous.release, [old, new, lately])
        {
            let subject = Subject { app: app.clone(), environment: release.id.environment.clone(), tool };
            review.regressions.entry(subject).or_default().push(regression);
        }
    }
    Ok(())
}
