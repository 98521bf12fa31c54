use serde_json::{Value, json};

use crate::support::{Collector, call};
use crate::{each, find, minutes, registration, store, times};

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
    let marks = |name| -> Value {
        let measures = tool(name)["measures"].as_array().unwrap().iter();
        measures
            .filter(|measure| !measure["change"].is_null())
            .map(|measure| json!([measure["measure"], measure["change"]]))
            .collect()
    };
    assert_eq!(marks("breaks"), json!([["failure_rate", "worse"]]));
    assert_eq!(marks("mends"), json!([["failure_rate", "better"]]));
    assert_eq!(marks("slows"), json!([["p50_ms", "worse"], ["p95_ms", "worse"]]));
    assert_eq!(marks("noisy"), json!([]));
    assert_eq!(marks("sampled"), json!([]));
    assert_eq!([&tool("new")["presence"], &tool("old")["presence"]], ["added", "not_seen"]);
    assert_eq!(
        tool("breaks")["descriptor_changes"],
        json!([{ "path": "/description", "before": "Buys.", "after": "Orders." }])
    );
}
