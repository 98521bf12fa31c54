//! The one judge: facts in, incidents out. It reads no clock and no store, so it can run on a simulated month.

mod apps;
mod changes;
mod facts;
mod goals;
mod health;
mod removal;
mod shares;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use strum::IntoEnumIterator;

pub use changes::{NEW_FOR, is_new, regressions};
use facts::Traffic;
pub use facts::{Facts, NewError, Refusal, Regression, Review};
pub use health::{FailingDestination, Health};
pub use removal::removed_tools;

use super::incident::{Incident, Trip};
use super::verdict::{Ending, Verdict};
use crate::config::AlertSettings;
use crate::rules::{Kind, Level, Rule, Scope, Signal, Subject, Threshold, Window};

/// Tool names come from devices. An app with this many open incidents gets more only for tools that are an hour old.
const MOST_OPEN: usize = 2500;

/// Judges every app and tool. `known` holds the open incidents, and those that ended in the last two days.
/// The answer has each incident that was or now is open.
pub fn judge_traffic<'a>(
    settings: &AlertSettings,
    facts: &Facts<'_>,
    known: impl IntoIterator<Item = &'a Incident>,
) -> Vec<Incident> {
    let mut pasts = BTreeMap::<Subject, Vec<&Incident>>::new();
    for incident in known.into_iter().filter(|incident| incident.collector.is_none()) {
        pasts.entry(incident.subject.clone()).or_default().push(incident);
    }
    for subject in facts.subjects() {
        pasts.entry(subject).or_default();
    }
    let (mut incidents, mut counts) = (Vec::new(), BTreeMap::<&str, usize>::new());
    for incident in pasts.values().flatten().filter(|incident| incident.is_open()) {
        *counts.entry(&incident.subject.app).or_default() += 1;
    }
    for (subject, past) in &pasts {
        let traffic = Traffic::of(facts, subject);
        let reported = BTreeSet::from_iter(past.iter().flat_map(|incident| &incident.reported));
        let verdicts = |open: Option<&Incident>| {
            let rules = Rule::iter().filter(|rule| rule.definition().kind.level() == subject.level());
            judge_rules(settings, subject, rules, |rule, threshold| {
                let verdict = judge_rule(rule, threshold, &traffic, open, &reported);
                in_context(verdict, open.and_then(|incident| incident.trip(rule)), &traffic)
            })
        };
        // An upgrade can bring one in beside another.
        let open = Vec::from_iter(past.iter().copied().filter(|incident| incident.is_open()));
        if open.is_empty() {
            let Some(opened) = open_incident(subject, verdicts(None), past, "", facts.now) else { continue };
            let (known_since, count) = (traffic.first_sign(), counts.entry(&subject.app).or_default());
            if *count < MOST_OPEN || (*count < 2 * MOST_OPEN && traffic.age(known_since) >= Window::Hour.length()) {
                *count += 1;
                incidents.push(Incident { known_since, ..opened });
            }
        }
        for mut incident in open.into_iter().cloned() {
            incident.advance(verdicts(Some(&incident)), facts.now, settings);
            incidents.push(incident);
        }
    }
    incidents
}

/// Judges the collector with this `id`. The answer is its incident, if it had or now has an open one.
pub fn judge_collector<'a>(
    settings: &AlertSettings,
    id: &str,
    health: &Health,
    known: impl IntoIterator<Item = &'a Incident>,
    now: Timestamp,
) -> Option<Incident> {
    let subject = Subject::default();
    let rules = Rule::iter().filter(|rule| matches!(rule.definition().kind, Kind::Collector(_) | Kind::Refusals));
    let verdicts = judge_rules(settings, &subject, rules, |rule, threshold| match rule.definition().kind {
        Kind::Collector(fault) => health::judge(fault, threshold, health, now),
        _ => apps::refusals(threshold, health.refusals_of_no_app.iter(), health.stored as f64),
    });
    let past = Vec::from_iter(known.into_iter().filter(|incident| incident.collector.as_deref() == Some(id)));
    let Some(mut incident) = past.iter().copied().find(|incident| incident.is_open()).cloned() else {
        let opened = open_incident(&subject, verdicts, &past, id, now)?;
        return Some(Incident { collector: Some(id.to_owned()), host: health.host.clone(), ..opened });
    };
    incident.advance(verdicts, now, settings);
    Some(incident)
}

/// Each rule's verdict. One that is muted or off is not asked.
fn judge_rules(
    settings: &AlertSettings,
    subject: &Subject,
    rules: impl Iterator<Item = Rule>,
    judge: impl Fn(Rule, Threshold) -> Verdict,
) -> Vec<(Rule, Verdict)> {
    let scope = Scope::from(subject);
    let verdict = |rule: Rule| match settings.threshold(rule, &scope).map(|threshold| judge(rule, threshold)) {
        Some(Verdict::Tripped(mut finding)) => {
            finding.summary = format!("{}: {}", rule.definition().title, finding.summary);
            Verdict::Tripped(finding)
        }
        Some(verdict) => verdict,
        None if settings.mutes(&scope) => Verdict::Over(Ending::Muted),
        None => Verdict::Over(Ending::RuleOff),
    };
    rules.map(|rule| (rule, verdict(rule))).collect()
}

fn judge_rule(
    rule: Rule,
    threshold: Threshold,
    traffic: &Traffic<'_>,
    open: Option<&Incident>,
    reported: &BTreeSet<&String>,
) -> Verdict {
    let trip = open.and_then(|incident| incident.trip(rule));
    match rule.definition().kind {
        Kind::Share { part, whole, window, measure } => {
            shares::share(traffic, [part, whole], window, measure, threshold)
        }
        Kind::Burn { long, short, .. } => shares::burn(traffic, long, short, threshold, trip),
        Kind::Jump { part, measure } => shares::jump(traffic, part, measure, threshold, trip),
        Kind::Streak => shares::streak(traffic, threshold, trip),
        Kind::Relapse => changes::relapse(traffic, threshold, open, reported),
        Kind::NewError => changes::new_error(traffic, threshold, open, reported),
        Kind::ReleaseWorse => changes::release_worse(traffic, threshold, trip, reported),
        Kind::GoalDropped => goals::goal_dropped(traffic, threshold, trip),
        Kind::Silence => apps::silence(traffic, threshold),
        Kind::Refusals => apps::app_refusals(traffic, threshold),
        Kind::Collector(_) => Verdict::Unknown,
    }
}

/// A rule's own verdict, with what holds for all rules alike.
fn in_context(verdict: Verdict, trip: Option<&Trip>, traffic: &Traffic<'_>) -> Verdict {
    if trip.is_none() && !matches!(verdict, Verdict::Tripped(_)) {
        return verdict;
    }
    let facts = traffic.facts;
    // A rule that lets go just as one of the tool's errors is ignored has not found health.
    let is_ignored = || {
        let at = facts.ignored.get(&Subject { environment: String::new(), ..traffic.subject.clone() });
        at.zip(trip).is_some_and(|(at, trip)| {
            let is_stuck = verdict == Verdict::Unknown && traffic.last(Signal::Failures).is_none();
            *at > trip.since && (is_stuck || trip.confirmed.duration_since(*at).abs() < Window::TwoMinutes.length())
        })
    };
    let is_idle = || {
        traffic.last_sign().is_none()
            && trip.is_some_and(|trip| facts.now.duration_since(trip.confirmed) >= Window::Day.length())
    };
    match verdict {
        Verdict::Over(Ending::StatusChanged) | Verdict::Healthy | Verdict::Unknown if is_ignored() => {
            Verdict::Over(Ending::Ignored)
        }
        Verdict::Over(_) => verdict,
        // Failures in the store are real, but calls that are missing from it can pass for recovery or for silence.
        Verdict::Healthy | Verdict::Unknown if facts.is_behind || !facts.review.is_read => Verdict::Unknown,
        _ if traffic.subject.level() == Level::Tool && removal::is_removed(traffic) => Verdict::Over(Ending::Removed),
        Verdict::Unknown if is_idle() => Verdict::Over(Ending::Idle),
        _ => verdict,
    }
}

/// Its id follows from the subject's last incident and the date, so two collectors that open it at once agree.
fn open_incident(
    subject: &Subject,
    verdicts: Vec<(Rule, Verdict)>,
    past: &[&Incident],
    owner: &str,
    now: Timestamp,
) -> Option<Incident> {
    let trips = Vec::from_iter(verdicts.into_iter().filter_map(|(rule, verdict)| match verdict {
        Verdict::Tripped(finding) => Some(Trip::new(rule, finding, now)),
        _ => None,
    }));
    trips.first()?;
    let last = past.iter().max_by_key(|incident| incident.lead.since).map(|incident| &incident.id);
    Incident::open(subject.clone(), trips, &format!("{owner} {last:?} {} {}", past.len(), now.as_second() / 86_400))
}
