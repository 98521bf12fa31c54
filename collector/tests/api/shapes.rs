//! The API is a public surface: a field may be added to the snapshot, but none may change or leave.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Collector, call};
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

#[test]
fn every_route_keeps_its_fields_and_their_types() {
    let collector = Collector::start("");
    let descriptor = |text| registration(&json!({ "name": "buy", "description": text }));
    let bad_input = call("buy").attr("toolwatch.validation", "failed");
    store(&collector, "1", [descriptor("Buys.").ago(minutes(90)), bad_input.ago(minutes(90))]);
    let failure = call("buy").outcome("thrown").attr("session.id", "s").attr("exception.message", "No card");
    let mut failure = failure.attr("exception.stacktrace", "at t (https://s.example/a.js:1:2)").json();
    failure["events"] = json!([{ "name": "retry", "timeUnixNano": failure["startTimeUnixNano"] }]);
    store_from(
        &collector,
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
    insta::assert_snapshot!(Vec::from_iter(lines).join("\n"));
    assert_eq!(collector.api("/api/v1/alerts"), json!({ "alerts": [] }));
}
