use serde_json::{Value, json};

use crate::support::{Collector, call, span};
use crate::{each, find, late_result, minutes, registration, store, store_from, times};

fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() / expected - 1.0).abs() < 0.01, "{value} is not near {expected}");
}

#[test]
fn counts_and_percentiles_are_weighted_and_frozen_calls_have_no_latency() {
    let collector = Collector::start("");
    // One range is read from raw rows alone, the other from the rollup.
    for (tool, age, since) in [("recent", 1, "20m&until=0s"), ("earlier", 200, "24h")] {
        let call = |tool| call(tool).ago(minutes(age));
        store(
            &collector,
            "1",
            [
                call(tool).millis(100).attr("toolwatch.sample_weight", 97),
                call(tool).millis(3000).outcome("thrown"),
                call(tool).millis(3000).outcome("invalid_input").attr("toolwatch.validation", "failed"),
                call(tool).millis(50_000).attr("toolwatch.frozen", true).attr("toolwatch.sample_weight", 50),
            ],
        );
        let answer = collector.api(&format!("/api/v1/tool?app=shop&tool={tool}&since={since}"));
        let found = &answer["tool"];
        assert_eq!([&found["calls"], &found["outcomes"]["ok"], &found["outcomes"]["thrown"]], [149, 147, 1]);
        assert_eq!([&found["validation_failures"], &found["failures"], &found["harm"]], [1, 1, 2]);
        assert_near(&found["p50_ms"], 100.0);
        assert_near(&found["p95_ms"], 100.0);
        assert_near(&found["p99_ms"], 3000.0);
        assert_near(&found["headroom_ms"], 7000.0);
        let used: Vec<_> = answer["latency"].as_array().unwrap().iter().filter(|bucket| bucket["calls"] != 0).collect();
        assert_eq!(each(&json!(used), "calls"), json!([97, 2]));
        assert_near(&used[0]["from_ms"], 100.0);
    }
}

#[test]
fn a_series_without_latency_keeps_its_counts() {
    let collector = Collector::start("");
    store(&collector, "1", times(3, || call("buy").millis(100).ago(minutes(5))));
    let point = |query: &str| {
        let series = collector.api(&format!("/api/v1/series?{query}"));
        series["points"].as_array().unwrap().iter().find(|point| point["outcomes"]["ok"] == 3).unwrap().clone()
    };
    for with in ["", "latency=true"] {
        assert_near(&point(with)["p95_ms"], 100.0);
    }
    let without = point("latency=false");
    assert_eq!([&without["p50_ms"], &without["p95_ms"], &without["p99_ms"]], [&Value::Null; 3]);
}

#[test]
fn tools_are_ranked_by_harm_and_those_never_called_are_listed() {
    let collector = Collector::start("");
    let calls = times(9, || call("busy")).chain([call("broken").outcome("thrown"), call("busy").outcome("cancelled")]);
    store(&collector, "1", calls.chain([registration(&json!({ "name": "idle", "description": "Waits." }))]));

    let tools = &collector.api("/api/v1/tools?app=shop")["tools"];
    assert_eq!(each(tools, "tool"), json!(["broken", "busy", "idle"]));
    assert_eq!(each(tools, "calls"), json!([1, 10, 0]));
    assert_eq!(tools[2]["p50_ms"], Value::Null);
}

#[test]
fn every_range_counts_what_the_raw_rows_hold_and_outlives_them() {
    let collector = Collector::start("");
    let ages = || (0..200).map(|index| minutes(index * 17 + 3));
    let calls = ages().map(|age| call("buy").outcome("thrown").attr("session.id", format!("{age:?}")).ago(age));
    store(&collector, "1", calls.chain(ages().map(|age| late_result("buy", "ok", false).ago(age))));

    let now = jiff::Timestamp::now();
    let counts = |since: u64, until: u64| {
        let range = format!("since={}&until={}", now - minutes(since), now - minutes(until));
        let get = |route: &str| collector.api(&format!("/api/v1/{route}?{range}"));
        let total = |list: &Value, pointer: &str| {
            list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().as_u64().unwrap()).sum::<u64>()
        };
        let (tools, errors) = (get("tools"), get("errors"));
        [
            total(&tools["tools"], "/calls"),
            total(&tools["tools"], "/late_successes"),
            total(&get("series")["points"], "/outcomes/thrown"),
            total(&errors["errors"], "/calls"),
            total(&errors["errors"][0]["trend"], ""),
            get("visits")["with_calls"].as_u64().unwrap(),
        ]
    };
    for (since, until) in [(10, 0), (95, 27), (300, 10), (1455, 129), (3500, 0), (20_000, 0), (20_000, 1508)] {
        let expected = ages().filter(|age| (minutes(until)..minutes(since)).contains(age)).count() as u64;
        assert_eq!(counts(since, until), [expected; 6], "from {since} to {until} minutes ago");
    }
}

#[test]
fn long_ranges_are_answered_after_the_raw_rows_are_gone() {
    let collector = Collector::start("");
    let failure =
        call("buy").outcome("thrown").attr("exception.message", "secret words").attr("session.id", "visitor-1");
    store(&collector, "1", [failure.ago(minutes(3000))]);
    let erased = collector.command("erase").args(["--session", "visitor-1"]).output().unwrap();
    assert!(erased.status.success(), "{erased:?}");

    assert_eq!(collector.api("/api/v1/calls?since=7d")["calls"], json!([]));
    assert_eq!(collector.api("/api/v1/tools?since=7d")["tools"][0]["calls"], 1);
    let error = &collector.api("/api/v1/errors?since=7d")["errors"][0];
    assert_eq!((&error["calls"], &error["message"]), (&json!(1), &Value::Null));
    for table in ["calls_hourly", "calls_daily", "problems_hourly", "visits"] {
        let rows = collector.sql(&format!("SELECT hex(formatRow('RowBinary', *)) FROM {table}"));
        assert!(!rows.is_empty());
        assert!(["visitor-1", "secret words"].iter().all(|text| !rows.contains(&hex::encode_upper(text))), "{table}");
    }
}

#[test]
fn visits_are_counted_by_how_far_they_came() {
    let collector = Collector::start("");
    let page =
        |session: &str, host: &str| span("toolwatch.page").attr("session.id", session).attr("toolwatch.host", host);
    let register = |session: &str| registration(&json!({ "name": "buy" })).attr("session.id", session);
    let buy = || call("buy").attr("session.id", "d");
    let pages = [page("a", "none"), page("b", "none"), page("b", "document"), page("c", "document"), page("d", "both")];
    let wrapped = [page("e", "none"), register("e"), call("buy").attr("session.id", "e")];
    store(&collector, "1", pages.into_iter().chain([register("c"), register("d"), buy(), buy()]).chain(wrapped));
    assert_eq!(
        collector.api("/api/v1/visits"),
        json!({ "visits": 5, "with_host": 3, "with_tools": 3, "with_calls": 2 })
    );
}

#[test]
fn a_tool_shows_bad_input_late_successes_its_parts_and_its_descriptors() {
    let collector = Collector::start("");
    let bad = |pointer: &str, outcome: &str| {
        let call = call("buy").outcome(outcome).attr("toolwatch.validation", "failed");
        call.attr("toolwatch.validation.pointer", pointer).attr("toolwatch.validation.keyword", "enum")
    };
    let descriptor = |text: &str| {
        let schema = json!({ "type": "object", "properties": { "size": { "type": "string", "enum": ["s", "m"] } } });
        registration(&json!({ "name": "buy", "description": text, "inputSchema": schema }))
    };
    store(
        &collector,
        "1",
        [descriptor("Buys.").ago(minutes(300)), bad("/items/0/size", "ok"), bad("/items/12/size", "invalid_input")],
    );
    let late = [late_result("buy", "ok", false), late_result("buy", "ok", true), late_result("buy", "thrown", false)];
    store(&collector, "2", late.into_iter().chain([descriptor("Orders."), bad("/items/1/size", "invalid_input")]));
    store_from(&collector, "2", "desktop", [call("buy").json()]);

    let answer = collector.api("/api/v1/tool?app=shop&tool=buy");
    assert_eq!(
        answer["validation"],
        json!([{ "field": "/items/*/size", "keyword": "enum", "accepted": 1, "refused": 2, "crashed": 0, "crash_types": [], "other": 0 }])
    );
    assert_eq!(
        [&answer["tool"]["late_successes"], &answer["tool"]["late_reads"], &answer["tool"]["late_failures"]],
        [1, 1, 1]
    );
    assert_eq!(each(&answer["late_successes"], "release"), json!(["2"]));
    assert_eq!(find(&answer["releases"], "release", "1")["calls"], 2);
    assert_eq!(find(&answer["devices"], "device", "glasses")["calls"], 3);
    let versions = &answer["descriptors"];
    assert_eq!(each(versions, "releases"), json!([["2"], ["1"]]));
    assert_eq!(each(versions, "current"), json!([true, false]));
    assert_eq!(
        versions[0]["changes"],
        json!([{ "path": "/description", "kind": "replaced", "before": "Buys.", "after": "Orders." }])
    );
    assert_eq!(versions[0]["meta_receives"]["inputSchema"]["properties"]["size"], json!({ "type": "string" }));
}

#[test]
fn a_descriptors_title_output_schema_and_hints_are_kept_and_compared() {
    let collector = Collector::start("");
    let descriptor = |title: &str, kind: &str, on: bool| {
        json!({ "name": "buy", "title": title, "description": "Buys.", "outputSchema": { "type": kind },
            "annotations": { "consequentialHint": on, "debugging": on } })
    };
    store(&collector, "1", [registration(&descriptor("Buy", "string", false)).ago(minutes(200))]);
    store(&collector, "2", [registration(&descriptor("Buy now", "object", true))]);
    let newest = &collector.api("/api/v1/tool?app=shop&tool=buy")["descriptors"][0];
    assert_eq!(newest["descriptor"], descriptor("Buy now", "object", true));
    let paths = json!(["/title", "/outputSchema/type", "/annotations/consequentialHint", "/annotations/debugging"]);
    assert_eq!(each(&newest["changes"], "path"), paths);
}

#[test]
fn the_deadline_is_that_of_most_calls_and_durations_near_it_are_told_apart() {
    let collector = Collector::start("");
    let timed = |tool, millis, deadline: u32| {
        call(tool).millis(millis).attr("toolwatch.deadline_ms", deadline).ago(minutes(200))
    };
    let slow = times(110, || timed("slow", 10_000, 10_000)).chain([timed("slow", 50, 60_000).ago(minutes(199))]);
    let around = [6400, 8200, 9000, 9800].map(|millis| timed("wide", millis, 10_000));
    let short = [timed("short", 2900, 3000), timed("short", 3000, 3000).outcome("deadline_missed")];
    store(&collector, "1", slow.chain(around).chain(short));

    let tool = |name| collector.api(&format!("/api/v1/tool?app=shop&tool={name}"));
    let slow = tool("slow");
    assert_eq!([&slow["tool"]["deadline_ms"], &slow["releases"][0]["deadline_ms"]], [10_000; 2]);
    assert!(slow["tool"]["headroom_ms"].as_f64().unwrap() < 100.0, "{slow}");
    let bars = |name| -> Value {
        tool(name)["latency"].as_array().unwrap().iter().filter(|bucket| bucket["calls"] != 0).cloned().collect()
    };
    assert_eq!(each(&bars("wide"), "from_ms"), json!([6000.0, 8000.0, 9000.0, 9500.0]));
    assert_eq!(each(&bars("short"), "missed"), json!([0, 1]));
}

#[test]
fn bad_input_counts_the_apps_own_refusals_and_tells_a_crash_from_a_refusal() {
    let collector = Collector::start("");
    let invalid = || call("buy").outcome("invalid_input").attr("error.type", "invalid_input");
    let threw = |kind: &str, message: &str| {
        let call = invalid().attr("toolwatch.validation", "failed").attr("toolwatch.validation.keyword", "required");
        call.attr("toolwatch.validation.pointer", "/id").attr("exception.type", kind).attr("exception.message", message)
    };
    let throws = [
        threw("TypeError", "Cannot read properties of undefined (reading 'valid')"),
        threw("TypeError", "id is required"),
        threw("Error", "Say which one"),
    ];
    store(&collector, "1", times(5, invalid).chain(throws));
    let answer = collector.api("/api/v1/tool?app=shop&tool=buy");
    assert_eq!([&answer["tool"]["bad_input"], &answer["tool"]["validation_failures"]], [8, 3]);
    let rows = &answer["validation"];
    assert_eq!([each(rows, "refused"), each(rows, "crashed")], [json!([5, 2]), json!([0, 1])]);
    assert_eq!(rows[1]["crash_types"], json!(["TypeError"]));
}
