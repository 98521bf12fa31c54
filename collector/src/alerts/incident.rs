//! An incident: all that is wrong with one subject, from the first rule that trips until the last lets go.
//!
//! - A tripped rule lets go only after `resolve_after` of health, or for a stated reason.
//! - An incident is news when it opens, when it first turns critical, and when it relapses after `escalate_after`.
//! - While it is a warning, so is another fault that begins after its last news, and a resolved error that comes back.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::verdict::{Ending, Finding, Verdict};
use crate::config::AlertSettings;
use crate::rules::{Rule, Severity, Subject};

/// An incident, as it is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Incident {
    /// The same on every collector, even if two open it at once.
    pub id: String,
    /// What it is about.
    #[serde(flatten)]
    pub subject: Subject,
    /// The id of the collector, if it is about one. Only that collector judges it.
    pub collector: Option<String>,
    /// That collector's host.
    pub host: String,
    /// When it began.
    pub since: Timestamp,
    /// When and why it ended.
    pub ended: Option<End>,
    /// The rules that it trips, most serious first; once it has ended, those that it tripped last.
    pub trips: Vec<Trip>,
    /// The most serious rule of its last news, as it was then. Titles and links come from it.
    pub lead: Trip,
    /// What the lead's calls have in common, once that has been looked up.
    pub cause: Option<Cause>,
    /// How often it was news after it opened.
    pub escalations: u32,
    /// When it opened, or last was news.
    pub announced: Timestamp,
    /// When it last stopped being critical.
    pub eased: Option<Timestamp>,
    /// The errors and releases that it has reported.
    pub reported: BTreeSet<String>,
    /// The earliest sign of its tool within a day before. Older tools are named first, so junk cannot crowd them out.
    pub known_since: Timestamp,
}

/// The end of an incident.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names are their own description")]
pub struct End {
    pub at: Timestamp,
    pub reason: Ending,
}

/// A rule that has tripped and not let go.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trip {
    /// The rule.
    pub rule: Rule,
    /// When it tripped.
    pub since: Timestamp,
    /// Its summary at that time.
    pub opening: String,
    /// When its condition last held.
    pub confirmed: Timestamp,
    /// How it held then.
    pub finding: Finding,
    /// Since when there has been evidence of health.
    pub healthy_since: Option<Timestamp>,
}

/// The commonest release and error type behind a rule. The error's message is not kept, as erasure would miss it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields are those of `LeadingCause`")]
pub struct Cause {
    pub release: String,
    pub error_type: String,
    pub visits: u64,
    pub first_call: Option<Timestamp>,
}

impl Trip {
    /// A rule that trips at `now`.
    pub fn new(rule: Rule, finding: Finding, now: Timestamp) -> Self {
        Self { rule, since: now, opening: finding.summary.clone(), confirmed: now, finding, healthy_since: None }
    }
}

impl Incident {
    /// An incident of these rules, most serious first, if there are any. `salt` sets it apart from the subject's others.
    pub fn open(subject: Subject, trips: Vec<Trip>, salt: &str) -> Option<Self> {
        let lead = trips.first()?.clone();
        Some(Self {
            id: format!("{:016x}", xxh3_64(format!("{subject:?} {salt}").as_bytes())),
            subject,
            collector: None,
            host: String::new(),
            since: trips.iter().map(|trip| trip.finding.began.unwrap_or(trip.since)).min()?,
            ended: None,
            reported: trips.iter().flat_map(|trip| trip.finding.about.clone()).collect(),
            known_since: lead.since,
            announced: lead.since,
            trips,
            lead,
            cause: None,
            escalations: 0,
            eased: None,
        })
    }

    /// Whether it has not ended.
    pub fn is_open(&self) -> bool {
        self.ended.is_none()
    }

    /// The severity of its most serious rule.
    pub fn severity(&self) -> Severity {
        self.trips.iter().map(|trip| trip.rule.definition().severity).max().unwrap_or_default()
    }

    /// The severity that it had at its worst.
    pub fn worst_severity(&self) -> Severity {
        self.lead.rule.definition().severity.max(self.severity())
    }

    /// The rule that a message about it leads with. Once it has ended, that is the worst that it tripped.
    pub fn headline(&self) -> Rule {
        let has_passed = self.is_open() && self.trip(self.lead.rule).is_none();
        self.trips.first().filter(|_| has_passed).unwrap_or(&self.lead).rule
    }

    /// The severity of such a message.
    pub fn news_severity(&self) -> Severity {
        self.headline().definition().severity.max(self.severity())
    }

    /// When it ended, or since when all its rules have found health.
    pub fn troubled_until(&self) -> Option<Timestamp> {
        let healthy = self.trips.iter().map(|trip| trip.healthy_since).collect::<Option<Vec<_>>>();
        self.ended.map(|end| end.at).or_else(|| healthy?.into_iter().max())
    }

    /// That rule, if it is tripped.
    pub fn trip(&self, rule: Rule) -> Option<&Trip> {
        self.trips.iter().find(|trip| trip.rule == rule)
    }

    /// Applies one pass's verdicts.
    pub fn advance(&mut self, verdicts: Vec<(Rule, Verdict)>, now: Timestamp, settings: &AlertSettings) {
        let mut trips = Vec::new();
        let mut ends = Vec::new();
        for (rule, verdict) in verdicts {
            let trip = match (self.trip(rule).cloned(), verdict) {
                (None, Verdict::Tripped(finding)) => Trip::new(rule, finding, now),
                (None, _) => continue,
                (Some(trip), Verdict::Tripped(finding)) => {
                    Trip { confirmed: now, finding, healthy_since: None, ..trip }
                }
                (Some(trip), Verdict::Healthy) => Trip { healthy_since: trip.healthy_since.or(Some(now)), ..trip },
                (Some(trip), Verdict::Unknown) => Trip { healthy_since: None, ..trip },
                (Some(_), Verdict::Over(reason)) => {
                    ends.push(End { at: now, reason });
                    continue;
                }
            };
            match trip.healthy_since.filter(|since| has_passed(*since, settings.resolve_after, now)) {
                Some(at) => ends.push(End { at, reason: Ending::Recovered }),
                None => trips.push(trip),
            }
        }
        if trips.is_empty() {
            // It has recovered only if every rule did.
            self.ended = ends.into_iter().max_by_key(|end| (end.reason != Ending::Recovered, end.at));
            return;
        }
        let before = self.severity();
        let other_fault = trips.iter().find(|trip| self.is_other_fault(trip, settings)).cloned();
        self.reported.extend(trips.iter().flat_map(|trip| trip.finding.about.clone()));
        self.trips = trips;
        let is_news = self.severity() > before && self.escalation_is_news(now, settings);
        if self.severity() < before {
            self.eased = Some(now);
        }
        // During an outage, whoever could act on another fault has already been paged.
        let other_fault = other_fault.filter(|_| self.severity() == Severity::Warning);
        if is_news || other_fault.is_some() {
            (self.escalations, self.announced) = (self.escalations + 1, now);
            (self.lead, self.cause) = (other_fault.unwrap_or_else(|| self.trips[0].clone()), None);
        } else if self.trips[0].rule < self.lead.rule && self.trips[0].since == now {
            (self.lead, self.cause) = (self.trips[0].clone(), None);
        }
    }

    /// Whether `trip` tells of more than one further symptom of what has been announced.
    fn is_other_fault(&self, trip: &Trip, settings: &AlertSettings) -> bool {
        let Finding { about, began, calls, .. } = &trip.finding;
        let is_unreported = about.iter().any(|key| !self.reported.contains(key));
        if trip.rule == Rule::ErrorRegressed {
            return is_unreported;
        }
        let signal = calls.as_ref().map(|calls| calls.signal);
        let counts_the_same = |known: &Trip| known.finding.calls.as_ref().is_some_and(|it| Some(it.signal) == signal);
        let is_worse = self.trips.iter().all(|known| trip.rule < known.rule && !counts_the_same(known));
        let began = began.or(calls.as_ref().map(|calls| calls.from)).unwrap_or(trip.since);
        (is_unreported || is_worse) && began > self.announced && settings.escalate_after.is_some()
    }

    fn escalation_is_news(&self, now: Timestamp, settings: &AlertSettings) -> bool {
        settings.escalate_after.is_some_and(|after| self.eased.is_none_or(|eased| has_passed(eased, after, now)))
    }

    /// Whether it differs from `other` in more than its latest figures.
    pub fn differs_from(&self, other: &Self) -> bool {
        let rules = |it: &Self| Vec::from_iter(it.trips.iter().map(|trip| (trip.rule, trip.healthy_since)));
        (self.ended, &self.cause, &self.reported) != (other.ended, &other.cause, &other.reported)
            || rules(self) != rules(other)
    }
}

fn has_passed(since: Timestamp, time: Duration, now: Timestamp) -> bool {
    Duration::try_from(now.duration_since(since)).unwrap_or_default() >= time
}

#[cfg(test)]
mod tests {
    use super::*;
    use Rule::{FastBurn, StaleCalls, ToolDown};

    /// Runs passes of (second, tripped rules), in which the other rules get `otherwise`, and lists what was news.
    fn news(config: &str, otherwise: &Verdict, passes: &[(i64, &[Rule])]) -> Vec<String> {
        let settings = toml::from_str(config).unwrap();
        let first = Trip::new(StaleCalls, Finding::default(), Timestamp::UNIX_EPOCH);
        let mut incident = Incident::open(Subject::default(), vec![first], "").unwrap();
        let mut news = Vec::new();
        for &(second, tripped) in passes {
            let verdict =
                |rule| if tripped.contains(&rule) { Verdict::Tripped(Finding::default()) } else { otherwise.clone() };
            let (verdicts, before) =
                ([ToolDown, FastBurn, StaleCalls].map(|rule| (rule, verdict(rule))), incident.escalations);
            incident.advance(verdicts.into(), Timestamp::from_second(second).unwrap(), &settings);
            news.extend((incident.escalations > before).then(|| format!("{second} {:?}", incident.lead.rule)));
            news.extend(incident.ended.map(|end| format!("{second} {:?} at {}", end.reason, end.at.as_second())));
        }
        news
    }

    #[test]
    fn an_outage_just_after_a_warning_is_news_at_once_and_a_flap_is_not() {
        let passes: &[(i64, &[Rule])] =
            &[(5, &[ToolDown]), (10, &[FastBurn]), (200, &[]), (230, &[FastBurn]), (300, &[]), (359, &[]), (360, &[])];
        assert_eq!(news("", &Verdict::Healthy, passes), ["5 ToolDown", "360 Recovered at 300"]);
        assert_eq!(news("escalate_after = 'never'", &Verdict::Healthy, passes), ["360 Recovered at 300"]);
    }

    #[test]
    fn a_relapse_is_news_only_after_escalate_after() {
        let (down, stale): (&[Rule], &[Rule]) = (&[ToolDown, StaleCalls], &[StaleCalls]);
        let passes = [(5, down), (100, stale), (699, down), (800, stale), (1400, down)];
        assert_eq!(news("resolve_after = '0s'", &Verdict::Healthy, &passes), ["5 ToolDown", "1400 ToolDown"]);
    }

    #[test]
    fn health_must_last_for_resolve_after_with_no_doubt_in_between() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let first = Trip::new(ToolDown, Finding::default(), at(0));
        let mut incident = Incident::open(Subject::default(), vec![first], "").unwrap();
        let (well, unsure) = (&Verdict::Healthy, &Verdict::Unknown);
        for (second, verdict) in [(130, well), (150, unsure), (190, unsure), (200, well), (259, well), (260, well)] {
            assert!(incident.is_open(), "{second}");
            incident.advance(vec![(ToolDown, verdict.clone())], at(second), &AlertSettings::default());
        }
        assert_eq!(incident.ended, Some(End { at: at(200), reason: Ending::Recovered }));
    }

    #[test]
    fn during_a_warning_another_fault_is_news_and_another_symptom_is_not() {
        use Rule::{IngestRefused, NewError, SlowBurn, StoreUnreachable, ToolFailing, ValidationFailures as Sloppy};

        use crate::rules::Signal::{Failures, ValidationFailures};
        use crate::store::alerting::CauseQuery;
        let at = |second| Timestamp::from_second(second).unwrap();
        let finding = |rule, from| {
            let signal = if rule == Sloppy { ValidationFailures } else { Failures };
            let calls = CauseQuery { signal, from: at(from), error_group: 0, release: String::new() };
            let about = Vec::from_iter((rule == NewError).then(|| "error 1".to_owned()));
            Finding { calls: (rule < Rule::CollectorDown).then_some(calls), about, ..Finding::default() }
        };
        for (open, joining, began, is_news) in [
            (Sloppy, ToolFailing, 200, true),
            (SlowBurn, NewError, 200, true),
            (IngestRefused, StoreUnreachable, 200, true),
            (Sloppy, ToolFailing, 50, false),
            (SlowBurn, NewError, 50, false),
            (NewError, SlowBurn, 200, false),
            (SlowBurn, Sloppy, 200, false),
        ] {
            let first = Trip::new(open, finding(open, 0), at(100));
            let mut incident = Incident::open(Subject::default(), vec![first], "").unwrap();
            for second in [300, 305] {
                let mut verdicts = vec![(open, Verdict::Unknown), (joining, Verdict::Tripped(finding(joining, began)))];
                verdicts.sort_by_key(|(rule, _)| *rule);
                incident.advance(verdicts, at(second), &AlertSettings::default());
            }
            assert_eq!(incident.escalations, u32::from(is_news), "{joining:?} joins {open:?}");
        }
    }

    #[test]
    fn nothing_ends_without_evidence_or_a_reason() {
        assert_eq!(news("", &Verdict::Unknown, &[(100, &[]), (100_000, &[])]), [""; 0]);
        assert_eq!(news("", &Verdict::Over(Ending::Muted), &[(100, &[])]), ["100 Muted at 100"]);
    }
}
