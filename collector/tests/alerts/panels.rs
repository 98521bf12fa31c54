//! Every panel's and variable's query, expanded as Grafana would, on real ClickHouse and Prometheus.

use std::collections::BTreeMap;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::grafana::dashboards;
use crate::services::{Service, exported, list, succeed};
use crate::support::{Collector, Process, call, eventually, export_with, free_port, span, toolwatch};

/// The rows that each panel and variable gives, by its title or name.
type Results = BTreeMap<String, Vec<Value>>;

fn expand(sql: &str, chosen: &[(&str, &str)]) -> String {
    let sql = sql
        .replace("$__timeFilter(time)", "time >= now() - INTERVAL 6 HOUR AND time <= now() + 1")
        .replace("$__interval_s", "180")
        .replace("$__timeInterval(time)", "toStartOfInterval(toDateTime(time), INTERVAL 180 second)");
    let variable = regex::Regex::new(r"\$\{(\w+):percentencode\}").unwrap();
    let sql = variable.replace_all(&sql, |found: &regex::Captures| {
        let unset = if matches!(&found[1], "trace" | "session") { "" } else { ".*" };
        let value = chosen.iter().find(|(name, _)| *name == &found[1]).map_or(unset, |(_, value)| value);
        utf8_percent_encode(value, NON_ALPHANUMERIC).to_string()
    });
    assert!(!sql.contains('$'), "an unknown macro in {sql}");
    sql.into_owned()
}

fn run_sql(data_dir: &std::path::Path, chosen: &[(&str, &str)]) -> Results {
    let rows = |sql: &Value| {
        let sql = expand(sql.as_str().unwrap(), chosen);
        let output = succeed(toolwatch().args(["sql", "--format", "JSONEachRow", "--data-dir"]).arg(data_dir).arg(sql));
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>()
    };
    let mut results = Results::new();
    for dashboard in dashboards() {
        for variable in list(&dashboard["templating"]["list"]).iter().filter(|variable| variable["type"] == "query") {
            results.entry(variable["name"].as_str().unwrap().to_owned()).or_insert_with(|| rows(&variable["query"]));
        }
        for panel in list(&dashboard["panels"]).iter().filter(|panel| panel["targets"][0]["rawSql"].is_string()) {
            let found = rows(&panel["targets"][0]["rawSql"]);
            let links = panel["fieldConfig"]["defaults"]["links"].to_string();
            for column in links.split("__data.fields.").skip(1).filter_map(|rest| rest.split(':').next()) {
                assert!(found.iter().all(|row| row.get(column).is_some()), "{} has no column {column}", panel["title"]);
            }
            assert!(results.insert(panel["title"].as_str().unwrap().to_owned(), found).is_none());
        }
    }
    results
}

fn total<'a>(rows: impl IntoIterator<Item = &'a Value>, column: &str) -> f64 {
    rows.into_iter().map(|row| row[column].as_f64().unwrap_or_else(|| panic!("no number {column} in {row}"))).sum()
}

#[track_caller]
fn assert_first(rows: &[Value], expected: &Value) {
    for (column, value) in expected.as_object().unwrap() {
        assert_eq!(&rows[0][column], value, "{column} in {}", rows[0]);
    }
}

const ODD_APP: &str = r"it's \' odd, & 100%";

/// 100 weighted calls of shop's `pay`, half in a healthy release and half in a bad one, and one call of another app.
fn send_known_traffic(collector: &Collector) -> String {
    let send = |app: &str, release: &str, device: &str, spans: Vec<Value>| {
        let resource = [
            ("service.name", app),
            ("service.version", release),
            ("deployment.environment.name", "production"),
            ("toolwatch.device", device),
        ];
        assert_eq!(collector.send(&export_with(&resource.map(|(key, value)| (key, json!(value))), spans)).status, 200);
    };
    let pay = |outcome, weight: u32| {
        call("pay")
            .outcome(outcome)
            .millis(64)
            .ago(Duration::from_secs(20))
            .attr("toolwatch.sample_weight", weight)
            .attr("session.id", outcome)
    };
    let record = |name| span(name).attr("gen_ai.tool.name", "pay");
    let thrown = pay("thrown", 8).attr("error.type", "TypeError").attr("exception.message", "no cart").json();
    let mut backend = span("POST /pay").json();
    (backend["traceId"], backend["parentSpanId"]) = (thrown["traceId"].clone(), thrown["spanId"].clone());
    let trace = thrown["traceId"].as_str().unwrap().to_owned();
    let sloppy = pay("ok", 4).attr("toolwatch.validation", "failed").attr("toolwatch.validation.pointer", "/amount");
    let bad_release = vec![
        thrown,
        pay("ok", 32).json(),
        pay("ok", 1).attr("toolwatch.deadline_ms", 70).json(),
        pay("deadline_missed", 2).millis(10_000).json(),
        sloppy.attr("toolwatch.validation.keyword", "type").json(),
        pay("stale", 3).attr("url.path", "/home").attr("toolwatch.registered_path", "/cart").json(),
        record("toolwatch.register")
            .attr("toolwatch.registration", "failed")
            .attr("exception.message", "Duplicate name")
            .json(),
        record("toolwatch.late_result")
            .millis(12_000)
            .attr("toolwatch.late.outcome", "ok")
            .attr("toolwatch.read_only", false)
            .json(),
    ];
    send("shop", "1.0", "desktop", vec![pay("ok", 50).ago(Duration::from_secs(300)).json()]);
    send("shop", "2.0", "glasses", bad_release);
    send("backend", "7", "other", vec![backend]);
    send(ODD_APP, "1.0", "mobile", vec![call("other").json()]);
    collector.settle();
    trace
}

#[test]
fn the_budget_panel_takes_each_tools_target_from_the_config() {
    let overrides = [("tool = 'pay'", 0.5), ("app = 'shop'", 0.8), (r#"app = "it's \\' odd, & 100%""#, 0.999)];
    let config = overrides.map(|(scope, target)| format!("[[alerts.overrides]]\n{scope}\ntarget = {target}\n"));
    let collector = Collector::start(&config.concat());
    send_known_traffic(&collector);
    succeed(collector.command("export").args(["grafana", "--out", "out"]));
    let fleet = std::fs::read_to_string(collector.dir.path().join("out/dashboards/fleet.json")).unwrap();
    let fleet: Value = serde_json::from_str(&fleet).unwrap();
    let panel = list(&fleet["panels"]).iter().find(|panel| panel["title"] == "Error budgets").unwrap();
    let sql = expand(panel["targets"][0]["rawSql"].as_str().unwrap(), &[]);
    assert_eq!(
        collector.sql(&format!("SELECT tool, target_percent, percent_left FROM ({sql})")),
        "pay\t80\t50\nother\t99.9\t100"
    );
    let budgets = collector.api("/api/v1/budgets");
    assert_eq!([&budgets["budgets"][0]["remaining"], &budgets["budgets"][1]["target"]], [0.5, 0.999]);
}

#[test]
fn every_clickhouse_panel_shows_the_right_figures_and_obeys_the_variables() {
    let collector = Collector::start_embedded("");
    let trace = send_known_traffic(&collector);
    let data = collector.dir.path().join("data");
    let shop = run_sql(&data, &[("app", "shop"), ("environment", "production"), ("trace", &trace)]);
    let firsts = json!({
        "Calls": { "calls": 100 },
        "Failure rate": { "rate": 0.1 },
        "Deadline misses": { "misses": 2 },
        "Validation failures": { "failures": 4 },
        "Stale calls": { "stale": 3 },
        "Sessions with a failure": { "sessions": 2 },
        "Tools": { "tool": "pay", "calls": 100, "failed_percent": 10, "missed": 2, "invalid": 4, "stale": 3, "p95_ms": 64 },
        "Error budgets": { "tool": "pay", "target_percent": 99, "all_calls": 100, "failures": 10, "percent_left": -900 },
        "Failed registrations": { "tool": "pay", "error": "Duplicate name", "failures": 1 },
        "Validation failures by field": { "field": "/amount", "keyword": "type", "calls": 4, "accepted": 4 },
        "Stale calls by route": { "called_on": "/home", "mostly_registered_on": "/cart", "calls": 3 },
        "Late results": { "on_device": "glasses", "ended_as": "ok", "read_only": "false", "slowest_ms": 12000 },
        "Latency against the deadline": { "deadline": 10000 },
        "Errors": { "type": "TypeError", "message": "no cart", "calls": 8, "latest_trace": trace },
        "Trace": { "traceID": trace, "operationName": "execute_tool pay", "duration": 64, "parentSpanID": "" },
        "Failing tools by release": { "release": "2.0", "failed_percent": 20, "replaced": "1.0", "percent_before": 0 },
        "environment": { "value": "production" },
        "tool": { "value": "pay" },
        "release": { "value": "1.0" },
        "device": { "value": "desktop" },
        "app": { "value": ODD_APP },
    });
    firsts.as_object().unwrap().iter().for_each(|(panel, expected)| assert_first(&shop[panel], expected));
    for (panel, series, column, expected) in [
        ("Calls by device", "glasses", "calls", 50.0),
        ("Failures by tool", "shop / pay", "failures", 10.0),
        ("Outcomes", "ok", "calls", 87.0),
        ("Calls by release", "shop 1.0", "calls", 50.0),
        ("Failures by release", "shop 2.0", "failures", 10.0),
    ] {
        assert_eq!(total(shop[panel].iter().filter(|row| row["series"] == series), column), expected, "{panel}");
    }
    let rows = ["under 0.1 s", "5 s or more", "over 80% of deadline", "PAST DEADLINE"];
    assert_eq!(rows.map(|row| total(&shop["Latency heat map"], row)), [97.0, 0.0, 1.0, 2.0]);
    assert!(total(&shop["Share of calls that went wrong"], "failed") > 0.08);
    assert_eq!((total(&shop["Releases"], "failed_percent"), shop["Latest calls"].len()), (20.0, 7));
    assert_eq!(
        (&shop["Trace"][1]["serviceName"], &shop["Trace"][1]["parentSpanID"]),
        (&json!("backend"), &shop["Trace"][0]["spanID"])
    );
    assert!(list(&shop["Trace"][0]["tags"]).contains(&json!({ "key": "error.type", "value": "TypeError" })));

    let fleet = dashboards().into_iter().find(|dashboard| dashboard["uid"] == "toolwatch-fleet").unwrap();
    let calls = |name, value| {
        collector.sql(&expand(fleet["panels"][0]["targets"][0]["rawSql"].as_str().unwrap(), &[(name, value)]))
    };
    let counts = [
        calls("app", ".*"),
        calls("app", ODD_APP),
        calls("tool", "pay"),
        calls("release", "1.0"),
        calls("device", "glasses"),
        calls("environment", "x"),
    ];
    assert_eq!(counts, ["101", "1", "100", "51", "50", "0"]);
}

#[test]
fn every_panel_works_on_the_demos_data() {
    let (export, admin) = (exported(""), format!("127.0.0.1:{}", free_port()));
    let mut demo = toolwatch();
    demo.args([
        "demo",
        "--history",
        "2h",
        "--ingest-addr",
        "127.0.0.1:0",
        "--app-addr",
        "127.0.0.1:0",
        "--admin-addr",
        &admin,
        "--data-dir",
    ]);
    let _demo = Process::spawn(demo.arg(export.path()), &export.path().join("demo.log"));
    let prometheus = Service::prometheus(export.path(), &[&admin], &[]);
    let value = |expression: &str| prometheus.query(expression).first().map(|(_, value)| *value);
    let live_calls = eventually("live calls to be stored", || {
        value("sum(toolwatch_tool_calls_total) and on () rate(toolwatch_insert_duration_seconds_count[1m]) > 0")
    });

    let results = eventually("the calls that the metrics counted", || {
        Some(run_sql(&export.path().join("demo"), &[]))
            .filter(|results| total(&results["Calls"], "calls") >= live_calls && !results["Errors"].is_empty())
    });
    for panel in [
        "Tools",
        "Outcomes",
        "Latency heat map",
        "Latest calls",
        "Releases",
        "Failing tools by release",
        "app",
        "tool",
        "release",
        "device",
    ] {
        assert!(!results[panel].is_empty(), "{panel} is empty");
    }
    assert!((0.0001..0.5).contains(&total(&results["Failure rate"], "rate")));

    let fleet = dashboards().into_iter().find(|dashboard| dashboard["uid"] == "toolwatch-fleet").unwrap();
    let goals = list(&fleet["panels"]).iter().find(|panel| panel["title"] == "Goals").unwrap();
    let rate = eventually("the goal's rate", || value(goals["targets"][0]["expr"].as_str().unwrap()));
    assert!((0.05..0.95).contains(&rate), "{rate}");

    let health = dashboards().into_iter().find(|dashboard| dashboard["uid"] == "toolwatch-collector").unwrap();
    for panel in list(&health["panels"]) {
        for target in list(&panel["targets"]) {
            let (title, found) = (
                panel["title"].as_str().unwrap(),
                value(&target["expr"].as_str().unwrap().replace("$__rate_interval", "1m")),
            );
            let right = match title {
                "Collectors up" => found == Some(1.0),
                "Collectors without ClickHouse" | "Spans lost since start" | "Failed inserts a second" => {
                    found == Some(0.0)
                }
                "Spans accepted since start" | "Insert time" | "Resident memory" => found > Some(0.0),
                "Spans dropped since start" => found.is_none_or(|dropped| dropped > 0.0),
                _ => found >= Some(0.0),
            };
            assert!(right, "{title}: {found:?}");
        }
    }
}
