//! The `/metrics` page, and the collector's own traces.

use std::process::Command;

use crate::support::{Collector, call, eventually, export, export_with, span};

const CALLS: &str = "toolwatch_tool_calls_total";
const SYMPTOMS: &str = "toolwatch_tool_symptoms_total";

#[test]
fn every_metric_counts_what_it_says_and_the_page_passes_promtool() {
    let collector = Collector::start("");
    let missed = |device| call("a").outcome("deadline_missed").millis(10_000).attr("toolwatch.device", device);
    let spans = [
        call("a").attr("toolwatch.sample_weight", 10),
        call("a").attr("toolwatch.frozen", true).millis(50_000),
        call("a").outcome("thrown").attr("error.type", "Type\"Error\n"),
        call("a")
            .outcome("invalid_input")
            .attr("toolwatch.validation", "failed")
            .attr("toolwatch.validation.keyword", "enum"),
        missed("glasses"),
        missed("desktop"),
        call("heavy").attr("toolwatch.sample_weight", 1e12),
        call("light").attr("toolwatch.sample_weight", -5),
        span("toolwatch.register").attr("gen_ai.tool.name", "a").attr("toolwatch.registration", "failed"),
        span("toolwatch.drops").attr("toolwatch.drop.reason", "queue_full").attr("toolwatch.drop.count", 7),
    ];
    let resource = [
        ("service.name", "shop".into()),
        ("service.version", "1.2".into()),
        ("deployment.environment.name", "prod".into()),
    ];
    collector.send(&export_with(&resource, spans.map(|span| span.json())));
    collector.settle();
    for (name, labels, expected) in [
        (CALLS, &[("app", "shop"), ("env", "prod"), ("tool", "a"), ("outcome", "ok")][..], 11.0),
        (CALLS, &[("tool", "heavy")], 1000.0),
        (CALLS, &[("tool", "light")], 1.0),
        ("toolwatch_tool_duration_seconds_count", &[("tool", "a")], 14.0),
        ("toolwatch_tool_duration_seconds_bucket", &[("tool", "a"), ("le", "5")], 12.0),
        ("toolwatch_tool_duration_seconds_bucket", &[("tool", "a"), ("le", "10")], 14.0),
        ("toolwatch_tool_near_deadline_calls_total", &[], 2.0),
        ("toolwatch_tool_failures_total", &[("release", "1.2")], 2.0),
        ("toolwatch_tool_failures_total", &[("error_type", "deadline_missed")], 1.0),
        (SYMPTOMS, &[("symptom", "deadline_missed"), ("release", "1.2"), ("error_type", "deadline_missed")], 2.0),
        (SYMPTOMS, &[("symptom", "near_deadline")], 2.0),
        (SYMPTOMS, &[("symptom", "validation_failed"), ("error_type", "invalid_input")], 1.0),
        (SYMPTOMS, &[("symptom", "registration_failed")], 1.0),
        (SYMPTOMS, &[], 7.0),
        ("toolwatch_validation_failures_total", &[("keyword", "enum")], 1.0),
        ("toolwatch_registrations_total", &[("result", "failed")], 1.0),
        ("toolwatch_spans_dropped_total", &[("reason", "sdk_queue_full")], 7.0),
        ("toolwatch_spans_stored_total", &[], 10.0),
    ] {
        assert_eq!(collector.metric(name, labels), expected, "{name} {labels:?}");
    }
    assert_eq!(collector.sql("SELECT sum(calls) FROM calls_hourly"), "1016");

    let page = collector.get("/metrics").body;
    let file = collector.dir.path().join("metrics");
    std::fs::write(&file, &page).unwrap();
    let check =
        Command::new("promtool").args(["check", "metrics"]).stdin(std::fs::File::open(file).unwrap()).output().unwrap();
    assert!(check.status.success(), "{check:?}");

    let mut names: Vec<_> = page.lines().filter(|line| line.starts_with("toolwatch_")).map(without_values).collect();
    // These come and go with the judge's passes, and the tests of alerts pin them.
    names.retain(|name| !name.starts_with("toolwatch_incident") && !name.starts_with("toolwatch_judge_"));
    names.sort();
    names.dedup();
    insta::assert_snapshot!("metric_names", names.join("\n"));
}

fn without_values(series: &str) -> String {
    let values = regex::Regex::new(r#"="(\\.|[^"\\])*"| \S+$"#).unwrap();
    values.replace_all(series, "").into_owned()
}

#[test]
fn junk_names_overflow_without_evicting_real_tools() {
    let collector = Collector::start("[apps.shop]\nkeys = ['k']\ntools = ['named']");
    let send = |tools: Vec<String>| {
        let request =
            collector.post().query(&[("key", "k")]).json(&export("shop", tools.iter().map(|tool| call(tool).json())));
        assert_eq!(request.send().unwrap().status(), 200);
    };
    send(vec!["real".into()]);
    send((0..1000).map(|n| format!("junk{n}")).collect());
    send(vec!["real".into(), "named".into()]);
    let counts = ["real", "named", "__overflow__"].map(|tool| collector.metric(CALLS, &[("tool", tool)]));
    assert_eq!((counts, collector.metric(CALLS, &[])), ([2.0, 1.0, 901.0], 1003.0));
}

#[test]
fn junk_releases_and_error_types_overflow_and_keep_the_totals() {
    let collector = Collector::start("");
    for release in 0..15 {
        let calls = (0..15).flat_map(|n| {
            ["thrown", "handled"].map(|outcome| call("a").outcome(outcome).attr("error.type", format!("E{n}")).json())
        });
        let resource = [("service.name", "shop".into()), ("service.version", format!("1.{release}").into())];
        collector.send(&export_with(&resource, calls));
    }
    let page = collector.get("/metrics").body;
    for (name, series) in [("toolwatch_tool_failures_total", 11 * 11), (SYMPTOMS, 11 * 6)] {
        assert_eq!(page.lines().filter(|line| line.starts_with(name)).count(), series, "{name}");
        assert_eq!(collector.metric(name, &[]), 225.0, "{name}");
    }
}

#[test]
fn an_idle_series_expires_and_frees_its_place() {
    let collector = Collector::start("[metrics]\nmax_tools = 2\nidle_expiry = '3s'");
    let calls = |tool| collector.metric(CALLS, &[("tool", tool)]);
    collector.send(&export("shop", [call("idle").json(), call("busy").json()]));
    eventually("the idle series to go", || {
        collector.send(&export("shop", [call("busy").json()]));
        (calls("idle") == 0.0).then_some(())
    });
    collector.send(&export("shop", [call("new").json()]));
    assert!(calls("busy") > 1.0 && calls("new") == 1.0);
}

#[test]
fn the_collector_can_trace_itself_into_another() {
    let watcher = Collector::start("");
    let mut watched = Collector::start(&format!("[telemetry]\notlp_endpoint = '{}'", watcher.ingest));
    watched.send(&export("shop", [call("a").json()]));
    assert!(watched.stop().success());
    watcher.settle();
    assert_eq!(
        watcher.sql("SELECT DISTINCT app, name FROM spans ORDER BY name"),
        "toolwatch-collector\tdrain\ntoolwatch-collector\texport"
    );
}
