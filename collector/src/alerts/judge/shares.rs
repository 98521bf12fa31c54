//! The rules that count a tool's recent calls.

use jiff::SignedDuration;

use super::facts::Traffic;
use crate::alerts::incident::Trip;
use crate::alerts::verdict::{Finding, Verdict};
use crate::alerts::words::counted;
use crate::rules::{Signal, Threshold, Window};
use crate::store::alerting::CauseQuery;

/// A share must stay above this part of its threshold however unlucky the sampling was.
const SAMPLING_MARGIN: f64 = 0.2;
/// And above this share, unless the threshold is lower: healthy tools come close to a fifth of a low one.
const UNHEALTHY: f64 = 0.03;
/// A burn that has tripped is over once its long window is under this part of the threshold.
const BURNT_OUT: f64 = 0.6;
/// Where sampling hides a streak, this many times the usual number of visits must fail, and at least this many.
const SURGE: f64 = 10.0;
/// A streak waits this long, so that a busy tool's outage is announced once, as `tool_down`.
const STREAK_SETTLES: SignedDuration = SignedDuration::from_secs(15);

/// A signal in one window, as the rules see it.
struct Reading {
    /// Its true share, which is the figure to report.
    share: f64,
    /// Its amount, less what visits that loop added.
    count: f64,
    /// The amount that it is a part of, less the same.
    out_of: f64,
    visits: u64,
    /// The most successes that sampling could plausibly have hidden.
    hidden: f64,
}

impl Reading {
    fn of(traffic: &Traffic<'_>, [part, whole]: [Signal; 2], window: Window, threshold: Threshold) -> Self {
        let (tally, all) = (traffic.tally(part, window), traffic.amount(whole, window));
        let fair_part = threshold.min_count.div_ceil(threshold.min_visits);
        let excess = tally.spread.excess(threshold.min_visits, fair_part.into());
        let weight = if whole == Signal::Registrations { 1.0 } else { sample_weight(traffic, part, window) };
        Self {
            share: tally.amount / all,
            count: tally.amount - excess,
            out_of: all - excess,
            visits: tally.spread.visits,
            hidden: hidden_successes(weight, traffic.tally(Signal::Routine, window).sent),
        }
    }

    fn is_enough(&self, threshold: Threshold) -> bool {
        self.count >= threshold.min_count.into() && self.is_widespread(threshold)
    }

    fn is_widespread(&self, threshold: Threshold) -> bool {
        self.visits >= threshold.min_visits.into()
    }

    fn reaches(&self, ratio: f64) -> bool {
        let at_worst = self.count / (self.out_of + self.hidden);
        self.count / self.out_of >= ratio && at_worst >= (ratio * SAMPLING_MARGIN).max(UNHEALTHY.min(ratio))
    }
}

/// How many successes one that is sent stands for: what the bad calls state, or what the good ones' weights show.
/// At a sample rate of 0 it is infinite, and no share can be known.
pub(super) fn sample_weight(traffic: &Traffic<'_>, part: Signal, window: Window) -> f64 {
    let (bad, good) = (traffic.tally(part, window), traffic.tally(Signal::Routine, window));
    let usual = traffic.tally(Signal::Routine, Window::Day);
    let weights = [bad.sent / bad.sample_rates, good.amount / good.sent, usual.amount / usual.sent];
    weights.into_iter().fold(1.0, f64::max)
}

/// Sampling sends every bad call and few good ones, so a healthy tool can by chance show failures alone.
/// This is how far a Poisson count can fall short of its mean, at odds of about one in a million.
pub(super) fn hidden_successes(weight: f64, sent: f64) -> f64 {
    (weight - 1.0) * (12.0 + 5.0 * sent.sqrt())
}

/// The verdict of a rule that does not trip. Health takes a success, and a share below `ratio` or no bad call since.
fn untripped(traffic: &Traffic<'_>, part: Signal, window: Window, reading: &Reading, ratio: f64) -> Verdict {
    let proof = part.proof_of_health();
    let is_healthy = if traffic.amount(proof, window) > 0.0 {
        reading.count / reading.out_of < ratio
    } else {
        reading.count == 0.0 && traffic.last(proof) > traffic.last(part)
    };
    if is_healthy { Verdict::Healthy } else { Verdict::Unknown }
}

fn finding(share: f64, measure: &str, window: Window, threshold: Threshold, calls: CauseQuery) -> Finding {
    let percent = share * 100.0;
    let summary = format!("{percent:.1}% {measure} in {} (threshold {})", window.spelt(), threshold.percent());
    Finding { calls: Some(calls), ..Finding::new(percent, summary) }
}

pub(super) fn share(
    traffic: &Traffic<'_>,
    signals @ [part, _]: [Signal; 2],
    window: Window,
    measure: &str,
    threshold: Threshold,
) -> Verdict {
    let reading = Reading::of(traffic, signals, window, threshold);
    if reading.is_enough(threshold) && reading.reaches(threshold.ratio) {
        return Verdict::Tripped(finding(reading.share, measure, window, threshold, traffic.calls(part, window)));
    }
    untripped(traffic, part, window, &reading, threshold.ratio)
}

/// The long window shows that enough budget is gone, and the short one that it is still going.
pub(super) fn burn(
    traffic: &Traffic<'_>,
    long: Window,
    short: Window,
    threshold: Threshold,
    trip: Option<&Trip>,
) -> Verdict {
    let [spent, now] =
        [long, short].map(|window| Reading::of(traffic, [Signal::Failures, Signal::Calls], window, threshold));
    let peak = trip.and_then(|trip| trip.finding.baseline).unwrap_or(threshold.ratio);
    let is_burning = now.is_widespread(threshold) && now.reaches(threshold.ratio);
    if is_burning && spent.is_enough(threshold) && spent.reaches(threshold.ratio) {
        let calls = traffic.calls(Signal::Failures, short);
        let found = finding(spent.share, "of calls failed", long, threshold, calls);
        return Verdict::Tripped(Finding { baseline: Some(peak.max(spent.share)), ..found });
    }
    // A few good minutes are luck, unless they are far better than the burn was at its peak.
    let is_clean = now.count + 3.0 * now.count.sqrt() + 4.0 < peak * now.out_of;
    if !is_clean && spent.count > BURNT_OUT * threshold.ratio * spent.out_of {
        return Verdict::Unknown;
    }
    untripped(traffic, Signal::Failures, short, &now, threshold.ratio)
}

pub(super) fn jump(
    traffic: &Traffic<'_>,
    part: Signal,
    measure: &str,
    threshold: Threshold,
    trip: Option<&Trip>,
) -> Verdict {
    let window = Window::TenMinutes;
    let [now, earlier] =
        [window, Window::Earlier].map(|window| Reading::of(traffic, [part, Signal::Calls], window, threshold));
    let measured = (earlier.out_of >= threshold.min_count.into()).then(|| earlier.count / earlier.out_of);
    let Some(usual) = trip.and_then(|trip| trip.finding.baseline).or(measured) else {
        return untripped(traffic, part, window, &now, threshold.ratio);
    };
    if now.is_enough(threshold) && now.reaches(usual + threshold.ratio) {
        let found = finding(now.share - usual, measure, window, threshold, traffic.calls(part, window));
        return Verdict::Tripped(Finding { baseline: Some(usual), ..found });
    }
    untripped(traffic, part, window, &now, usual + threshold.ratio)
}

/// Sampling can hide every success, but no failure. So a sampled tool is also held against its own usual failures.
fn surge(traffic: &Traffic<'_>, threshold: Threshold, trip: Option<&Trip>) -> Option<Verdict> {
    let (window, watched) = (Window::HalfHour, traffic.age(traffic.first_sign()));
    let weight = sample_weight(traffic, Signal::Failures, Window::Day);
    if weight <= 1.0 || watched < Window::SixHours.length() {
        return None;
    }
    let now = Reading::of(traffic, [Signal::Failures, Signal::Calls], window, threshold);
    let earlier = traffic.tally(Signal::Failures, Window::Day).spread.visits.saturating_sub(now.visits);
    let measured = earlier as f64 * window.length().div_duration_f64(watched);
    let (visits, usual) = (now.visits as f64, trip.and_then(|trip| trip.finding.baseline).unwrap_or(measured));
    // More traffic brings more failures too, but then the successes that are sent keep the share low.
    if now.is_enough(threshold) && visits >= SURGE * usual.max(1.0) && now.count / now.out_of >= SAMPLING_MARGIN {
        let summary = format!("{visits} visits had a failure in {}, where {usual:.1} is usual", window.spelt());
        let calls = Some(traffic.calls(Signal::Failures, window));
        return Some(Verdict::Tripped(Finding { calls, baseline: Some(usual), ..Finding::new(visits, summary) }));
    }
    // With no success to wait for, visits that come and do not fail are all the evidence that there can be.
    let has_eased = visits < SURGE * usual.max(1.0) / 2.0 && traffic.amount(Signal::Registrations, window) > visits;
    (weight.is_infinite() && has_eased).then_some(Verdict::Healthy)
}

pub(super) fn streak(traffic: &Traffic<'_>, threshold: Threshold, trip: Option<&Trip>) -> Verdict {
    if let Some(verdict) = surge(traffic, threshold, trip) {
        return verdict;
    }
    let last_success = traffic.last(Signal::Successes);
    // The streak was read a little earlier than the last success may have come.
    let streak = traffic.facts.review.streaks.get(traffic.subject).filter(|streak| Some(streak.first) > last_success);
    let Some(streak) = streak else {
        return if last_success.is_some() { Verdict::Healthy } else { Verdict::Unknown };
    };
    let failures: f64 = streak.spread.busiest.iter().sum();
    let fair_part = threshold.min_count.div_ceil(threshold.min_visits);
    let count = failures - streak.spread.excess(threshold.min_visits, fair_part.into());
    let hidden = hidden_successes(sample_weight(traffic, Signal::Failures, Window::Day), 0.0);
    let reading = Reading { share: 1.0, count, out_of: count, visits: streak.spread.visits, hidden };
    if reading.is_enough(threshold) && reading.reaches(1.0) && traffic.age(streak.first) >= STREAK_SETTLES {
        let visits = counted(reading.visits as f64, "visit");
        let summary = format!(
            "its last {}, from {visits}, all failed (threshold {})",
            counted(failures, "call"),
            threshold.min_count
        );
        let calls = CauseQuery { from: streak.first, ..traffic.calls(Signal::Failures, Window::Day) };
        return Verdict::Tripped(Finding { calls: Some(calls), ..Finding::new(failures, summary) });
    }
    Verdict::Unknown
}
