//! Answers stay small, quick to fail and honest, whatever is stored.

use std::time::{Duration, Instant};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Collector, call, export, signal};
use crate::{each, find, minutes, registration, store, times};

const FLOOD: usize = 100_000;

/// A collector with a few real tools in two apps, beside junk that is already stored. `junk` sets
/// the columns that differ among the copies of one failed call that weighs 1,000.
fn flooded(junk: &str) -> Collector {
    let (collector, database) = Collector::start_writable("");
    let rare = registration(&json!({ "name": "never_called", "description": "Waits." }));
    let spans = [call("once"), call("buy").outcome("thrown").ago(minutes(2)), rare];
    store(&collector, "1.0", spans.into_iter().chain(times(3, || call("buy"))));
    collector.send(&export("bank", [call("pay").outcome("thrown").json()]));
    collector.settle();
    let columns = "time, trace_id, span_id, app, environment, device, outcome, spends_budget, weight";
    database.sql(&format!(
        "INSERT INTO calls ({columns}, tool, release, error_group)
         SELECT now64(9) - INTERVAL 30 MINUTE, randomFixedString(16), randomFixedString(8), 'shop', 'production',
             'glasses', 'thrown', true, 1000, {junk}
         FROM numbers({FLOOD}) SETTINGS max_block_size = 10000, min_insert_block_size_rows = 10000"
    ));
    collector
}

fn small(collector: &Collector, route: &str) -> Value {
    let answer = collector.api(&format!("/api/v1/{route}"));
    assert!(answer.to_string().len() < 500_000, "{route} answers {} bytes", answer.to_string().len());
    answer
}

#[test]
fn a_flood_of_tool_names_hides_no_real_tool_and_every_cut_list_says_so() {
    let collector = flooded("concat('junk_', toString(number)), '1.0', number + 1");
    let listed = small(&collector, "tools");
    assert_eq!(each(&listed["tools"], "tool").as_array().unwrap()[..4], ["buy", "pay", "once", "never_called"]);
    assert_eq!(listed["truncated"], true);
    assert_eq!(listed["omitted"], json!([{ "app": "shop", "tools": FLOOD + 3 - 500 }]));
    assert_eq!(small(&collector, "tools?app=bank")["truncated"], false);
    assert_eq!(small(&collector, "tool?app=shop&tool=junk_99999")["tool"]["calls"], 1000);
    assert_eq!(small(&collector, "findings")["truncated"], true);

    let errors = small(&collector, "errors");
    assert_eq!(each(&errors["errors"], "tool").as_array().unwrap()[..2], ["pay", "buy"]);
    assert_eq!(errors["truncated"], true);
    assert_eq!(collector.api("/api/v1/errors?limit=1000")["errors"].as_array().unwrap().len(), 1000);

    let releases = small(&collector, "releases");
    assert_eq!(find(&releases["releases"][0]["tools"], "tool", "buy")["calls"], 4);
    assert_eq!(releases["tools_truncated"], true);
}

#[test]
fn junk_tools_that_come_through_the_public_listener_are_folded_and_rank_last() {
    let collector = Collector::start("");
    store(&collector, "1.0", [call("once"), call("buy").outcome("thrown")]);
    collector.send(&export("bank", [call("pay").json()]));
    let junk = |number| call(&format!("junk_{number}")).outcome("thrown").attr("toolwatch.sample_weight", 1000);
    // The first request is too small to be taken for a flood.
    for numbers in [0..400, 400..3600, 3600..6800, 6800..10_000] {
        store(&collector, "1.0", numbers.map(junk));
    }
    let listed = small(&collector, "tools");
    assert_eq!(each(&listed["tools"], "tool").as_array().unwrap()[..3], ["buy", "pay", "once"]);
    assert_eq!(find(&listed["tools"], "tool", "__overflow__")["calls"], 9_600_000);
    assert_eq!(listed["truncated"], false);
}

#[test]
fn a_flood_of_releases_leaves_totals_whole_and_every_cut_list_says_so() {
    let collector = flooded("'buy', concat('junk_', toString(number)), 7");
    let tool = small(&collector, "tool?app=shop&tool=buy");
    assert_eq!(tool["tool"]["calls"], FLOOD * 1000 + 4);
    assert_eq!(find(&tool["releases"], "release", "1.0")["calls"], 4);
    assert_eq!((&tool["truncated"], &tool["truncated_lists"]), (&json!(true), &json!(["releases"])));

    let error = &small(&collector, "errors/0000000000000007")["error"];
    assert_eq!((&error["first_release"], &error["releases_truncated"]), (&json!("junk_0"), &json!(true)));
    assert_eq!(small(&collector, "releases")["truncated"], true);
    assert_eq!(small(&collector, "releases?release=junk_5000")["releases"][0]["calls"], 1000);
}

/// The most memory that the process has held, where the system tells.
#[cfg(target_os = "linux")]
fn peak_megabytes(pid: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() / 1000
}

#[test]
#[cfg(target_os = "linux")]
fn the_longest_page_of_long_stacks_is_answered_whole_within_the_memory_bound() {
    let (collector, database) = Collector::start_writable("");
    for (tool, bytes) in [("short", 3600), ("long", 14_000)] {
        // One time and one trace for all, which leaves the query the least to go by.
        database.sql(&format!(
            "INSERT INTO calls (time, trace_id, span_id, app, tool, outcome, weight, error_stack)
             SELECT now() - 60, unhex(repeat('ab', 16)), randomFixedString(8), 'shop', '{tool}', 'thrown', 1,
                 rightPad(toString(number), {bytes}, ' at f (a.js:1:2)')
             FROM numbers(10001) SETTINGS max_block_size = 1000, min_insert_block_size_rows = 1000"
        ));
        let page = collector.api(&format!("/api/v1/calls?tool={tool}&limit=10000"));
        let calls = page["calls"].as_array().unwrap();
        assert_eq!(calls.len(), 10_000);
        assert!(calls.is_sorted_by(|a, b| a["span_id"].as_str() > b["span_id"].as_str()));
        assert_eq!(calls[9999]["attributes"]["exception.stacktrace"].as_str().unwrap().len(), bytes);
        let rest = collector.api(&format!("/api/v1/calls?tool={tool}&cursor={}", page["next"].as_str().unwrap()));
        assert_eq!((rest["calls"].as_array().unwrap().len(), &rest["next"]), (1, &Value::Null));
    }
    assert_eq!(collector.api(&format!("/api/v1/traces/{}", "ab".repeat(16)))["truncated"], true);
    let peak = peak_megabytes(collector.process.pid());
    assert!(peak < 150, "{peak} MB");
}

#[test]
fn a_hung_clickhouse_gives_503_within_15_seconds_and_the_api_recovers() {
    let collector = Collector::start_embedded("");
    let engine = collector.process.engine_pid().unwrap();
    signal(engine, Signal::STOP);
    let began = Instant::now();
    let replies = std::thread::scope(|scope| {
        let asking = ["calls", "tools", "apps", "errors"].map(|route| {
            let url = format!("/api/v1/{route}");
            let collector = &collector;
            scope.spawn(move || collector.get(&url))
        });
        asking.map(|reply| reply.join().unwrap())
    });
    let waited = began.elapsed();
    signal(engine, Signal::CONT);
    assert!(replies.iter().all(|reply| reply.status == 503 && reply.body.contains("ClickHouse")), "{replies:?}");
    assert!(waited < Duration::from_secs(15), "{waited:?}");
    collector.wait_ready();
    assert_eq!(collector.api("/api/v1/calls")["calls"], json!([]));
}
