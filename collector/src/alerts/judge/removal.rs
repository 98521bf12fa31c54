//! Whether a tool that has gone quiet was taken out of its app. Calls that merely stop do not show that.

use std::collections::{BTreeMap, BTreeSet};

use super::facts::Traffic;
use crate::rules::{Signal, Subject, Window};
use crate::store::alerting::Presence;

/// The chance that a release which has a tool is taken to lack it, because none of its visits happened to meet it.
const FALSELY_REMOVED: f64 = 0.002;
/// No more than this share of visits is counted on to meet a tool.
const SUREST_REACH: f64 = 0.9;
/// Without releases it takes this many missed registrations in ten minutes, as one visit makes several.
const MISSED_REGISTRATIONS: f64 = 20.0;

/// The tools that the release in use in their environment lacks, though an earlier one had them.
pub fn removed_tools(presence: &[Presence]) -> BTreeSet<Subject> {
    let (mut releases, mut tools) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for row in presence {
        let rows = if row.subject.tool.is_empty() { &mut releases } else { &mut tools };
        rows.entry(&row.subject).or_default().push(row);
    }
    let is_removed = |tool: &Subject, rows: &[&Presence]| {
        let releases = releases.get(&tool.without_tool())?;
        let (with, without): (Vec<&Presence>, Vec<_>) =
            releases.iter().partition(|release| rows.iter().any(|row| row.release == release.release));
        let visits = |rows: &[&Presence]| rows.iter().map(|row| row.visits).sum::<f64>();
        let reach = visits(rows) / visits(&with);
        let last_with = with.iter().map(|release| release.first).max()?;
        let last_sign = rows.iter().map(|row| row.last).max()?;
        let mut newer = without.iter().filter(|release| release.first > last_with && release.last > last_sign);
        newer
            .any(|release| (1.0 - reach.min(SUREST_REACH)).powf(release.visits) < FALSELY_REMOVED)
            .then(|| tool.clone())
    };
    tools.iter().filter_map(|(tool, rows)| is_removed(tool, rows)).collect()
}

/// Whether the tool is gone from the app, and the last pages that had it have gone quiet.
pub(super) fn is_removed(traffic: &Traffic<'_>) -> bool {
    let quiet_for = |window: Window| traffic.last_sign().is_some_and(|last| traffic.age(last) >= window.length());
    (quiet_for(Window::TwoMinutes) && traffic.facts.review.removed.contains(traffic.subject))
        || (quiet_for(Window::TenMinutes) && missed_registrations(traffic) >= MISSED_REGISTRATIONS)
}

/// The registrations that the tool would have had in the last ten minutes, by its earlier share of the app's.
fn missed_registrations(traffic: &Traffic<'_>) -> f64 {
    let subject = traffic.subject.without_tool();
    let app = Traffic::of(traffic.facts, &subject);
    let share =
        traffic.amount(Signal::Registrations, Window::Earlier) / app.amount(Signal::Registrations, Window::Earlier);
    share * app.amount(Signal::Registrations, Window::TenMinutes)
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    #[test]
    fn the_fewer_visits_meet_a_tool_the_more_must_miss_it() {
        let row = |tool: &str, release: &str, visits: f64, second| {
            let (subject, at) =
                (Subject { tool: tool.into(), ..Subject::default() }, Timestamp::from_second(second).unwrap());
            Presence { subject, release: release.into(), visits, timely_visits: visits, first: at, last: at }
        };
        for (of_1000, new_visits, is_removed) in
            [(1000., 2., false), (1000., 3., true), (100., 30., false), (100., 60., true)]
        {
            let presence = [row("", "1", 1000., 0), row("checkout", "1", of_1000, 0), row("", "2", new_visits, 9)];
            assert_eq!(!removed_tools(&presence).is_empty(), is_removed, "{of_1000} of 1,000, then {new_visits}");
        }
    }
}
