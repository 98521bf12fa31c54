//! Counts in, breached rules out. export/promql.rs says the same in PromQL, and a test holds the two together.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::catalogue::{Fault, Kind, Level, Rule, Signal, Threshold, Window};
use super::scope::Scope;
use super::settings::Settings;
use crate::store::alerting::Slice;

/// What an incident is about: a tool, an app's environment (no tool), or the collector (no names).
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Subject {
    pub(super) app: String,
    pub(super) environment: String,
    pub(super) tool: String,
}

/// The rules that each subject trips, with the sentence that says by how much.
pub(super) type Breaches = BTreeMap<Subject, BTreeMap<Rule, String>>;

/// Judges those of `rules` that read traffic.
pub(super) fn traffic(settings: &Settings, rules: &[Rule], slices: &[Slice], breaches: &mut Breaches) {
    let mut subjects = BTreeMap::<_, Vec<&Slice>>::new();
    for slice in slices {
        for tool in [Some(slice.tool.clone()), None] {
            let scope = Scope { app: Some(slice.app.clone()), environment: Some(slice.environment.clone()), tool };
            subjects.entry(scope).or_default().push(slice);
        }
    }
    for (scope, slices) in subjects {
        let level = if scope.tool.is_some() { Level::Tool } else { Level::App };
        let count = |signal, window| slices.iter().filter(|s| s.window <= window).map(|s| read(s, signal)).sum();
        for &rule in rules {
            let kind = rule.definition().kind;
            if kind.level() == level
                && let Some(threshold) = settings.threshold(rule, &scope)
                && let Some(value) = breach(kind, threshold, count)
            {
                let [app, environment, tool] = scope.names().map(|name| name.unwrap_or_default().to_owned());
                let tripped = breaches.entry(Subject { app, environment, tool }).or_default();
                tripped.insert(rule, rule.summary(threshold).with(value));
            }
        }
    }
}

/// Judges those of `rules` that watch the collector, given a measure of each fault.
pub(super) fn collector(settings: &Settings, rules: &[Rule], measure: impl Fn(Fault) -> f64, breaches: &mut Breaches) {
    for &rule in rules {
        if let Kind::Collector(fault) = rule.definition().kind
            && let Some(threshold) = settings.threshold(rule, &Scope::default())
            && measure(fault) >= f64::from(threshold.min_count)
        {
            breaches.entry(Subject::default()).or_default().insert(rule, rule.summary(threshold).with(measure(fault)));
        }
    }
}

/// The figure to report, if the condition holds.
fn breach(kind: Kind, threshold: Threshold, count: impl Fn(Signal, Window) -> f64) -> Option<f64> {
    use Signal::{Calls, Failures};
    let enough = |count: f64| count >= f64::from(threshold.min_count);
    let percent_over = |share: f64| (share >= threshold.ratio).then_some(share * 100.0);
    let share_over = |part, whole, window| percent_over(count(part, window) / count(whole, window));
    match kind {
        Kind::Share { part, whole, window } => share_over(part, whole, window).filter(|_| enough(count(part, window))),
        Kind::Burn { long, short, .. } => share_over(Failures, Calls, short)
            .and(share_over(Failures, Calls, long))
            .filter(|_| enough(count(Failures, long))),
        Kind::Jump { part, window, baseline } => {
            let before = |signal| count(signal, baseline) - count(signal, window);
            let rise = count(part, window) / count(Calls, window) - before(part) / before(Calls);
            percent_over(rise).filter(|_| enough(count(part, window)) && enough(before(Calls)))
        }
        Kind::Silence { window, baseline } => {
            Some(count(Calls, baseline)).filter(|&calls| enough(calls) && count(Calls, window) == 0.0)
        }
        Kind::Collector(_) => None,
    }
}

fn read(slice: &Slice, signal: Signal) -> f64 {
    match signal {
        Signal::Calls => slice.calls,
        Signal::Failures => slice.failures,
        Signal::Misses => slice.misses,
        Signal::Timed => slice.timed,
        Signal::NearDeadline => slice.near_deadline,
        Signal::ValidationFailures => slice.validation_failures,
        Signal::InvalidInput => slice.invalid_input,
        Signal::Stale => slice.stale,
        Signal::Handled => slice.handled,
        Signal::Registrations => slice.registrations,
        Signal::FailedRegistrations => slice.failed_registrations,
    }
}
