//! Traffic that reaches every table, and a check that every table agrees with the calls.

use std::process::{Command, Output};

use serde_json::Value;

use crate::support::{Collector, Database, SpanBuilder, call, eventually, export, span};

/// How many calls a [`visit`] has.
pub(crate) const CALLS: usize = 10;

/// A page, a tool with a descriptor of its own, eight calls that end well and two that throw.
pub(crate) fn visit() -> Vec<Value> {
    let session = format!("{:016x}", fastrand::u64(..));
    let register = span("toolwatch.register")
        .attr("gen_ai.tool.name", "search")
        .attr("toolwatch.descriptor.fingerprint", &*session)
        .attr("toolwatch.descriptor", r#"{"name":"search"}"#);
    let thrown = || call("buy").outcome("thrown").attr("error.type", "TypeError").attr("exception.message", "no cart");
    let calls = (0..CALLS).map(|index| if index < 8 { call("search") } else { thrown() });
    let of_session = |span: SpanBuilder| span.attr("session.id", &*session).attr("url.path", "/").json();
    [span("toolwatch.page"), register].into_iter().chain(calls).map(of_session).collect()
}

/// An export of this many visits to the app `shop`.
pub(crate) fn visits(count: usize) -> Value {
    export("shop", (0..count).flat_map(|_| visit()))
}

impl Database {
    /// Each call is stored once, there are this many, and each rollup has what the rows say.
    #[track_caller]
    pub(crate) fn assert_balanced(&self, calls: usize) {
        // This rollup lacks what was stored before its migration.
        let new = "tool GLOBAL NOT IN (SELECT tool FROM calls WHERE writer = 0)";
        let pairs = [
            (
                &*format!("SELECT sum(amount) FROM signals WHERE step = 86400 AND {new}"),
                &*format!(
                    "SELECT sum(weight) + (SELECT count() FROM spans WHERE record = 'register' AND {new}) FROM calls WHERE {new}"
                ),
            ),
            ("SELECT count() FROM calls", &*format!("SELECT {calls}")),
            ("SELECT count() FROM calls", "SELECT uniqExact(app, trace_id, span_id) FROM calls"),
            ("SELECT count() FROM spans", "SELECT uniqExact(app, trace_id, span_id) FROM spans"),
            ("SELECT sum(calls) FROM calls_hourly", "SELECT sum(weight) FROM calls"),
            ("SELECT sum(calls) FROM calls_daily", "SELECT sum(weight) FROM calls"),
            ("SELECT sum(calls) FROM problems_hourly", "SELECT sum(weight) FROM calls WHERE outcome != 'ok'"),
            ("SELECT sum(events) FROM tool_events_hourly", "SELECT count() FROM spans WHERE record = 'register'"),
            (
                "SELECT uniqExact(fingerprint) FROM descriptors",
                // Past an app's cap on versions, a registration is stored with none.
                "SELECT uniqExact(nullIf(other_attributes['toolwatch.descriptor.fingerprint'], '')) FROM spans WHERE record = 'register'",
            ),
            (
                "SELECT uniqCombinedMerge(15)(sessions) FROM visits WHERE stage = 3",
                "SELECT uniqCombined(15)(session) FROM calls WHERE session != '' AND device != 'server'",
            ),
            (
                "SELECT uniqCombinedMerge(15)(sessions) FROM visits WHERE stage = 2",
                "SELECT uniqCombined(15)(session) FROM spans WHERE record = 'register'",
            ),
        ];
        let figures = self
            .sql(&format!("SELECT {}", pairs.map(|(a, b)| format!("toFloat64(({a})), toFloat64(({b}))")).join(", ")));
        let figures: Vec<&str> = figures.split('\t').collect();
        for (pair, figures) in pairs.iter().zip(figures.chunks(2)) {
            assert_eq!(figures[0], figures[1], "{pair:?}");
        }
    }
}

/// What a command that must succeed prints.
#[track_caller]
pub(crate) fn printed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// The cause that a command which must fail gives.
#[track_caller]
pub(crate) fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success(), "{command:?} did not fail");
    String::from_utf8(output.stderr).unwrap()
}

/// Waits until the collector has failed to store a batch this often.
pub(crate) fn failed_tries(collector: &Collector, tries: u32) {
    let has_failed = || collector.metric("toolwatch_insert_failures_total", &[]) >= tries.into();
    eventually("failed tries", || has_failed().then_some(()));
}
