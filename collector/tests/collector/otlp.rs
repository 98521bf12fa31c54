//! OTLP as clients really send it.

use std::io::Write;
use std::time::Duration;

use opentelemetry_proto::tonic::collector::trace::v1::{ExportTraceServiceRequest, ExportTraceServiceResponse};
use prost::Message;
use serde_json::{Value, json};

use crate::support::{Collector, Reply, call, export, export_with, now_ns, span};

const HOUR: Duration = Duration::from_secs(3600);

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn post(collector: &Collector, content_type: &str, body: impl Into<Vec<u8>>) -> Reply {
    Reply::to(collector.post().header("content-type", content_type).body(body.into()))
}

#[test]
fn large_integers_are_stored_to_the_last_digit() {
    let collector = Collector::start("[retention]\ncalls_days = 7300");
    let as_text =
        call("a").field("startTimeUnixNano", "1700000000123456789").field("endTimeUnixNano", "1700000000123456790");
    let as_number =
        call("a").field("startTimeUnixNano", 1700000000123456789u64).field("endTimeUnixNano", 1700000000123456790u64);
    let spans = [
        as_text.attr("n", json!({"intValue": "9007199254740993"})).json(),
        as_number.attr("n", json!({"intValue": 9007199254740993u64})).json(),
    ];
    assert_eq!(collector.send(&export("shop", spans)).body, "{}");
    collector.settle();
    let stored = collector
        .sql("SELECT toUnixTimestamp64Nano(time), duration_ns, attributes['n'], count() FROM calls GROUP BY ALL");
    assert_eq!(stored, "1700000000123456789\t1\t9007199254740993\t2");
}

#[test]
fn every_spelling_of_a_request_gives_the_same_row() {
    let collector = Collector::start("");
    let plain = || export("shop", [call("a").attr("n", 5).json()]);
    let mut odd = plain();
    odd["unknown"] = json!({"x": [1]});
    let scope = &mut odd["resourceSpans"][0]["scopeSpans"][0];
    scope["scope"] = Value::Null;
    let span = &mut scope["spans"][0];
    span["traceId"] = span["traceId"].as_str().unwrap().to_uppercase().into();
    let blanks = json!({"parentSpanId": "", "traceState": null, "events": null, "links": [], "status": {}, "flags": 257, "kind": "SPAN_KIND_INTERNAL"});
    span.as_object_mut().unwrap().extend(blanks.as_object().unwrap().clone());
    let protobuf = serde_json::from_value::<ExportTraceServiceRequest>(plain()).unwrap().encode_to_vec();

    for (content_type, body) in [
        ("application/json", plain().to_string().into_bytes()),
        ("Application/JSON; charset=UTF-8", odd.to_string().into_bytes()),
        ("application/x-protobuf", protobuf),
    ] {
        let reply = post(&collector, content_type, body);
        assert_eq!(reply.status, 200, "{reply:?}");
        assert!(content_type.to_lowercase().starts_with(reply.headers["content-type"].to_str().unwrap()));
    }
    let zipped = collector.post().header("content-type", "application/json").header("content-encoding", "GZIP");
    assert_eq!(Reply::to(zipped.body(gzip(plain().to_string().as_bytes()))).status, 200);
    collector.settle();
    assert_eq!(
        collector
            .sql("SELECT count() FROM (SELECT * EXCEPT (time, trace_id, span_id) FROM calls) AS c GROUP BY tuple(c.*)"),
        "4"
    );
}

#[test]
fn odd_text_and_odd_values_do_not_sink_a_batch() {
    let collector = Collector::start("");
    let odd = call("a")
        .attr("text", "xHALFyBYTEz")
        .attr("nan", json!({"doubleValue": "NaN"}))
        .attr("empty", json!({"arrayValue": {}}))
        .attr("none", json!({}))
        .attr("map", json!({"kvlistValue": {"values": [{"key": "k", "value": {"boolValue": true}}]}}));
    let text = export("shop", [odd.json()]).to_string().replace("HALF", r"\ud83d");
    let (before, after) = text.split_once("BYTE").unwrap();
    assert_eq!(
        post(&collector, "application/json", [before.as_bytes(), b"\xFF", after.as_bytes()].concat()).body,
        "{}"
    );
    collector.settle();
    let stored = collector.sql("SELECT attributes['text'], attributes['nan'], attributes['empty'], attributes['none'], attributes['map'] FROM calls");
    assert_eq!(stored, "x\u{FFFD}y\u{FFFD}z\tNaN\t[]\t\t{\"k\":true}");
}

#[test]
fn a_bad_span_is_rejected_alone_and_with_its_cause() {
    let collector = Collector::start("");
    for (bad, cause) in [
        (call("bad").field("traceId", "abc"), "malformed id"),
        (call("bad").field("spanId", Value::Null), "malformed id"),
        (call("bad").field("spanId", "0000000000000000"), "malformed id"),
        (call("bad").field("parentSpanId", "zz"), "malformed id"),
        (call("bad").ago(24 * 400 * HOUR), "older than the retention"),
        (call("bad").field("startTimeUnixNano", u64::MAX), "future"),
        (call("bad").field("startTimeUnixNano", Value::Null), "missing"),
        (call("bad").field("endTimeUnixNano", u64::MAX), "the end time"),
        (call("bad").field("endTimeUnixNano", 1e30), "the end time"),
        (call("bad").field("endTimeUnixNano", now_ns() / 1_000_000), "the end time"),
    ] {
        let reply = collector.send(&export("shop", [bad.json(), call("good").json()])).json();
        assert_eq!(reply["partialSuccess"]["rejectedSpans"], 1);
        assert!(reply["partialSuccess"]["errorMessage"].as_str().unwrap().contains(cause), "{reply}");
    }
    let request = export("shop", [call("bad").field("spanId", "abcd").json(), call("good").json()]);
    let protobuf = serde_json::from_value::<ExportTraceServiceRequest>(request).unwrap().encode_to_vec();
    let reply = collector.post().header("content-type", "application/x-protobuf").body(protobuf).send().unwrap();
    assert_eq!(
        ExportTraceServiceResponse::decode(reply.bytes().unwrap()).unwrap().partial_success.unwrap().rejected_spans,
        1
    );

    collector.settle();
    assert_eq!(collector.sql("SELECT tool, count() FROM calls GROUP BY tool"), "good\t11");
    assert_eq!(
        ["malformed_id", "older_than_retention", "bad_time"].map(|reason| collector.dropped(reason)),
        [5.0, 1.0, 5.0]
    );
}

#[test]
fn empty_exports_succeed_and_bad_ones_are_refused() {
    let collector = Collector::start("");
    for body in [
        "",
        "{}",
        r#"{"resourceSpans":[]}"#,
        r#"{"resourceSpans":[{}]}"#,
        r#"{"resourceSpans":[{"scopeSpans":[{"spans":[]}]}]}"#,
    ] {
        assert_eq!(post(&collector, "application/json", body).body, "{}");
    }
    assert_eq!(post(&collector, "application/x-protobuf", "").status, 200);
    for body in ["{", "[]", r#"{"resourceSpans":5}"#] {
        let reply = post(&collector, "application/json", body);
        assert_eq!((reply.status, &reply.json()["code"]), (400, &json!(3)));
    }
    assert_eq!(post(&collector, "application/x-protobuf", b"\x0a\x09ab").status, 400);
    assert_eq!(post(&collector, "text/plain", "{}").status, 415);
    assert_eq!(Reply::to(collector.post().json(&json!({})).header("content-encoding", "gzip")).status, 400);
    collector.settle();
    assert_eq!(collector.metric("toolwatch_insert_duration_seconds_count", &[]), 0.0);
}

#[test]
fn a_wrong_device_clock_is_corrected_from_the_send_time() {
    let collector = Collector::start("");
    let behind = 24 * 900 * HOUR;
    let sent_at = now_ns() - behind.as_nanos() as u64;
    for sent_at in [sent_at / 1_000_000, sent_at] {
        let spans = [call("fresh").ago(behind).json(), call("old").ago(behind + HOUR).json()];
        assert_eq!(collector.send(&export_with(&[("toolwatch.sent_at", sent_at.into())], spans)).body, "{}");
    }
    collector.settle();
    let stored = collector.sql("SELECT tool, round(dateDiff('second', time, now()) / 600), late, count() FROM calls GROUP BY ALL ORDER BY tool");
    assert_eq!(stored, "fresh\t0\tfalse\t2\nold\t6\ttrue\t2");
    assert_eq!(collector.metric("toolwatch_late_calls_total", &[]), 2.0);
    assert_eq!(collector.metric("toolwatch_tool_calls_total", &[]), 2.0);
}

#[test]
fn other_sdks_tool_spans_are_calls_and_the_rest_stay_in_their_trace() {
    let collector = Collector::start("");
    let mcp = |tool: &str| span(&format!("tools/call {tool}")).attr("mcp.method.name", "tools/call");
    let error = json!({"code": 2, "message": "no stock"});
    let exception = json!([{"timeUnixNano": now_ns(), "name": "exception", "attributes": [
        {"key": "exception.type", "value": {"stringValue": "KeyError"}},
        {"key": "exception.message", "value": {"stringValue": "no user ann@example.com"}},
    ]}]);
    let link = json!([{"traceId": "11".repeat(16), "spanId": "22".repeat(8)}]);
    let spans = [
        mcp("a"),
        mcp("b").field("status", error.clone()).attr("error.type", "tool_error"),
        span("execute_tool c")
            .attr("gen_ai.operation.name", "execute_tool")
            .field("status", error)
            .field("events", exception),
        span("GET /stock")
            .field("kind", 2)
            .field("links", link)
            .attr("url.full", "https://u:p@x.example/a?q=1")
            .attr("client.address", "192.0.2.1"),
    ];
    collector.send(&export("mcp", spans.map(|span| span.field("traceId", "ab".repeat(16)).json())));
    collector.settle();
    assert_eq!(
        collector.sql("SELECT tool, outcome, device, error_type, error_message FROM calls ORDER BY tool"),
        "a\tok\tserver\t\t\nb\treturned_error\tserver\ttool_error\tno stock\nc\tthrown\tserver\tKeyError\tno user [email]"
    );
    assert_eq!(
        collector.sql("SELECT SpanAttributes, Links.SpanId, ResourceAttributes['service.name'] FROM otel_traces WHERE SpanKind = 'Server'"),
        "{'url.full':'https://[credentials]@x.example/a'}\t['2222222222222222']\tmcp"
    );
    assert_eq!(
        collector.sql("SELECT Events.Name, StatusCode FROM otel_traces WHERE SpanName = 'execute_tool c'"),
        "['exception']\tError"
    );
    assert_eq!(collector.api(&format!("/api/v1/traces/{}", "ab".repeat(16)))["spans"].as_array().unwrap().len(), 4);
}

#[test]
#[ignore = "needs TOOLWATCH_CONFORMANCE_DIR"]
fn needs_conformance_the_specifications_own_example_is_stored() {
    let dir = std::env::var_os("TOOLWATCH_CONFORMANCE_DIR").unwrap();
    let collector = Collector::start("[retention]\ncalls_days = 7300");
    let example = std::fs::read(std::path::Path::new(&dir).join("otlp/trace.json")).unwrap();
    assert_eq!(post(&collector, "application/json", example).body, "{}");
    collector.settle();
    assert_eq!(
        collector.sql("SELECT TraceId, ScopeName, Duration FROM otel_traces"),
        "5b8efff798038103d269b633813fc60c\tmy.library\t1000000000"
    );
}
