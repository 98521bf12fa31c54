//! What is live in one environment of an app: which release, and which descriptors within a release.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};

use super::screens::{Screen, replay};
use crate::store::read::{DescriptorVersion, Step};

/// An older release is live again once it has had this many more of the latest visits than any other.
/// A page that was cached before a release cannot do that alone.
const LEAD: u32 = 3;
/// Without releases, a tool is taken to be renamed once this many visits had a new one in its place.
const VISITS_AFTER_A_RENAME: usize = 3;

#[derive(Default)]
pub(super) struct Live {
    /// Its name, and when it was first seen here.
    release: Option<(String, Timestamp)>,
    pub(super) screens: Vec<Screen>,
}

impl Live {
    /// `releases` are those that ran in the range, each with when it was first seen.
    pub(super) fn new(releases: &[(&str, Timestamp)], mut steps: Vec<Step>) -> Self {
        steps.sort_by_key(|step| (step.time, step.kind));
        let newest = releases.iter().max_by_key(|(name, since)| (since, name));
        let release = newest.map(|newest| {
            let leader = leader(steps.iter().rev().take_while(|step| step.time >= newest.1));
            releases.iter().find(|(name, _)| Some(*name) == leader).unwrap_or(newest)
        });
        Self { release: release.map(|(name, since)| (name.to_string(), *since)), screens: replay(&steps) }
    }

    /// Whether what was last seen in `release` at `until` is still live. A backend may send no release beside
    /// pages that do, so having none is out of date only for what stopped before the live release came.
    pub(super) fn runs(&self, release: &str, until: Timestamp) -> bool {
        self.release
            .as_ref()
            .is_none_or(|(live, since)| if release.is_empty() { until >= *since } else { live == release })
    }

    /// Whether `new` has taken the place of `old` although both name this one release, or none.
    pub(super) fn replaces(&self, release: &str, new: &DescriptorVersion, old: &DescriptorVersion) -> bool {
        let is_rename = new.tool != old.tool;
        // Two tools that have long been seen by different visitors are no rename.
        let may_be_rename = release.is_empty() && old.until.duration_since(new.since) < SignedDuration::from_hours(24);
        if new.since <= old.since || (is_rename && !may_be_rename) {
            return false;
        }
        let screens = || self.screens.iter().filter(|screen| screen.release == release);
        let has = |screen: &Screen, version: &DescriptorVersion| screen.has(&version.tool, &version.fingerprint);
        let paths: HashSet<_> =
            screens().filter(|screen| has(screen, old)).map(|screen| &screen.tools[&old.tool].1).collect();
        let (mut with_old, mut with_new) = (0, 0);
        for screen in screens().filter(|screen| screen.time >= new.since) {
            match (has(screen, old), has(screen, new)) {
                (true, true) => return false,
                (true, false) => with_old += 1,
                (false, true) => {
                    with_new += usize::from(paths.is_empty() || paths.contains(&screen.tools[&new.tool].1))
                }
                (false, false) => {}
            }
        }
        if paths.is_empty() && !is_rename && old.until < new.since {
            return true;
        }
        with_new >= if is_rename { VISITS_AFTER_A_RENAME } else { 1 } && with_old <= (with_new / 20).max(1)
    }
}

/// The first release to gain the lead, counting visits from the latest backwards.
fn leader<'a>(latest_first: impl Iterator<Item = &'a Step>) -> Option<&'a str> {
    let (mut seen, mut visits) = (HashSet::new(), HashMap::<&str, u32>::new());
    for step in latest_first.filter(|step| !step.release.is_empty()) {
        // Records with no session that come in one second are one page.
        if seen.insert((&step.release, &step.visit, step.visit.is_empty().then(|| step.time.as_second()))) {
            *visits.entry(&step.release).or_default() += 1;
            let others = visits.iter().filter(|(release, _)| **release != step.release).map(|(_, count)| *count);
            if visits[&*step.release] >= others.max().unwrap_or(0) + LEAD {
                return Some(&step.release);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::read::StepKind;

    /// The live release after these visits, each the one-letter name of its release.
    fn live(visits: &str) -> String {
        let at = |index: usize| Timestamp::from_second(index as i64).unwrap();
        let step = |(index, release): (usize, char)| Step {
            time: at(index),
            kind: StepKind::Page,
            release: release.into(),
            visit: index.to_string(),
            path: String::new(),
            tool: String::new(),
            fingerprint: String::new(),
        };
        let releases =
            Vec::from_iter(["a", "b", "c"].into_iter().filter_map(|name| Some((name, at(visits.find(name)?)))));
        Live::new(&releases, visits.char_indices().map(step).collect()).release.unwrap().0
    }

    #[test]
    fn the_newest_release_is_live_until_the_latest_visits_say_otherwise() {
        for (visits, expected) in [
            ("aaaaaab", "b"),
            ("aaabbba", "b"),
            ("aaabbbbbabbaba", "b"),
            ("aaabbbbbbbaaa", "a"),
            ("aaabbbbaaaaaaab", "a"),
            ("aaabbbaaabbb", "b"),
            ("aaabbbaaac", "c"),
        ] {
            assert_eq!(live(visits), expected, "{visits}");
        }
    }
}
