//! The rule about goals: fewer visits get their job done.

use super::changes::NEW_FOR;
use super::facts::Traffic;
use crate::alerts::incident::Trip;
use crate::alerts::verdict::{Ending, Finding, Verdict};
use crate::alerts::words::{counted, one_line};
use crate::goals::{Fall, Progress};
use crate::model::Outcome;
use crate::rules::{Threshold, Window};

pub(super) fn goal_dropped(traffic: &Traffic<'_>, threshold: Threshold, trip: Option<&Trip>) -> Verdict {
    let review = traffic.facts.review;
    let is_set =
        |about: &String| review.goal_names.iter().any(|(app, name)| *app == traffic.subject.app && key(name) == *about);
    if review.is_read && trip.is_some_and(|trip| !trip.finding.about.iter().any(is_set)) {
        return Verdict::Over(Ending::RuleOff);
    }
    // The call that completes a try may be among those that wait in a spool.
    let Some(goals) = review.goals.get(traffic.subject).filter(|_| !traffic.facts.is_behind) else {
        return Verdict::Unknown;
    };
    let mut falls = Vec::from_iter(goals.iter().filter_map(|it| Some((&it.goal, it.fall.as_ref()?))));
    falls.sort_by(|(_, a), (_, b)| (a.after / a.before).total_cmp(&(b.after / b.before)));
    if let Some((_, worst)) = falls.first() {
        let summary = Vec::from_iter(falls.iter().map(|(goal, fall)| describe(goal, fall))).join(". ");
        return Verdict::Tripped(Finding {
            began: Some(worst.since),
            baseline: Some(worst.before),
            about: falls.iter().map(|(goal, _)| key(goal)).collect(),
            ..Finding::new(100.0 * worst.after, one_line(&summary))
        });
    }
    let Some(trip) = trip else { return Verdict::Healthy };
    // A long fall becomes the usual rate, and so stops being found. That is no recovery.
    let least = trip.finding.baseline.unwrap_or_default() * (1.0 - threshold.ratio / 2.0);
    let is_an_hour_old = traffic.age(trip.since) >= Window::Hour.length();
    let is_well = |it: &Progress| {
        [it.risen_to, it.rate.filter(|_| is_an_hour_old)].into_iter().flatten().any(|rate| rate >= least)
    };
    if goals.iter().filter(|it| trip.finding.about.contains(&key(&it.goal))).all(is_well) {
        Verdict::Healthy
    } else if traffic.age(trip.since) >= NEW_FOR {
        Verdict::Over(Ending::NoLongerNew)
    } else {
        Verdict::Unknown
    }
}

fn key(goal: &str) -> String {
    format!("goal {goal}")
}

fn describe(goal: &str, Fall { before, after, visits, release, stop: (tool, outcome, empty), .. }: &Fall) -> String {
    let how = match outcome {
        Outcome::Ok if *empty => " (empty result)".to_owned(),
        Outcome::Ok => String::new(),
        _ => format!(" ({outcome})"),
    };
    let release = if release.is_empty() { String::new() } else { format!(" of release {release}") };
    let (before, after, visits) = (100.0 * before, 100.0 * after, counted(*visits as f64, "visit"));
    format!(
        "{goal} fell from {before:.0}% to {after:.0}% in the last {visits}; visits{release} now stop at {tool}{how}"
    )
}
