//! The JSON API, through the real binary and the real engine.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

#[path = "../support/mod.rs"]
mod support;

mod bounds;
mod budgets;
mod calls;
mod errors;
mod findings;
mod goals;
mod grouping;
mod ignored;
mod live;
mod people;
mod releases;
mod shapes;
mod statuses;
mod tokens;
mod tools;
mod visitors;

use std::time::Duration;

use serde_json::{Value, json};
use support::{Collector, SpanBuilder, export_with, span};

fn minutes(count: u64) -> Duration {
    Duration::from_secs(60 * count)
}

/// Stores spans of the app `shop`, as one release on glasses, and waits until they can be read.
fn store(collector: &Collector, release: &str, spans: impl IntoIterator<Item = SpanBuilder>) {
    store_from(collector, release, "glasses", spans.into_iter().map(|span| span.json()));
}

fn store_from(collector: &Collector, release: &str, device: &str, spans: impl IntoIterator<Item = Value>) {
    let resource = [
        ("service.name", json!("shop")),
        ("service.version", json!(release)),
        ("deployment.environment.name", json!("production")),
        ("toolwatch.device", json!(device)),
    ];
    let reply = collector.send(&export_with(&resource, spans));
    assert_eq!(reply.status, 200, "{}", reply.body);
    collector.settle();
}

fn registration(descriptor: &Value) -> SpanBuilder {
    span("toolwatch.register")
        .attr("gen_ai.tool.name", descriptor["name"].clone())
        .attr("toolwatch.registration", "ok")
        .attr("toolwatch.descriptor", descriptor.to_string())
}

fn late_result(tool: &str, outcome: &str, read_only: bool) -> SpanBuilder {
    span("toolwatch.late_result")
        .attr("gen_ai.tool.name", tool)
        .attr("toolwatch.late.outcome", outcome)
        .attr("toolwatch.read_only", read_only)
}

fn times(count: usize, make: impl Fn() -> SpanBuilder) -> impl Iterator<Item = SpanBuilder> {
    std::iter::repeat_with(make).take(count)
}

/// One field of every item in a list.
fn each(list: &Value, field: &str) -> Value {
    list.as_array().expect("a list").iter().map(|item| item[field].clone()).collect()
}

/// The item of a list whose `field` is `value`.
fn find<'a>(list: &'a Value, field: &str, value: &str) -> &'a Value {
    let found = list.as_array().expect("a list").iter().find(|item| item[field] == value);
    found.unwrap_or_else(|| panic!("no {field} {value} in {list}"))
}
