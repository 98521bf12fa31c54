use serde_json::{Value, json};
use toolwatch::grouping::v1;

use crate::support::{Collector, SpanBuilder, call, now_ns};
use crate::{each, find, minutes, store};

fn thrown(message: &str) -> SpanBuilder {
    call("buy").outcome("thrown").attr("error.type", "Error").attr("exception.message", message)
}

#[test]
fn arguments_join_a_group_and_causes_part_it() {
    let collector = Collector::start("");
    let no_forecast = |city: &str| {
        let marks = format!("16-{}", 16 + city.len());
        thrown(&format!("No forecast for {city}")).attr("toolwatch.exception.message.arguments", marks)
    };
    let save = |causes: &str| thrown("Save failed").attr("toolwatch.exception.cause", causes);
    let zod = thrown(
        "[\n  {\n    \"code\": \"too_small\",\n    \"path\": [\"qty\"],\n    \"message\": \"Too small\"\n  }\n]",
    );
    let (offline, full) = (save("Error: Sync failed\nTypeError: Failed to fetch"), save("the disk is full: sorry"));
    store(&collector, "1", ["Paris", "東京", "San Francisco"].map(no_forecast).into_iter().chain([zod, offline, full]));

    let errors = &collector.api("/api/v1/errors")["errors"];
    assert_eq!(each(errors, "calls"), json!([3, 1, 1, 1]));
    assert_eq!(find(errors, "title", "qty: Too small")["cause"], Value::Null);
    let causes = |last| {
        let group = find(errors, "cause", last)["group"].as_str().unwrap();
        collector.api(&format!("/api/v1/errors/{group}"))["causes"].clone()
    };
    assert_eq!(each(&causes("TypeError: Failed to fetch"), "message"), json!(["Sync failed", "Failed to fetch"]));
    assert_eq!(causes("the disk is full: sorry"), json!([{ "error_type": "", "message": "the disk is full: sorry" }]));
}

#[test]
fn a_pages_error_is_shown_with_the_call_that_it_happened_during() {
    let collector = Collector::start("");
    let text = |key, value| json!({ "key": key, "value": { "stringValue": value } });
    let script = format!("data:text/javascript,{}", "x".repeat(60_000));
    let stack = format!("TypeError: no map\n    at f ({script}:1:9)\n    at List (https://s.example/a.js:1:5)");
    let facts = [
        text("exception.type", "TypeError"),
        text("exception.message", "no map"),
        text("exception.stacktrace", &stack),
    ];
    let event = json!([{ "name": "toolwatch.page_error", "timeUnixNano": now_ns().to_string(), "attributes": facts }]);
    store(&collector, "1", [call("buy").outcome("deadline_missed").field("events", event)]);

    let group = collector.api("/api/v1/errors")["errors"][0]["group"].as_str().unwrap().to_owned();
    let error = collector.api(&format!("/api/v1/errors/{group}"));
    let trace = collector.api(&format!("/api/v1/traces/{}", error["calls"][0]["trace_id"].as_str().unwrap()));
    assert_eq!(error["page_errors"], trace["spans"][0]["page_errors"]);
    assert_eq!(each(&error["page_errors"], "message"), json!(["no map"]));
    assert_eq!(each(&error["page_errors"][0]["frames"], "function"), json!(["f", "List"]));
}

#[test]
fn an_old_groups_link_still_opens_and_its_heirs_do_not_look_new() {
    let (collector, database) = Collector::start_writable("");
    let status = |code| format!("Request failed with status code {code}");
    let old = v1::fingerprint("buy", "Error", &status(500));
    // A row as release 0.1.0 wrote it.
    database.sql(&format!(
        "INSERT INTO calls (time, app, environment, release, tool, outcome, weight, error_type, error_message, error_group) \
         SELECT now() - INTERVAL 3 DAY, 'shop', 'production', '1', 'buy', 'thrown', 1, 'Error', '{}', {old}",
        status(500)
    ));
    store(&collector, "2", [thrown(&status(500)), thrown(&status(404)), thrown("Line x is missing").ago(minutes(90))]);
    store(&collector, "3", [thrown("Line y is missing")]);

    let errors = &collector.api("/api/v1/errors")["errors"];
    let first_release = |message: &str| find(errors, "message", message)["first_release"].clone();
    assert_eq!([first_release(&status(500)), first_release(&status(404))], ["1", "1"]);
    assert_eq!(first_release("Line y is missing"), "3", "only the old release's rows are inherited");

    for (since, calls) in [("24h", 2), ("7d", 3)] {
        let page = collector.api(&format!("/api/v1/errors/{old:016x}?since={since}"));
        assert_eq!((&page["error"]["calls"], &page["error"]["first_release"]), (&json!(calls), &json!("1")));
        assert!(page["error"]["message"].as_str().unwrap().starts_with("Request failed"));
        assert_eq!(page["calls"].as_array().unwrap().len(), calls);
    }
}
