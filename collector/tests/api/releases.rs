use serde_json::{Value, json};

use crate::support::{Collector, SpanBuilder, call, export_with};
use crate::{each, find, minutes, registration, store, times};

fn marks(release: &Value, tool: &str) -> Value {
    let measures = find(&release["tools"], "tool", tool)["measures"].as_array().unwrap().iter();
    let marked = measures.filter(|measure| !measure["change"].is_null());
    marked.map(|measure| json!([measure["measure"], measure["change"]])).collect()
}

#[test]
fn only_differences_beyond_chance_are_marked_and_descriptor_changes_stand_beside_them() {
    let collector = Collector::start("");
    let release = |name, age, text: &str, tools: [(&'static str, usize, usize, u64, u64); 6]| {
        let calls = tools.into_iter().flat_map(|(tool, ok, failed, millis, weight)| {
            let make = move |outcome| {
                call(tool).outcome(outcome).millis(millis).attr("toolwatch.sample_weight", weight).ago(minutes(age))
            };
            times(ok, move || make("ok")).chain(times(failed, move || make("thrown")))
        });
        let descriptor = registration(&json!({ "name": "breaks", "description": text })).ago(minutes(age));
        store(&collector, name, calls.chain([descriptor]));
    };
    // Tool, calls that end ok, calls that fail, milliseconds, sample weight.
    let before = [
        ("breaks", 99, 1, 50, 1),
        ("mends", 60, 40, 50, 1),
        ("noisy", 97, 3, 50, 1),
        ("slows", 40, 0, 50, 1),
        ("sampled", 4, 0, 50, 500),
        ("old", 1, 0, 50, 1),
    ];
    let after = [
        ("breaks", 70, 30, 50, 1),
        ("mends", 99, 1, 50, 1),
        ("noisy", 93, 7, 50, 1),
        ("slows", 40, 0, 900, 1),
        ("sampled", 2, 2, 50, 500),
        ("new", 1, 0, 50, 1),
    ];
    release("9", 3000, "Buys.", before);
    release("10", 30, "Orders.", after);

    let releases = &collector.api("/api/v1/releases")["releases"];
    assert_eq!((each(releases, "release"), each(releases, "previous")), (json!(["10"]), json!(["9"])));
    let tool = |name| find(&releases[0]["tools"], "tool", name);
    let marks = |name| marks(&releases[0], name);
    assert_eq!(marks("breaks"), json!([["failure_rate", "worse"]]));
    assert_eq!(marks("mends"), json!([["failure_rate", "better"]]));
    assert_eq!(marks("slows"), json!([["p50_ms", "worse"], ["p95_ms", "worse"]]));
    assert_eq!(marks("noisy"), json!([]));
    assert_eq!(marks("sampled"), json!([]));
    assert_eq!([&tool("new")["presence"], &tool("old")["presence"]], ["added", "not_seen"]);
    assert_eq!(
        tool("breaks")["descriptor_changes"],
        json!([{ "path": "/description", "kind": "replaced", "before": "Buys.", "after": "Orders." }])
    );
}

#[test]
fn every_way_of_breaking_a_tool_is_marked_and_one_visitor_who_retries_is_not() {
    let collector = Collector::start("");
    let tools = ["picky", "left", "unknown", "retried"];
    let register = |tool: &str| registration(&json!({ "name": tool }));
    let before =
        tools.into_iter().flat_map(|tool| times(40, move || call(tool)).chain(times(40, move || register(tool))));
    store(&collector, "1", before.map(|span| span.ago(minutes(90))));
    let after = [
        (30, call("picky").outcome("invalid_input")),
        (30, call("left").outcome("abandoned")),
        (30, call("fresh").outcome("thrown")),
        (30, register("unknown").attr("toolwatch.registration", "failed")),
        (30, call("retried").outcome("thrown").attr("session.id", "stubborn")),
        (40, call("retried")),
    ];
    let copy = |span: &SpanBuilder| span.clone().field("spanId", format!("{:016x}", fastrand::u64(1..)));
    store(&collector, "2", after.iter().flat_map(|(count, span)| times(*count, || copy(span))));

    let release = &collector.api("/api/v1/releases")["releases"][0];
    assert_eq!(marks(release, "picky"), json!([["invalid_input_rate", "worse"]]));
    assert_eq!(marks(release, "left"), json!([["abandoned_rate", "worse"]]));
    assert_eq!(marks(release, "fresh"), json!([["failure_rate", "worse"]]));
    assert_eq!(marks(release, "unknown"), json!([["failed_registration_rate", "worse"]]));
    assert_eq!(marks(release, "retried"), json!([]));
}

#[test]
fn a_release_is_compared_with_what_it_replaced_in_its_own_environment() {
    let collector = Collector::start("");
    // Release 2 never left staging, and 4 was rolled back.
    let history = [("production", "1"), ("staging", "2"), ("staging", "3"), ("production", "3")];
    let rollback = [("production", "4"), ("production", "3"), ("production", "5")];
    for ((environment, release), age) in history.into_iter().chain(rollback).zip((1..=7).rev()) {
        let resource =
            [("service.name", "shop"), ("service.version", release), ("deployment.environment.name", environment)];
        let calls = times(20, || call("pay").ago(minutes(10 * age))).map(|call| call.json());
        collector.send(&export_with(&resource.map(|(key, value)| (key, json!(value))), calls));
    }
    collector.settle();

    let pairs = |query: &str| {
        let releases = &collector.api(&format!("/api/v1/releases?{query}"))["releases"];
        json!([each(releases, "release"), each(releases, "previous")])
    };
    assert_eq!(pairs("environment=production"), json!([["5", "4", "3", "1"], ["3", "3", "1", null]]));
    assert_eq!(pairs("release=3"), json!([["3", "3"], ["1", "2"]]));
    assert_eq!(pairs("release=5&against=2"), json!([["5"], ["2"]]));
    assert_eq!(collector.get("/api/v1/releases?against=6").status, 404);
}
