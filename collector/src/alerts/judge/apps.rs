//! The rules about a whole app: it has gone silent, or its spans are turned away.

use std::collections::BTreeMap;

use super::facts::{Refusal, Traffic};
use crate::alerts::verdict::{Finding, Verdict};
use crate::alerts::words::counted;
use crate::rules::{Signal, Threshold, Window};

/// An app must be silent at an hour at which it usually is busy. Until its habits are known, it must just have been busy.
pub(super) fn silence(traffic: &Traffic<'_>, threshold: Threshold) -> Verdict {
    let (facts, quiet) = (traffic.facts, Window::HalfHour);
    let Some(last) = traffic.last(Signal::Calls) else { return Verdict::Unknown };
    if traffic.age(last) < quiet.length() {
        return Verdict::Healthy;
    }
    let least = f64::from(threshold.min_count);
    let usual = facts.review.usual_calls.get(traffic.subject);
    let window = if usual.is_some() { Window::Day } else { Window::SixHours };
    let calls = traffic.amount(Signal::Calls, window);
    let is_expected = calls >= least && usual.is_none_or(|hourly| hourly * 6.0 >= least);
    // No app can be heard while no collector listens, or while its calls wait in a spool.
    if is_expected && facts.listening >= quiet.length() && !facts.is_behind {
        let (window, quiet) = (window.spelt(), quiet.spelt());
        let summary = format!("{calls:.0} calls in {window} (threshold {least}), and none in the last {quiet}");
        return Verdict::Tripped(Finding { began: Some(last), ..Finding::new(calls, summary) });
    }
    Verdict::Unknown
}

/// Refusals are known by app alone, so they belong to the subject that names no environment.
pub(super) fn app_refusals(traffic: &Traffic<'_>, threshold: Threshold) -> Verdict {
    let (facts, app) = (traffic.facts, &traffic.subject.app);
    if !traffic.subject.environment.is_empty() {
        return Verdict::Unknown;
    }
    let tools = facts.recent.iter().filter(|(tool, _)| tool.app == *app);
    let calls =
        tools.filter_map(|(_, tallies)| tallies.get(&(Signal::Calls, Window::TenMinutes))).map(|tally| tally.sent);
    refusals(threshold, facts.refusals.iter().filter(|refusal| refusal.app == *app), calls.sum())
}

/// `calls` are those that were taken in the same ten minutes.
pub(super) fn refusals<'a>(threshold: Threshold, refusals: impl Iterator<Item = &'a Refusal>, calls: f64) -> Verdict {
    let mut by_reason = BTreeMap::<&str, u64>::new();
    refusals.for_each(|refusal| *by_reason.entry(&refusal.reason).or_default() += refusal.requests);
    let requests = by_reason.values().sum::<u64>() as f64;
    let is_notable = requests / (requests + calls) >= threshold.ratio;
    if requests >= threshold.min_count.into() && is_notable {
        let reasons =
            Vec::from_iter(by_reason.iter().map(|(reason, count)| format!("{count} for the {reason}"))).join(", ");
        let summary = format!(
            "{} turned away in 10m: {reasons} (threshold {})",
            counted(requests, "request"),
            threshold.min_count
        );
        return Verdict::Tripped(Finding::new(requests, summary));
    }
    if is_notable { Verdict::Unknown } else { Verdict::Healthy }
}
