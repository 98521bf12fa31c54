use std::collections::HashSet;

use serde_json::json;

use crate::support::{Collector, call, span};
use crate::{each, minutes, store, store_from};

#[test]
fn pages_hold_every_call_once_newest_first_also_when_times_are_equal() {
    let collector = Collector::start("");
    let first = call("same").json();
    let twins = (0..7).map(|_| {
        let mut twin = call("same").json();
        for field in ["startTimeUnixNano", "endTimeUnixNano"] {
            twin[field] = first[field].clone();
        }
        twin
    });
    let older = [30, 90, 600, 3000, 20_000].map(|age| call("older").ago(minutes(age)).json());
    store_from(&collector, "1", "glasses", twins.chain(older));

    let (mut seen, mut cursor, mut pages) = (Vec::new(), String::new(), 0);
    loop {
        let page = collector.api(&format!("/api/v1/calls?since=20d&limit=3&cursor={cursor}"));
        seen.extend(page["calls"].as_array().unwrap().clone());
        pages += 1;
        let Some(next) = page["next"].as_str() else { break };
        next.clone_into(&mut cursor);
    }
    assert_eq!((pages, seen.len()), (4, 12));
    assert_eq!(seen.iter().map(|call| call["span_id"].to_string()).collect::<HashSet<_>>().len(), 12);
    let times: Vec<jiff::Timestamp> = seen.iter().map(|call| call["time"].as_str().unwrap().parse().unwrap()).collect();
    assert!(times.is_sorted_by(|a, b| a >= b));
}

#[test]
fn filters_select_and_their_values_are_never_read_as_sql() {
    let collector = Collector::start("");
    let odd = "it's \\ {app:String} $tool ?\t\n' OR 1=1 --";
    store(
        &collector,
        "1",
        [
            call("a").attr("session.id", "s1").ago(minutes(1)),
            call("b").outcome("thrown").ago(minutes(2)),
            call("c").outcome("stale").attr("toolwatch.validation", "failed").ago(minutes(120)),
            call(odd).outcome("thrown").attr("session.id", odd).ago(minutes(180)),
            call("old").ago(minutes(25 * 60)),
        ],
    );
    store_from(&collector, "2", "desktop", [call("d").ago(minutes(200)).json()]);

    let encoded: String = url::form_urlencoded::byte_serialize(odd.as_bytes()).collect();
    for (query, tools) in [
        ("app=&tool=&outcome=&session=&limit=", json!(["a", "b", "c", odd, "d"])),
        ("app=other", json!([])),
        ("environment=staging", json!([])),
        ("outcome=thrown,stale", json!(["b", "c", odd])),
        ("validation=failed", json!(["c"])),
        ("session=s1", json!(["a"])),
        ("release=2", json!(["d"])),
        ("device=desktop", json!(["d"])),
        ("since=1h", json!(["a", "b"])),
        ("since=150m&until=1h", json!(["c"])),
        ("since=2001-01-01T00:00:00+02:00&until=24h", json!(["old"])),
        ("since=100years&tool=old", json!(["old"])),
        (&format!("tool={encoded}&session={encoded}"), json!([odd])),
    ] {
        assert_eq!(each(&collector.api(&format!("/api/v1/calls?{query}"))["calls"], "tool"), tools, "{query}");
    }
    for (route, list) in [("tools", "tools"), ("errors", "errors")] {
        assert_eq!(each(&collector.api(&format!("/api/v1/{route}?tool={encoded}"))[list], "tool"), json!([odd]));
    }
}

#[test]
fn a_bad_request_gets_a_400_that_names_the_parameter() {
    let collector = Collector::start("");
    for (path, cause) in [
        ("calls?limit=10001", "limit: \"10001\" is not a whole number from 1 to 10000"),
        ("calls?limit=0", "limit:"),
        ("calls?limit=-1", "limit:"),
        ("calls?since=yesterday", "since: \"yesterday\" is not a duration"),
        ("calls?since=1h&until=2h", "until: must be later"),
        ("calls?outcome=failed", "outcome: \"failed\" is not one of"),
        ("calls?device=watch", "device:"),
        ("calls?cursor=12-zz", "cursor:"),
        ("calls?error_group=1", "error_group:"),
        ("calls?app=a&app=b", "app: given twice"),
        ("tools?sinse=1h", "sinse: no such parameter"),
        ("series?latency=no", "latency:"),
        ("tool?app=shop", "tool: required"),
        ("traces/abc", "trace_id: \"abc\" is not 32 hex digits"),
    ] {
        let reply = collector.get(&format!("/api/v1/{path}"));
        let body: serde_json::Value = serde_json::from_str(&reply.body).unwrap();
        assert_eq!(reply.status, 400, "{path}");
        assert!(body["error"].as_str().unwrap().starts_with(cause), "{path}: {body}");
    }
    assert_eq!(collector.get("/api/v1/nothing").status, 404);
    for path in [
        "calls?limit=10000",
        "series?since=9999-01-01T00:00:00Z",
        "errors?until=0001-01-01T00:00:00Z",
        "series?since=9000years",
    ] {
        assert_eq!(collector.get(&format!("/api/v1/{path}")).status, 200, "{path}");
    }
}

#[test]
fn a_trace_holds_backend_spans_and_a_session_holds_its_records() {
    let collector = Collector::start("");
    let parent = call("buy").attr("session.id", "a/b c").ago(minutes(2)).json();
    let mut child = span("POST /orders").attr("http.response.status_code", 201).ago(minutes(1)).json();
    child["traceId"] = parent["traceId"].clone();
    child["parentSpanId"] = parent["spanId"].clone();
    let page = span("toolwatch.page").attr("session.id", "a/b c").ago(minutes(3)).json();
    store_from(&collector, "1", "glasses", [child, parent.clone(), page, call("unrelated").json()]);

    let id = parent["traceId"].as_str().unwrap();
    let spans = &collector.api(&format!("/api/v1/traces/{}", id.to_uppercase()))["spans"];
    assert_eq!(each(spans, "name"), json!(["execute_tool buy", "POST /orders"]));
    assert_eq!(each(spans, "parent_span_id"), json!(["", parent["spanId"]]));
    assert_eq!(spans[1]["attributes"]["http.response.status_code"], "201");
    assert_eq!(each(&collector.api("/api/v1/sessions/a%2Fb%20c")["spans"], "record"), json!(["page", "call"]));
    assert_eq!(collector.api(&format!("/api/v1/traces/{}", "f".repeat(32)))["spans"], json!([]));
}

#[test]
fn a_clients_span_counts_only_if_no_collector_has_the_servers_even_at_a_stop() {
    let url = crate::support::shared_database();
    let [mut near, far] = [(); 2].map(|()| Collector::start_with("", &["--clickhouse-url", &url]));
    let traced = |tool: &str, kind| {
        crate::support::span(&format!("tools/call {tool}")).attr("mcp.method.name", "tools/call").field("kind", kind)
    };
    let (answered, lost) = (traced("answered", 3), traced("lost", 3));
    let ids = answered.json();
    let served =
        traced("answered", 2).field("traceId", ids["traceId"].clone()).field("parentSpanId", ids["spanId"].clone());
    store(&far, "server", [served]);
    store(&near, "client", [answered, lost]);
    assert!(near.stop().success());

    let calls = &far.api("/api/v1/calls")["calls"];
    assert_eq!(calls.as_array().unwrap().len(), 2);
    assert_eq!(["answered", "lost"].map(|tool| &crate::find(calls, "tool", tool)["release"]), ["server", "client"]);
}
