//! Compares young releases with those that they replaced. That is the dearest part of a review, so it is done
//! only while a release's evidence grows fast, and otherwise about once a minute.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use crate::alerts::desk::Desk;
use crate::alerts::judge::{NEW_FOR, Regression, regressions};
use crate::releases::{Shift, compare, replaced_by};
use crate::rules::{Subject, Window};
use crate::store::Store;
use crate::store::alerting::Presence;
use crate::store::read::{ReleaseId, Scope, first_day};

/// Of an app's young releases, this many with the most visits are compared, and this many of the newest.
const RELEASES_PER_APP: usize = 4;
/// A comparison holds for this many of the judge's intervals.
const INTERVALS_HELD: u32 = 12;

/// An app's young releases, each with its visits.
type Young = BTreeMap<ReleaseId, f64>;

/// The last comparisons.
#[derive(Default)]
pub(super) struct Releases {
    by_app: BTreeMap<String, Comparison>,
    /// What each young release replaced. An old one replaced nothing that matters.
    replaced: BTreeMap<ReleaseId, Option<ReleaseId>>,
    /// When one that the last review let stand runs out.
    pub(super) due: Option<Timestamp>,
}

struct Comparison {
    until: Timestamp,
    young: Young,
    /// How often an error's status had been set.
    statuses: u64,
    found: Vec<(Subject, Regression)>,
}

impl Comparison {
    fn holds(&self, young: &Young, statuses: u64, now: Timestamp) -> bool {
        let has_not_doubled = |(id, visits): (_, &f64)| self.young.get(id).is_some_and(|had| *visits < 2.0 * had);
        now < self.until && statuses == self.statuses && young.iter().all(has_not_doubled)
    }
}

impl Releases {
    /// What the young releases among `presence` do worse.
    pub(super) async fn regressions(
        &mut self,
        desk: &Desk,
        presence: &[Presence],
        statuses: u64,
        now: Timestamp,
    ) -> BTreeMap<Subject, Vec<Regression>> {
        let mut earlier = std::mem::take(&mut self.by_app);
        let mut all = BTreeMap::<Subject, Vec<Regression>>::new();
        self.due = None;
        for (app, young) in young_releases(presence, now) {
            let comparison = match earlier.remove(app).filter(|it| it.holds(&young, statuses, now)) {
                Some(held) => {
                    self.due = self.due.into_iter().chain([held.until]).min();
                    held
                }
                None => {
                    // A flood of names in one app can make its figures too large to read.
                    let found = self.compare(&desk.store, app, &young, statuses > 0, now).await;
                    let found =
                        found.inspect_err(|error| tracing::warn!(app, "cannot compare new releases: {error:#}"));
                    let until = now + INTERVALS_HELD * desk.settings.interval;
                    Comparison { until, young, statuses, found: found.unwrap_or_default() }
                }
            };
            for (subject, regression) in comparison.found.clone() {
                all.entry(subject).or_default().push(regression);
            }
            self.by_app.insert(app.to_owned(), comparison);
        }
        self.replaced.retain(|id, _| presence.iter().any(|row| row.release == id.release && row.subject.app == id.app));
        all
    }

    async fn compare(
        &mut self,
        store: &Store,
        app: &str,
        young: &Young,
        has_statuses: bool,
        now: Timestamp,
    ) -> Result<Vec<(Subject, Regression)>> {
        let young = Vec::from_iter(young.keys().filter(|id| self.replaced.get(id) != Some(&None)));
        if young.is_empty() {
            return Ok(Vec::new());
        }
        let all = store.deployments(app, &Vec::from_iter(young.iter().map(|id| id.release.as_str()))).await?.items;
        let raw_since = now - SignedDuration::from_hours(24 * i64::from(store.calls_kept.days()));
        let mut pairs = Vec::new();
        for release in all.iter().filter(|release| young.contains(&&release.id)) {
            if now.duration_since(release.since) >= 2 * NEW_FOR {
                self.replaced.insert(release.id.clone(), None);
            } else if let Some(previous) = match self.replaced.get(&release.id) {
                Some(known) => known.clone(),
                None => replaced_by(store, release, &all, raw_since).await?,
            } {
                self.replaced.insert(release.id.clone(), Some(previous.clone()));
                pairs.push((release, previous));
            }
        }
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let ids = Vec::from_iter(pairs.iter().flat_map(|(release, previous)| [&release.id, previous]));
        let scope = Scope { app: app.to_owned(), since: first_day(&ids, &all), raw_since, ..Scope::default() };
        let mut whole = store.release_figures(&scope, &ids).await?;
        if has_statuses {
            store.discount_ignored(app, &mut whole).await?;
        }

        let mut found = Vec::new();
        // Whole hours, so that the counts come from rollups alone.
        let lately = Scope { since: Timestamp::from_second((now.as_second() - 1800) / 3600 * 3600)?, ..scope };
        for (release, previous) in &pairs {
            let (Some(old), Some(new)) = (whole.get(previous), whole.get(&release.id)) else { continue };
            if compare(old, new).values().flatten().any(|measure| measure.change == Some(Shift::Worse))
                && let Some(lately) = store.release_figures(&lately, &[&release.id]).await?.get(&release.id)
            {
                let ReleaseId { environment, release: name, .. } = &release.id;
                let subject = |tool| Subject { app: app.to_owned(), environment: environment.clone(), tool };
                let worse = regressions(name, release.since, &previous.release, [old, new, lately]);
                found.extend(worse.into_iter().map(|(tool, regression)| (subject(tool), regression)));
            }
        }
        Ok(found)
    }
}

/// By app, the releases that may be young and had visits in the last hour.
fn young_releases(presence: &[Presence], now: Timestamp) -> BTreeMap<&str, Young> {
    let mut young = BTreeMap::<&str, Vec<&Presence>>::new();
    for row in presence.iter().filter(|row| row.subject.tool.is_empty()) {
        let is_in_use = row.timely_visits > 0.0 && now.duration_since(row.last) < Window::Hour.length();
        if is_in_use && now.duration_since(row.first) < 2 * NEW_FOR {
            young.entry(&row.subject.app).or_default().push(row);
        }
    }
    let entry = |Presence { subject, release, visits, .. }: &Presence| {
        let Subject { app, environment, .. } = subject.clone();
        (ReleaseId { app, environment, release: release.clone() }, *visits)
    };
    // They come in the order of their visits.
    let chosen = |mut releases: Vec<&Presence>| {
        if let Some(others) = releases.get_mut(RELEASES_PER_APP..) {
            others.sort_by_key(|row| Reverse(row.first));
        }
        releases.into_iter().take(2 * RELEASES_PER_APP).map(entry).collect()
    };
    young.into_iter().map(|(app, releases)| (app, chosen(releases))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Releases named by number, with these visits. Each is newer than the one before.
    fn young(visits: &[f64], now: Timestamp) -> Young {
        let release = |(number, &visits): (i64, &f64)| Presence {
            subject: Subject { app: "shop".into(), ..Subject::default() },
            release: format!("{number:02}"),
            visits,
            timely_visits: visits,
            first: now - SignedDuration::from_mins(20 - number),
            last: now,
        };
        young_releases(&Vec::from_iter((0..).zip(visits).map(release)), now).remove("shop").unwrap()
    }

    #[test]
    fn the_busiest_young_releases_are_compared_and_so_are_the_newest() {
        let chosen = young(&[5.0; 12], Timestamp::now());
        assert_eq!(Vec::from_iter(chosen.keys().map(|id| &*id.release)).join(" "), "00 01 02 03 08 09 10 11");
    }

    #[test]
    fn a_comparison_is_made_again_for_a_new_release_doubled_visits_a_new_status_or_its_age() {
        let now = Timestamp::now();
        let until = now + SignedDuration::from_mins(1);
        let last = Comparison { until, young: young(&[900.0, 10.0], now), statuses: 0, found: Vec::new() };
        assert!(last.holds(&young(&[999.0, 19.0], now), 0, now));
        assert!(!last.holds(&young(&[900.0, 20.0], now), 0, now));
        assert!(!last.holds(&young(&[900.0, 10.0, 1.0], now), 0, now));
        assert!(!last.holds(&last.young, 1, now));
        assert!(!last.holds(&last.young, 0, until));
    }
}
