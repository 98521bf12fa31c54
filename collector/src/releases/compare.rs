//! Two releases' figures in, the differences that are beyond chance out.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use strum::{EnumIter, IntoEnumIterator};

use super::significance::{Rate, p_value};
use crate::rules::Signal;
use crate::store::read::{Count, ReleaseFigures, ToolFigures};

/// The chance that a release which changed nothing gets any mark.
const FALSE_MARKS: f64 = 0.01;
/// With enough calls every shift is significant, so a mark also needs this ratio.
const SMALLEST_RATIO: f64 = 1.2;
/// What fewer visits than this ran into marks nothing.
const MIN_VISITS: u32 = 3;
/// A visit's repeats of a bad call are taken as one piece of evidence, up to this many.
const RETRIES: f64 = 3.0;
/// A new tool has no past. It is held against the whole of the last release, and marked only from this rate.
const BROKEN_FROM_THE_START: f64 = 0.25;

/// One figure of a tool in both releases.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Measure {
    /// Which figure.
    pub measure: Measured,
    /// For a tool that is new, the rate of all tools in the other release.
    pub before: f64,
    /// Its value in this release.
    pub after: f64,
    /// How likely such a difference is by chance.
    pub p_value: f64,
    /// Null when the difference is small, within chance, or the doing of one or two visits.
    pub change: Option<Shift>,
}

/// What is measured.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema, EnumIter)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "`signals` and `name` describe each")]
pub enum Measured {
    FailureRate,
    BadInputRate,
    InvalidInputRate,
    StaleRate,
    HandledRate,
    AbandonedRate,
    FailedRegistrationRate,
    EmptyRate,
    Reach,
    P50Ms,
    P95Ms,
}

/// Which way a figure moved.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the names are their own description")]
pub enum Shift {
    Worse,
    Better,
}

impl Measured {
    /// A rate's part and whole. A latency has none, and nor has the reach, which is a share of visits.
    pub fn signals(self) -> Option<(Signal, Signal)> {
        let part = match self {
            Self::FailureRate => Signal::Failures,
            Self::BadInputRate => Signal::ValidationFailures,
            Self::InvalidInputRate => Signal::InvalidInput,
            Self::StaleRate => Signal::Stale,
            Self::HandledRate => Signal::Handled,
            Self::AbandonedRate => Signal::Abandoned,
            Self::EmptyRate => Signal::Empty,
            Self::FailedRegistrationRate => return Some((Signal::FailedRegistrations, Signal::Registrations)),
            Self::Reach | Self::P50Ms | Self::P95Ms => return None,
        };
        Some((part, Signal::Calls))
    }

    /// What a message calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::FailureRate => "failures",
            Self::BadInputRate => "input that breaks the schema",
            Self::InvalidInputRate => "refused input",
            Self::StaleRate => "stale calls",
            Self::HandledRate => "handled results",
            Self::AbandonedRate => "abandoned calls",
            Self::FailedRegistrationRate => "failed registrations",
            Self::EmptyRate => "empty results",
            Self::Reach => "the share of visits that call it",
            Self::P50Ms => "the median duration",
            Self::P95Ms => "the p95 duration",
        }
    }

    /// Its value for one tool, if the tool has the calls or registrations for it.
    pub fn of(self, tool: &ToolFigures) -> Option<f64> {
        match self.signals() {
            Some((part, whole)) => Some(amount(tool, part) / tool.counts.get(&whole)?.amount),
            None if self == Self::Reach => {
                (tool.of_visits.visits > 0.0).then(|| tool.reached.visits / tool.of_visits.visits)
            }
            None => tool.percentiles[usize::from(self == Self::P95Ms)],
        }
    }
}

fn amount(tool: &ToolFigures, signal: Signal) -> f64 {
    tool.counts.get(&signal).map_or(0.0, |count| count.amount)
}

/// The measures of each tool. One that the new release has not shown has only its reach.
pub fn compare(old: &ReleaseFigures, new: &ReleaseFigures) -> BTreeMap<String, Vec<Measure>> {
    let whole_app = pooled(old);
    let measures = |(name, after): (&String, &ToolFigures)| {
        let measure = |measured| match old.get(name) {
            Some(before) => measure(measured, before, after),
            None => measure_new_tool(measured, &whole_app, after),
        };
        (name.clone(), Vec::from_iter(Measured::iter().filter_map(measure)))
    };
    let mut tools: BTreeMap<_, _> = new.iter().map(measures).collect();
    let unreached = unreached(new);
    for (name, before) in old.iter().filter(|(name, _)| !new.contains_key(*name)) {
        tools.insert(name.clone(), Vec::from_iter(reach(before, &unreached)));
    }
    let tests = tools.values().flatten().filter(|measure| measure.before + measure.after > 0.0).count();
    for measure in tools.values_mut().flatten() {
        measure.change = measure.change.filter(|_| measure.p_value < FALSE_MARKS / tests as f64);
    }
    tools
}

/// The figures of a tool that none of a release's visits called.
pub fn unreached(release: &ReleaseFigures) -> ToolFigures {
    ToolFigures {
        of_visits: release.values().next().map(|tool| tool.of_visits).unwrap_or_default(),
        ..ToolFigures::default()
    }
}

/// Which way a share of good things moved, if that is beyond chance. Either it or the rest must have moved enough.
pub(crate) fn shift_of_share(old: Rate, new: Rate) -> Option<Shift> {
    let (before, after) = (old.hits / old.calls, new.hits / new.calls);
    shift(after, before).or_else(|| shift(1.0 - before, 1.0 - after)).filter(|_| p_value(old, new) < FALSE_MARKS)
}

/// All of a release's tools as one.
fn pooled(release: &ReleaseFigures) -> ToolFigures {
    let mut all = ToolFigures::default();
    for (signal, count) in release.values().flat_map(|tool| &tool.counts) {
        let total = all.counts.entry(*signal).or_default();
        total.amount += count.amount;
        total.squared += count.squared;
    }
    all
}

fn measure_new_tool(measured: Measured, whole_app: &ToolFigures, tool: &ToolFigures) -> Option<Measure> {
    // Tools differ by nature in how long they take, and in how often they decline or find nothing.
    measured.signals().filter(|_| !matches!(measured, Measured::HandledRate | Measured::EmptyRate))?;
    let mut found = measure(measured, whole_app, tool)?;
    found.change = found.change.filter(|shift| *shift == Shift::Worse && found.after >= BROKEN_FROM_THE_START);
    Some(found)
}

/// The measure, with the shift that it shows if that proves significant.
fn measure(measured: Measured, old: &ToolFigures, new: &ToolFigures) -> Option<Measure> {
    match measured {
        Measured::Reach => return reach(old, new),
        // The release that brings in a newer SDK would seem to have brought the empty results too.
        Measured::EmptyRate if new.has_language && !old.has_language && amount(old, Signal::Empty) == 0.0 => {
            return None;
        }
        _ => {}
    }
    let Some((part, whole)) = measured.signals() else { return latency(measured, old, new) };
    let (a, b) = (evidence(old, part, whole)?, evidence(new, part, whole)?);
    let (before, after) = (measured.of(old).unwrap_or_default(), measured.of(new)?);
    let without_loops = shift(a.hits / a.calls, b.hits / b.calls);
    let change = shift(before, after).filter(|shift| Some(*shift) == without_loops);
    Some(Measure { measure: measured, before, after, p_value: p_value(a, b), change })
}

fn reach(old: &ToolFigures, new: &ToolFigures) -> Option<Measure> {
    let (before, after) = (Measured::Reach.of(old)?, Measured::Reach.of(new)?);
    let rate = |&ToolFigures { reached, of_visits, .. }: &ToolFigures| Rate {
        hits: reached.visits,
        squared_hits: reached.squared,
        calls: of_visits.visits,
        squared_calls: of_visits.squared,
    };
    let has_enough = [old, new].iter().all(|tool| tool.of_visits.visits >= MIN_VISITS.into());
    let change = shift(after, before).filter(|_| has_enough);
    Some(Measure { measure: Measured::Reach, before, after, p_value: p_value(rate(old), rate(new)), change })
}

fn shift(before: f64, after: f64) -> Option<Shift> {
    if after > before * SMALLEST_RATIO {
        Some(Shift::Worse)
    } else {
        (before > after * SMALLEST_RATIO).then_some(Shift::Better)
    }
}

/// Whether the visits behind most of a count are known.
fn has_visits(count: &Count) -> bool {
    count.covered * 2.0 > count.amount
}

/// A rate as evidence: without visits that loop, and with retries counted for what they add.
fn evidence(tool: &ToolFigures, part: Signal, whole: Signal) -> Option<Rate> {
    let count = |signal| tool.counts.get(&signal).cloned().unwrap_or_default();
    let (hits, mut all) = (count(part), count(whole));
    if whole == Signal::Registrations && hits.amount == 0.0 {
        // Every visit that called the tool had registered it, whether or not that was stored.
        let calls = count(Signal::Calls);
        all.amount = all.amount.max(if has_visits(&calls) { calls.spread.visits as f64 } else { calls.amount });
        all.squared = all.amount;
    }
    let (kept, repeats) = match (has_visits(&hits), hits.spread.visits >= MIN_VISITS.into()) {
        (false, _) => (1.0, 1.0),
        (true, false) => (0.0, 1.0),
        (true, true) => {
            let kept = 1.0 - hits.spread.excess(MIN_VISITS, RETRIES) / hits.covered;
            (kept, (hits.covered * kept / hits.spread.visits as f64).min(RETRIES))
        }
    };
    let squared_hits = (hits.squared * kept).max(hits.amount * kept * repeats);
    let rate = Rate {
        hits: hits.amount * kept,
        squared_hits,
        calls: all.amount - hits.amount * (1.0 - kept),
        squared_calls: all.squared - hits.squared + squared_hits,
    };
    // With nothing left, the figure is still shown, and the one call that stands in proves nothing.
    (all.amount > 0.0).then_some(if rate.calls > 0.0 { rate } else { Rate::evenly_sampled(0.0, 1.0, 1.0) })
}

/// A quantile test: do the releases differ in their share of calls past the pooled percentile?
fn latency(measured: Measured, old: &ToolFigures, new: &ToolFigures) -> Option<Measure> {
    let (before, after) = (measured.of(old)?, measured.of(new)?);
    let level = if measured == Measured::P50Ms { 0.5 } else { 0.95 };
    let (old_calls, new_calls) = (old.counts.get(&Signal::Calls)?, new.counts.get(&Signal::Calls)?);
    let p_value = cut(&old.buckets, &new.buckets, level).map_or(1.0, |edge| {
        let slow = |buckets: &[f64], calls: &Count| {
            Rate::evenly_sampled(buckets.iter().skip(edge).sum(), buckets.iter().sum(), calls.squared / calls.amount)
        };
        p_value(slow(&old.buckets, old_calls), slow(&new.buckets, new_calls))
    });
    let (slower, calls) = if after > before { (new, new_calls) } else { (old, old_calls) };
    let slow_visits = slower.slowest_ms.iter().filter(|ms| **ms + 1.0 >= before.midpoint(after)).count();
    let change = shift(before, after).filter(|_| !has_visits(calls) || slow_visits >= MIN_VISITS as usize);
    Some(Measure { measure: measured, before, after, p_value, change })
}

/// The bucket edge nearest to the pooled percentile, among those with calls on both sides.
fn cut(a: &[f64], b: &[f64], level: f64) -> Option<usize> {
    let below = |edge: usize| a.iter().take(edge).chain(b.iter().take(edge)).sum::<f64>();
    let total = below(a.len());
    let distance = |edge: usize| (below(edge) / total - level).abs();
    (1..a.len())
        .filter(|edge| below(*edge) > 0.0 && below(*edge) < total)
        .min_by(|x, y| distance(*x).total_cmp(&distance(*y)))
}
