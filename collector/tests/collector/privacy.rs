//! What reaches the disk of what other SDKs send. The scrubber's own tables hold the many spellings.

use serde_json::{Value, json};

use crate::support::{Collector, Reply, SpanBuilder, call, export_with, span};

const APPS: &str = "apps.plain.keys = ['plain']\napps.keeper = { keys = ['keeper'], keep_content = true }";

fn send(collector: &Collector, app: &str, resource: &[(&str, Value)], spans: &[SpanBuilder]) {
    let export = export_with(resource, spans.iter().map(SpanBuilder::json));
    assert_eq!(Reply::to(collector.post().query(&[("key", app)]).json(&export)).body, "{}");
}

/// Every row of every table, as text.
fn everything(collector: &Collector) -> String {
    collector.settle();
    let tables = "SELECT name FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%MergeTree'";
    let tables = collector.sql(tables);
    let dumps: Vec<_> = tables.lines().map(|name| format!("SELECT hex(formatRow('TSV', *)) FROM {name}")).collect();
    let rows = collector.sql(&dumps.join(" UNION ALL "));
    rows.lines().map(|row| String::from_utf8_lossy(&hex::decode(row).unwrap()).into_owned()).collect()
}

#[test]
fn credentials_are_never_stored_and_content_only_where_the_app_asked() {
    let collector = Collector::start(APPS);
    let text = |key: &str, value: &str| json!({"key": key, "value": {"stringValue": value}});
    let spans = |place: &str| {
        let arguments = format!(r#"{{"place":"{place}","password":"SECRET two"}}"#);
        let prompt = json!([{"name": "gen_ai.user.message", "attributes": [text("content", place)]}]);
        let link =
            json!({"traceId": "11".repeat(16), "spanId": "22".repeat(8), "attributes": [text("api_key", "SECRET")]});
        let header = json!({"arrayValue": {"values": [{"stringValue": "SECRET"}]}});
        [
            call("a").attr("gen_ai.tool.call.arguments", &*arguments).field("links", [link]),
            span("chat").attr("traceloop.entity.input", &*arguments).field("events", prompt),
            span("GET").attr("http.request.header.authorization", header),
        ]
    };
    send(&collector, "plain", &[("db.password", "SECRET".into())], &spans("Leeds"));
    send(&collector, "keeper", &[], &spans("Paris"));
    send(&collector, "plain", &[("telemetry.sdk.name", "toolwatch".into())], &spans("Turin")[..1]);
    let stored = everything(&collector);
    assert_eq!(["SECRET", "Leeds", "Paris", "Turin"].map(|text| stored.matches(text).count()), [0, 0, 3, 1]);
}

#[test]
fn paths_messages_pointers_and_descriptors_are_scrubbed_before_they_are_stored() {
    let collector = Collector::start(APPS);
    let message = "1 validation error [type=missing, input_value={'town': 'Leeds'}, input_type=dict]";
    let failed = call("a")
        .outcome("thrown")
        .field("status", json!({"code": 2, "message": message}))
        .attr("url.path", "/orders/7/reset/9f86d081884c7d659a2feaa0c55ad015")
        .attr("url.template", "/orders/:order/*")
        .attr("toolwatch.validation", "failed")
        .attr("toolwatch.validation.pointer", "/to/ann@example.com");
    let descriptor = json!({"name": "a", "description": "Writes to ann@example.com"}).to_string();
    let registered = span("toolwatch.register")
        .attr("gen_ai.tool.name", "a")
        .attr("toolwatch.registration", "ok")
        .attr("toolwatch.descriptor.fingerprint", "00ff")
        .attr("toolwatch.descriptor", descriptor);
    send(&collector, "plain", &[], &[failed, registered]);
    let stored = everything(&collector);
    for gone in ["Leeds", "9f86d081884c", "ann@"] {
        assert!(!stored.contains(gone), "{gone}");
    }
    for kept in ["/orders/7/reset/:id", "/orders/:order/*", "/to/[email]", "Writes to [email]", "input_value=[input]"] {
        assert!(stored.contains(kept), "{kept}");
    }
}
