//! What ClickHouse would answer about one tool at any moment of the month. A test holds its tallies against the real ones.

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::Timestamp;
use strum::IntoEnumIterator;
use toolwatch::alerts::judge::{NEW_FOR, NewError, is_new};
use toolwatch::rules::{Signal, Spread, Subject, Tally, Window};
use toolwatch::store::alerting::{ErrorHistory, Streak};
use toolwatch::store::read::{Count, ToolFigures};

use super::world::{APPS, DAY, Ending, Event, HOUR, Tool};

fn signals(ending: Ending) -> &'static [Signal] {
    use Signal::*;
    match ending {
        Ending::Ok => &[Calls, Timed, Successes, Routine],
        Ending::Slow => &[Calls, Timed, Successes, Routine, NearDeadline],
        Ending::Sloppy => &[Calls, Timed, Successes, ValidationFailures],
        Ending::Thrown(_) => &[Calls, Timed, Failures],
        Ending::Missed => &[Calls, Timed, Failures, Misses, NearDeadline],
        Ending::Invalid => &[Calls, Timed, InvalidInput],
        Ending::Stale => &[Calls, Timed, Stale],
        Ending::Handled => &[Calls, Timed, Successes, Handled],
        Ending::Registered => &[Registrations, Registered],
        Ending::Refused => &[Registrations, FailedRegistrations],
    }
}

/// Whether the judge asks how this signal is spread over visits.
pub(super) fn is_bad(signal: Signal) -> bool {
    use Signal::*;
    !matches!(signal, Calls | Timed | Successes | Routine | Registrations | Registered)
}

/// Events in the order of time, with the running sums of their weights and of the squares of those.
#[derive(Default)]
struct Series {
    times: Vec<i64>,
    visits: Vec<u32>,
    sums: Vec<(f64, f64)>,
}

impl Series {
    fn push(&mut self, at: i64, event: &Event) {
        let (sum, squares) = self.sums.last().copied().unwrap_or_default();
        self.sums.push((sum + event.weight, squares + event.weight * event.weight));
        self.times.push(at);
        self.visits.push(event.visit);
    }

    fn within(&self, time: Range<i64>) -> Range<usize> {
        self.times.partition_point(|at| *at < time.start)..self.times.partition_point(|at| *at < time.end)
    }

    fn sums(&self, range: &Range<usize>) -> (f64, f64) {
        let [from, to] =
            [range.start, range.end].map(|end| end.checked_sub(1).map_or((0.0, 0.0), |last| self.sums[last]));
        (to.0 - from.0, to.1 - from.1)
    }

    /// Every call that goes wrong has the weight 1.
    fn spread(&self, range: Range<usize>) -> Spread {
        let mut spread = Streak::new(Timestamp::UNIX_EPOCH, self.visits[range].iter().copied()).spread;
        spread.busiest.truncate(10);
        spread
    }
}

/// Its times are Unix milliseconds.
pub(super) struct Rollup {
    pub(super) subject: Subject,
    sample_rate: f64,
    signals: BTreeMap<Signal, Series>,
    releases: BTreeMap<usize, BTreeMap<Signal, Series>>,
    errors: BTreeMap<u64, (usize, Series)>,
}

pub(super) fn time(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap()
}

impl Rollup {
    pub(super) fn of(tool: &Tool, start: i64) -> Self {
        let subject =
            Subject { app: APPS[tool.app].0.into(), environment: "production".into(), tool: tool.name.clone() };
        let (all, releases, errors) = Default::default();
        let mut rollup = Self { subject, sample_rate: tool.sample_rate, signals: all, releases, errors };
        for event in &tool.events {
            let release = rollup.releases.entry(event.release).or_default();
            for signal in signals(event.ending) {
                rollup.signals.entry(*signal).or_default().push(start + event.at, event);
                if is_bad(*signal) || matches!(signal, Signal::Calls | Signal::Registrations) {
                    release.entry(*signal).or_default().push(start + event.at, event);
                }
            }
            let group = match event.ending {
                Ending::Thrown(group) => group,
                Ending::Missed => 9,
                _ => continue,
            };
            rollup.errors.entry(group).or_insert((event.release, Series::default())).1.push(start + event.at, event);
        }
        rollup
    }

    pub(super) fn last(&self, signal: Signal, now: i64) -> Option<i64> {
        let series = self.signals.get(&signal)?;
        series.times[series.within(0..now)].last().copied()
    }

    pub(super) fn calls(&self, time: Range<i64>) -> f64 {
        let calls = &self.signals[&Signal::Calls];
        calls.sums(&calls.within(time)).0
    }

    /// Whether it has had five bad calls of one kind in ten minutes, or has not worked since it last failed.
    pub(super) fn is_troubled(&self, now: i64) -> bool {
        let mut bad = self.signals.iter().filter(|(signal, _)| is_bad(**signal) && **signal != Signal::Handled);
        self.streak(now).is_some() || bad.any(|(_, series)| series.within(now - HOUR / 6..now).len() >= 5)
    }

    pub(super) fn tallies(&self, short: bool, now: i64) -> BTreeMap<(Signal, Window), Tally> {
        let mut tallies = BTreeMap::new();
        for window in Window::iter().filter(|window| window.is_short() == short) {
            let starts = window.starts(now / 1000);
            for (&signal, series) in &self.signals {
                let range = series.within(starts.start * 1000..now.min(starts.end * 1000));
                let (Some(first), Some(last)) =
                    (series.times[range.clone()].first(), series.times[range.clone()].last())
                else {
                    continue;
                };
                let sent = range.len() as f64;
                let is_read = is_bad(signal)
                    && (short
                        || (signal == Signal::Failures && (window != Window::Day || self.sample_rate < 1.0))
                        || signal == Signal::Handled && window == Window::Earlier);
                let tally = Tally {
                    amount: series.sums(&range).0,
                    sent,
                    sample_rates: sent * if signal >= Signal::Registrations { 1.0 } else { self.sample_rate },
                    spread: if is_read { series.spread(range) } else { Spread::default() },
                    first: time(*first),
                    last: time(*last),
                };
                tallies.insert((signal, window), tally);
            }
        }
        tallies
    }

    pub(super) fn streak(&self, now: i64) -> Option<Streak> {
        let since = self.last(Signal::Successes, now).map_or(0, |last| last + 1).max(now - DAY);
        let failures = self.signals.get(&Signal::Failures)?;
        let range = failures.within(since..now);
        let range = range.start.max(range.end.saturating_sub(32))..range.end;
        Some(Streak::new(time(*failures.times[range.clone()].first()?), failures.visits[range].iter().copied()))
    }

    pub(super) fn new_errors(&self, now: i64) -> Vec<NewError> {
        let calls = &self.signals[&Signal::Calls];
        let young = self.errors.iter().filter(|(_, (_, series))| {
            series.times[0] < now && time(now).duration_since(time(series.times[0])) <= 2 * NEW_FOR
        });
        let new = |(&error_group, (release, series)): (&u64, &(usize, Series))| {
            let (first, range) = (series.times[0], series.within((now / DAY - 1) * DAY..now));
            let history = ErrorHistory {
                subject: Subject::default(),
                error_group,
                first: time(first),
                watched_since: time(calls.times[0]),
                came_with_release: *release > 0,
                calls_before: calls.sums(&calls.within(0..first / HOUR * HOUR)).0,
                calls_since: calls.sums(&calls.within(first / HOUR * HOUR..now)).0,
            };
            let (last, count) = (time(*series.times[range.clone()].last()?), range.len() as f64);
            let error =
                NewError { error_group, calls: count, visits: series.spread(range).visits, first: history.first, last };
            is_new(&history, error.visits, last).then_some(error)
        };
        young.filter_map(new).collect()
    }

    /// A release's figures, but for its durations, which the month does not have.
    pub(super) fn figures(&self, release: usize, time: Range<i64>) -> Option<ToolFigures> {
        let count = |(&signal, series): (&Signal, &Series)| {
            let range = Some(series.within(time.clone())).filter(|range| !range.is_empty())?;
            let (amount, squared) = series.sums(&range);
            let spread = if is_bad(signal) && time.start == 0 { series.spread(range) } else { Spread::default() };
            Some((signal, Count { amount, squared, spread, covered: amount, timely: amount }))
        };
        let counts = BTreeMap::from_iter(self.releases.get(&release)?.iter().filter_map(count));
        (!counts.is_empty()).then(|| ToolFigures { counts, ..ToolFigures::default() })
    }
}
