//! Who does what among the collectors of one database. Each works it out for itself, from the same heartbeats.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::alerts::judge::Refusal;
use crate::store::alerting::{Heartbeat, Pulse};

/// How often a collector writes its heartbeat.
pub(super) const BEAT_EVERY: Duration = Duration::from_secs(10);
/// One that has not for this long is taken for dead.
pub(super) const LEASE: Duration = Duration::from_secs(25);
/// After this long, its own incident ends.
const GONE_AFTER: Duration = Duration::from_secs(3600);

/// What a collector says in its heartbeat.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Report {
    /// The names of its destinations.
    pub(super) destinations: Vec<String>,
    /// For how many seconds it has run.
    pub(super) listening: i64,
    /// Whether calls wait in its spool, so that the store does not show the present.
    pub(super) is_behind: bool,
    /// The last ten minutes' refusals.
    pub(super) refusals: Vec<Refusal>,
    /// Whether it was stopped.
    pub(super) has_left: bool,
}

impl Report {
    pub(super) fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

/// The collectors, as one of them sees them.
#[derive(Debug)]
pub(super) struct Peers {
    /// When this one joined.
    pub(super) member_since: Option<Timestamp>,
    /// Whether it has run for longest.
    pub(super) is_judge: bool,
    /// Those of its destinations that no longer-running one has.
    pub(super) delivers: BTreeSet<String>,
    /// What the other live ones say.
    pub(super) others: Vec<Report>,
    heard_lately: BTreeSet<String>,
}

impl Peers {
    pub(super) fn of(id: &str, own: &Report, pulse: &Pulse) -> Self {
        let is_within = |time: Duration, beat: &Heartbeat| beat.last_beat + time > pulse.now;
        let member_since = pulse.collectors.iter().find(|beat| beat.id == id).map(|beat| beat.member_since);
        let mut peers = Self {
            member_since,
            is_judge: true,
            delivers: own.destinations.iter().cloned().collect(),
            others: Vec::new(),
            heard_lately: BTreeSet::from([id.to_owned()]),
        };
        for beat in pulse.collectors.iter().filter(|beat| beat.id != id && is_within(GONE_AFTER, beat)) {
            peers.heard_lately.insert(beat.id.clone());
            let report: Report = serde_json::from_str(&beat.report).unwrap_or_default();
            if report.has_left || !is_within(LEASE, beat) {
                continue;
            }
            if (beat.member_since, beat.id.as_str()) < (member_since.unwrap_or(pulse.now), id) {
                peers.is_judge = false;
                peers.delivers.retain(|name| !report.destinations.contains(name));
            }
            peers.others.push(report);
        }
        peers
    }

    /// Whether that collector has not been heard for a long time.
    pub(super) fn is_gone(&self, id: &str) -> bool {
        !self.heard_lately.contains(id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_destination_goes_to_the_longest_running_live_collector_that_has_it() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let has = |names: &[&str]| Report {
            destinations: names.iter().map(|&name| name.into()).collect(),
            ..Report::default()
        };
        let part_of_b = |a_heard, a: Report| {
            let beat = |id: &str, since, heard, report: &Report| Heartbeat {
                id: id.into(),
                member_since: at(since),
                last_beat: at(heard),
                report: report.to_json(),
            };
            let b = has(&["slack", "pager"]);
            let collectors = vec![beat("a", 1, a_heard, &a), beat("b", 2, 100, &b), beat("c", 3, 100, &b)];
            let peers = Peers::of("b", &b, &Pulse { now: at(100), traffic: 0, records: 0, statuses: 0, collectors });
            (peers.is_judge, Vec::from_iter(peers.delivers).join(" "))
        };
        assert_eq!(part_of_b(80, has(&["slack"])), (false, "pager".into()));
        assert_eq!(part_of_b(70, has(&["slack"])), (true, "pager slack".into()));
        assert_eq!(part_of_b(100, Report { has_left: true, ..has(&["slack"]) }), (true, "pager slack".into()));
    }
}
