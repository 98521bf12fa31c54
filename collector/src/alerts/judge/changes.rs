//! The rules about what a deploy changes: a new error, one that is back, and a worse release. Each is reported once.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::facts::{NewError, Regression, Traffic};
use super::shares::{hidden_successes, sample_weight};
use crate::alerts::incident::{Incident, Trip};
use crate::alerts::verdict::{Ending, Finding, Verdict};
use crate::alerts::words::{counted, one_line};
use crate::releases::{Measure, Measured, Shift, compare, unreached};
use crate::rules::{Rule, Signal, Threshold, Window};
use crate::store::alerting::{CauseQuery, ErrorHistory};
use crate::store::read::{Relapse, ReleaseFigures, ToolFigures};

/// An error or a release can trip a rule for this long, and its rule stays tripped for as long again at most.
pub const NEW_FOR: SignedDuration = SignedDuration::from_hours(24);
/// The chance that an old error is taken for new, because it happened to stay away since its tool was first watched.
const FALSELY_NEW: f64 = 0.002;
/// The same for one that comes with a release on its tool's first day, when there is little to go by.
const FALSELY_NEW_AT_FIRST: f64 = 0.05;
/// An error has stopped once it has stayed away for this many of its usual gaps.
const QUIET_GAPS: f64 = 5.0;
/// It takes this many of a release's latest visits to show that they reach a tool again.
const TELLING_VISITS: f64 = 20.0;
/// However rare a fault was, this many good calls in an hour may show that it is gone.
const MOST_TELLING_CALLS: f64 = 50.0;

/// Whether an error is new to its tool, and not just to a collector that has not been watching for long enough.
///
/// An old error's visits would be spread over all of the watch. The test is how likely they all are to fall in the
/// part since the first of them: by the tool's calls or, once a whole day's traffic has been seen, by time.
pub fn is_new(history: &ErrorHistory, visits: u64, last: Timestamp) -> bool {
    let watched = history.first.duration_since(history.watched_since);
    let chance = |since: f64, before: f64| (since / (since + before)).powf(visits.max(3) as f64 - 1.0);
    let by_calls = chance(history.calls_since, history.calls_before);
    if watched >= NEW_FOR {
        let lasted = last.duration_since(history.first).max(Window::TenMinutes.length());
        by_calls.min(chance(lasted.as_secs_f64(), watched.as_secs_f64())) < FALSELY_NEW
    } else if history.came_with_release {
        by_calls < FALSELY_NEW_AT_FIRST
    } else {
        watched >= Window::Hour.length() && by_calls < FALSELY_NEW
    }
}

/// Whether a rule may speak of `key`: it has never been reported, or the rule is tripped by it now.
fn may_report(key: &String, trip: Option<&Trip>, reported: &BTreeSet<&String>) -> bool {
    !reported.contains(key) || trip.is_some_and(|trip| trip.finding.about.contains(key))
}

/// How many good calls in an hour would show that a fault is gone: as many as now bring three bad ones.
fn telling_calls(traffic: &Traffic<'_>, signal: Signal, trip: Option<&Trip>) -> Option<f64> {
    let [good, bad] = [signal.proof_of_health(), signal].map(|signal| traffic.amount(signal, Window::Hour));
    trip.and_then(|trip| trip.finding.baseline).or(Some((3.0 * good / bad).min(MOST_TELLING_CALLS)))
}

/// The verdict of a rule that has nothing to report any more. That is also so at night, when nobody calls.
fn subsided(traffic: &Traffic<'_>, trip: Option<&Trip>) -> Verdict {
    let Some(Trip { finding, confirmed, .. }) = trip else { return Verdict::Unknown };
    let proof = finding.calls.as_ref().map_or(Signal::Failures, |calls| calls.signal).proof_of_health();
    let has_worked_since = traffic.last(proof) > Some(*confirmed);
    let is_telling = traffic.amount(proof, Window::Hour) >= finding.baseline.unwrap_or_default();
    if has_worked_since && is_telling { Verdict::Healthy } else { Verdict::Unknown }
}

fn is_old_news(traffic: &Traffic<'_>, trip: Option<&Trip>) -> bool {
    trip.is_some_and(|trip| traffic.age(trip.since) >= NEW_FOR)
}

/// An outage has spoken for the error that caused it, and its recovery does too.
fn outage_is_over(traffic: &Traffic<'_>, open: Option<&Incident>) -> bool {
    open.is_some_and(|incident| {
        let mut critical = incident.trips.iter().filter(|trip| trip.rule.is_critical());
        incident.lead.rule.is_critical() && critical.all(|trip| trip.healthy_since.is_some())
    }) && traffic.last(Signal::Successes) > traffic.last(Signal::Failures)
}

/// The verdict of a rule about errors that lets go whether or not they still occur.
fn has_had_its_say(traffic: &Traffic<'_>, open: Option<&Incident>, trip: Option<&Trip>) -> Option<Verdict> {
    if is_old_news(traffic, trip) {
        return Some(Verdict::Over(Ending::NoLongerNew));
    }
    (trip.is_some() && outage_is_over(traffic, open)).then_some(Verdict::Healthy)
}

/// Whether an error has been away for less than `at_least`, or than a few of its usual gaps.
fn still_occurs(traffic: &Traffic<'_>, calls: f64, first: Timestamp, last: Timestamp, at_least: Window) -> bool {
    let gap = last.duration_since(first).div_f64(calls.max(1.0));
    traffic.age(last) < gap.mul_f64(QUIET_GAPS).max(at_least.length())
}

pub(super) fn relapse(
    traffic: &Traffic<'_>,
    threshold: Threshold,
    open: Option<&Incident>,
    reported: &BTreeSet<&String>,
) -> Verdict {
    let trip = open.and_then(|incident| incident.trip(Rule::ErrorRegressed));
    if let Some(verdict) = has_had_its_say(traffic, open, trip) {
        return verdict;
    }
    let key = |error: &Relapse| format!("error {:016x} resolved at {}", error.error_group, error.resolved);
    let all = traffic.facts.review.relapses.get(traffic.subject).map_or(&[][..], Vec::as_slice);
    let is_current = |error: &&Relapse| {
        still_occurs(traffic, error.calls, error.first, error.last, Window::Hour)
            && (traffic.age(error.first) < NEW_FOR || trip.is_some())
            && error.calls >= threshold.min_count.into()
            && may_report(&key(error), trip, reported)
    };
    let errors = Vec::from_iter(all.iter().filter(is_current));
    let Some(latest) = errors.iter().max_by_key(|error| error.first) else {
        let is_listed = trip.is_none_or(|trip| all.iter().any(|error| trip.finding.about.contains(&key(error))));
        let is_settled = !is_listed && traffic.facts.review.is_read;
        return if is_settled { Verdict::Over(Ending::StatusChanged) } else { subsided(traffic, trip) };
    };
    let Relapse { error_group, release, calls, first, .. } = (*latest).clone();
    let place = if release.is_empty() { String::new() } else { format!(" in {release}") };
    let summary = format!("an error that was resolved is back{place}, in {}", counted(calls, "call"));
    Verdict::Tripped(Finding {
        calls: Some(CauseQuery {
            signal: Signal::Calls,
            from: first - Window::FiveMinutes.length(),
            error_group,
            release,
        }),
        about: errors.iter().map(|error| key(error)).collect(),
        ..Finding::new(calls, one_line(&summary))
    })
}

pub(super) fn new_error(
    traffic: &Traffic<'_>,
    threshold: Threshold,
    open: Option<&Incident>,
    reported: &BTreeSet<&String>,
) -> Verdict {
    let trip = open.and_then(|incident| incident.trip(Rule::NewError));
    if let Some(verdict) = has_had_its_say(traffic, open, trip) {
        return verdict;
    }
    let key = |error: &NewError| format!("error {:016x}", error.error_group);
    let is_current = |error: &&NewError| {
        still_occurs(traffic, error.calls, error.first, error.last, Window::TenMinutes)
            && (traffic.age(error.first) < NEW_FOR || trip.is_some())
            && error.calls >= threshold.min_count.into()
            && error.visits >= threshold.min_visits.into()
            && may_report(&key(error), trip, reported)
    };
    let all = traffic.facts.review.new_errors.get(traffic.subject).into_iter().flatten();
    let errors = Vec::from_iter(all.filter(is_current));
    let Some(worst) = errors.iter().max_by_key(|error| error.visits) else { return subsided(traffic, trip) };
    let (calls, visits) = (counted(worst.calls, "call"), counted(worst.visits as f64, "visit"));
    let others = if errors.len() > 1 { format!("; it is one of {} new errors", errors.len()) } else { String::new() };
    let summary = format!("{calls} from {visits} ended in an error that this tool never had before{others}");
    Verdict::Tripped(Finding {
        calls: Some(CauseQuery {
            signal: Signal::Failures,
            from: worst.first,
            error_group: worst.error_group,
            release: String::new(),
        }),
        about: errors.iter().map(|error| key(error)).collect(),
        baseline: telling_calls(traffic, Signal::Failures, trip),
        ..Finding::new(worst.calls, summary)
    })
}

/// What `release`, which came at `since`, does worse than `previous`, by tool: the console's marks that are large enough to act on and still
/// hold in `lately`, its figures of the last hour or so.
pub fn regressions(
    release: &str,
    since: Timestamp,
    previous: &str,
    [old, new, lately]: [&ReleaseFigures; 3],
) -> Vec<(String, Regression)> {
    let mut found = Vec::new();
    for (tool, measures) in compare(old, new) {
        for measure in measures.into_iter().filter(|measure| measure.change == Some(Shift::Worse)) {
            let found_in = |measure, calls, visits| {
                let (release, previous) = (release.to_owned(), previous.to_owned());
                (tool.clone(), Regression { release, since, previous, measure, calls, visits })
            };
            if measure.measure == Measured::Reach {
                let (lately, all) = (lately.get(&tool).cloned().unwrap_or_else(|| unreached(lately)), unreached(new));
                let now = Measured::Reach.of(&lately).filter(|_| lately.of_visits.visits >= TELLING_VISITS);
                let lost = (measure.before - measure.after) * all.of_visits.visits;
                if is_worth_a_message(&measure, now.map_or(measure.after, |now| now.max(measure.after))) {
                    found.push(found_in(measure, lost, lost as u64));
                }
                continue;
            }
            let now = lately.get(&tool).and_then(|figures| measure.measure.of(figures));
            let signal = measure.measure.signals().map_or(Signal::Calls, |(part, _)| part);
            if let Some(count) = new.get(&tool).and_then(|figures| figures.counts.get(&signal))
                && is_worth_a_message(&measure, at_best(&measure, old.get(&tool), &new[&tool]))
                && now.is_some_and(|now| is_worth_a_message(&measure, now))
            {
                found.push(found_in(measure, count.timely, count.spread.visits));
            }
        }
    }
    found
}

/// A rate of calls as low as it could be, had sampling hidden many successes. Any other figure as it is.
fn at_best(measure: &Measure, old: Option<&ToolFigures>, new: &ToolFigures) -> f64 {
    let is_of_calls = measure.measure.signals().is_some_and(|(_, whole)| whole == Signal::Calls);
    let Some(calls) = new.counts.get(&Signal::Calls).filter(|_| is_of_calls) else { return measure.after };
    let both = old.and_then(|old| old.counts.get(&Signal::Calls)).into_iter().chain([calls]);
    let weight = both.map(|count| count.squared / count.amount).fold(1.0, f64::max);
    measure.after * calls.amount / (calls.amount + hidden_successes(weight, calls.amount / weight))
}

/// A figure must have doubled, or the reach halved, and by enough for a user to notice. Abandoned calls never alert.
fn is_worth_a_message(measure: &Measure, figure: f64) -> bool {
    let least_rise = match measure.measure {
        Measured::AbandonedRate => return false,
        Measured::P50Ms | Measured::P95Ms => 500.0,
        Measured::Reach => return figure <= measure.before / 2.0 && figure <= measure.before - 0.05,
        Measured::HandledRate | Measured::EmptyRate => 0.1,
        _ => 0.02,
    };
    figure >= 2.0 * measure.before && figure >= measure.before + least_rise
}

pub(super) fn release_worse(
    traffic: &Traffic<'_>,
    threshold: Threshold,
    trip: Option<&Trip>,
    reported: &BTreeSet<&String>,
) -> Verdict {
    if is_old_news(traffic, trip) {
        return Verdict::Over(Ending::NoLongerNew);
    }
    let sends_successes = sample_weight(traffic, Signal::Calls, Window::Day).is_finite();
    let key = |regression: &Regression| format!("release {}", regression.release);
    let is_current = |regression: &&Regression| {
        (traffic.age(regression.since) < NEW_FOR || trip.is_some())
            && (sends_successes || regression.measure.measure == Measured::FailedRegistrationRate)
            && regression.calls >= threshold.min_count.into()
            && regression.visits >= threshold.min_visits.into()
            && may_report(&key(regression), trip, reported)
    };
    let mut all = traffic.facts.review.regressions.get(traffic.subject).into_iter().flatten();
    let Some(worst) = all.find(is_current) else { return subsided(traffic, trip) };
    let Measure { measure, before, after, .. } = worst.measure;
    let (signal, scale, decimals, unit) = match measure.signals() {
        Some((part, _)) => (part, 100.0, 1, "%"),
        None if measure == Measured::Reach => (Signal::Calls, 100.0, 1, "%"),
        None => (Signal::Timed, 1.0, 0, " ms"),
    };
    let [before, figure] = [before, after].map(|value| value * scale);
    let (name, release, previous) = (measure.name(), &worst.release, &worst.previous);
    let summary =
        format!("{name} went from {before:.decimals$}{unit} in {previous} to {figure:.decimals$}{unit} in {release}");
    let hour_ago = traffic.calls(signal, Window::Hour).from;
    Verdict::Tripped(Finding {
        calls: Some(CauseQuery { signal, from: hour_ago.max(worst.since), error_group: 0, release: release.clone() }),
        about: vec![key(worst)],
        baseline: telling_calls(traffic, signal, trip),
        ..Finding::new(figure, one_line(&summary))
    })
}
