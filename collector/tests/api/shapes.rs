//! The API is a public surface: a field may be added to the snapshot, but none may change or leave.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Collector, Engine, Reply, call, client, eventually, export};
use crate::{late_result, minutes, registration, store, store_from};

/// Objects whose keys are the sender's own.
const OPEN: [&str; 4] = ["attributes", "resource", "descriptor", "meta_receives"];

fn describe(path: &str, value: &Value, lines: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Array(items) => return items.iter().for_each(|item| describe(&format!("{path}[]"), item, lines)),
        Value::Object(fields) if !OPEN.iter().any(|name| path.ends_with(name)) => {
            return fields.iter().for_each(|(name, field)| describe(&format!("{path}.{name}"), field, lines));
        }
        Value::Null => return,
        Value::Object(_) => "object",
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
    };
    lines.insert(format!("{path}: {kind}"));
}

/// Stores a little of everything, and lists each field of each route's answer with its type.
fn shapes(collector: &Collector) -> String {
    let descriptor = |text| registration(&json!({ "name": "buy", "description": text }));
    let bad_input = call("buy").attr("toolwatch.validation", "failed");
    store(collector, "1", [descriptor("Buys.").ago(minutes(90)), bad_input.ago(minutes(90))]);
    let failure = call("buy").outcome("thrown").attr("session.id", "s").attr("exception.message", "No card");
    let mut failure = failure.attr("exception.stacktrace", "at t (https://s.example/a.js:1:2)").json();
    failure["events"] = json!([{ "name": "retry", "timeUnixNano": failure["startTimeUnixNano"] }]);
    store_from(
        collector,
        "2",
        "glasses",
        [descriptor("Orders.").json(), late_result("buy", "ok", false).json(), failure.clone()],
    );

    let group = collector.api("/api/v1/errors")["errors"][0]["group"].clone();
    let mut lines = BTreeSet::new();
    for (name, route) in [
        ("apps", "apps".into()),
        ("calls", "calls?limit=1".into()),
        ("error", format!("errors/{}", group.as_str().unwrap())),
        ("errors", "errors".into()),
        ("findings", "findings".into()),
        ("releases", "releases".into()),
        ("series", "series".into()),
        ("session", "sessions/s".into()),
        ("tool", "tool?app=shop&tool=buy".into()),
        ("tools", "tools".into()),
        ("trace", format!("traces/{}", failure["traceId"].as_str().unwrap())),
        ("visits", "visits".into()),
    ] {
        describe(&format!("{name} "), &collector.api(&format!("/api/v1/{route}")), &mut lines);
    }
    assert_eq!(collector.api("/api/v1/alerts"), json!({ "alerts": [] }));
    Vec::from_iter(lines).join("\n")
}

#[test]
fn every_route_keeps_its_fields_and_their_types() {
    insta::assert_snapshot!(shapes(&Collector::start("")));
}

#[test]
fn a_cluster_answers_every_route_and_a_replayed_insert_doubles_no_rollup() {
    let ([first, second], config) = Engine::two_shards();
    let collector = Collector::start_with(&config, &["--clickhouse-url", &first.url]);
    let pinned = include_str!("snapshots/api__shapes__every_route_keeps_its_fields_and_their_types.snap");
    assert_eq!(shapes(&collector), pinned.rsplit("---\n").next().unwrap().trim());

    let maps = "/api/v1/sourcemaps?app=shop&release=1";
    let upload = client().put(format!("{}{maps}&file=a.js", collector.admin));
    assert_eq!(Reply::to(upload.body(r#"{"version":3,"sources":["a.ts"],"mappings":"AAAA"}"#)).status, 200);
    assert_eq!(collector.api(maps)["sourcemaps"][0]["file"], "a.js");

    // One shard takes its part of the batch at every try, while the other refuses.
    second.sql("ALTER TABLE toolwatch.calls_local ADD CONSTRAINT shut CHECK throwIf(tool = 'again') = 0");
    collector.send(&export("shop", (0..60).map(|_| call("again").outcome("thrown").json())));
    eventually("a second try", || (collector.metric("toolwatch_insert_failures_total", &[]) >= 2.0).then_some(()));
    second.sql("ALTER TABLE toolwatch.calls_local DROP CONSTRAINT shut");
    collector.settle();
    for route in ["tools", "errors"] {
        assert_eq!(collector.api(&format!("/api/v1/{route}?tool=again&since=7d"))[route][0]["calls"], 60, "{route}");
    }
}
