//! The same scenarios through the built-in evaluator, the Prometheus rules and Grafana's queries.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::scenarios::{CONFIG, Event, SCENARIOS, Scenario};
use crate::services::{exported, grafana_rules, list, promtool, read};
use crate::support::{Collector, Engine, eventually};

/// promtool's clock starts at zero and its samples are this far apart. The rules are judged at `END`.
const STEP: u32 = 20;
const END: u32 = 7 * 3600;

pub(crate) fn firing(collector: &Collector) -> Vec<Value> {
    list(&collector.api("/api/v1/alerts")["alerts"]).to_vec()
}

#[test]
fn all_three_routes_trip_the_same_rules_with_the_same_figures() {
    let alerts = built_in();
    let export = exported(CONFIG);
    let rules = read(export.path().join("prometheus/toolwatch.rules.yml"));
    let names: BTreeMap<_, _> = list(&rules["groups"][0]["rules"])
        .iter()
        .filter(|rule| rule["labels"]["scope"].is_null())
        .filter_map(|rule| Some((rule["labels"]["rule"].as_str()?, (&rule["alert"], &rule["labels"]))))
        .collect();
    let alert_tests = names.iter().map(|(rule, (name, labels))| {
        let expected: Vec<_> =
            alerts.iter().filter(|alert| alert["rule"] == *rule).map(|alert| as_prometheus(alert, labels)).collect();
        json!({ "eval_time": "7h", "alertname": name, "exp_alerts": expected })
    });

    // Grafana shows, for each tool and severity, the first rule in the catalogue's order.
    let mut shown = BTreeMap::new();
    for Scenario { app, trips, .. } in SCENARIOS {
        for rule in *trips {
            let labels = format!("{{app=\"{app}\", rule=\"{rule}\"}}");
            shown
                .entry((app, names[rule].1["severity"].to_string()))
                .or_insert(json!({ "labels": labels, "value": 1 }));
        }
    }
    let worst: Vec<_> = grafana_rules(export.path())
        .iter()
        .map(|rule| format!("({})", rule["data"][1]["model"]["expr"].as_str().unwrap()))
        .collect();
    let expr = format!("count by (app, rule) ({})", worst.join(" or "));

    let test = json!({
        "interval": format!("{STEP}s"),
        "input_series": input_series(),
        "alert_rule_test": alert_tests.collect::<Vec<_>>(),
        "promql_expr_test": [{ "expr": expr, "eval_time": "7h", "exp_samples": shown.values().collect::<Vec<_>>() }],
    });
    promtool(export.path(), "7h", &[test]);
}

/// What the real binary fires for the scenarios, once that is what they expect.
fn built_in() -> Vec<Value> {
    let engine = Engine::start();
    let mut collector = Collector::start_with(CONFIG, &["--clickhouse-url", &engine.url]);
    collector.stop();
    // Old calls that were not late cannot be sent, so the rows are written directly.
    let (mut calls, mut spans) = (Vec::new(), Vec::new());
    for Scenario { app, events, .. } in SCENARIOS {
        for &(ago, count, event) in *events {
            let row = |seconds| {
                format!(
                    "SELECT now64(9) - {ago} - {seconds}, toFixedString(randomString(16), 16), '{app}', 'production', 'pay'"
                )
            };
            if let Some((outcome, device, seconds)) = event.call() {
                let validation = if event == Event::Sloppy { "failed" } else { "passed" };
                let (spends, late) = (event.spends_budget(), event == Event::Late);
                calls.push(format!(
                    "{}, '{outcome}', '{device}', '{validation}', {seconds}e9, {spends}, {late}, {count}, 10000",
                    row(seconds)
                ));
            } else if let Event::Registration(result) = event {
                spans.push(format!(
                    "{}, 'register', map('toolwatch.registration', '{result}') FROM numbers({count})",
                    row(0)
                ));
            }
        }
    }
    let shared = "time, trace_id, app, environment, tool";
    let columns = "outcome, device, validation, duration_ns, spends_budget, late, weight, deadline_ms";
    engine.sql(&format!("INSERT INTO toolwatch.calls ({shared}, {columns}) {}", calls.join(" UNION ALL ")));
    engine.sql(&format!(
        "INSERT INTO toolwatch.spans ({shared}, record, other_attributes) {}",
        spans.join(" UNION ALL ")
    ));

    // A collector that has just started judges silence only for apps that were silent before, so make all of them so.
    let silent = SCENARIOS.iter().map(|scenario| {
        json!({
            "app": scenario.app, "environment": "production", "tool": "", "since": "2020-01-01T00:00:00Z",
            "rules": { "app_silent": "" }, "critical": false, "closed": false, "announced": true,
        })
    });
    let state = json!({ "version": 1, "incidents": silent.collect::<Vec<_>>() });
    std::fs::write(collector.dir.path().join("data/alerts.json"), state.to_string()).unwrap();
    collector.restart();

    let alerts = eventually("a full evaluation", || {
        Some(firing(&collector)).filter(|alerts| alerts.iter().all(|alert| alert["summary"] != ""))
    });
    let tripped: BTreeSet<_> =
        alerts.iter().map(|alert| (alert["app"].as_str().unwrap(), alert["rule"].as_str().unwrap())).collect();
    let expected: BTreeSet<_> =
        SCENARIOS.iter().flat_map(|scenario| scenario.trips.iter().map(|rule| (scenario.app, *rule))).collect();
    assert_eq!(tripped, expected);
    alerts
}

/// The alert that Prometheus must raise where the built-in evaluator raised `alert`.
fn as_prometheus(alert: &Value, rule_labels: &Value) -> Value {
    let [app, tool, rule] = ["app", "tool", "rule"].map(|key| alert[key].as_str().unwrap());
    let mut labels = rule_labels.clone();
    (labels["app"], labels["env"]) = (json!(app), json!("production"));
    if app == "strict" {
        labels["scope"] = json!(r#"app="strict""#);
    }
    let mut annotations = json!({
        "summary": alert["summary"],
        "calls_path": format!("/calls?app={app}&environment=production&tool={tool}&since=1h"),
        "runbook_path": format!("/runbooks#{rule}"),
        "runbook_url": format!("http://127.0.0.1:9464/runbooks#{rule}"),
    });
    if !tool.is_empty() {
        let events = SCENARIOS.iter().find(|scenario| scenario.app == app).unwrap().events;
        labels["tool"] = json!(tool);
        annotations["leading"] = json!(if events.iter().any(|(_, _, event)| event.spends_budget()) {
            "TypeError in release 1.4.2"
        } else {
            ""
        });
    }
    json!({ "exp_labels": labels, "exp_annotations": annotations })
}

/// The scenarios as a collector's metrics: each series appears with its first events already counted.
fn input_series() -> Vec<Value> {
    let mut steps = BTreeMap::<String, Vec<(u32, u32)>>::new();
    for Scenario { app, events, .. } in SCENARIOS {
        for &(ago, count, event) in *events {
            for (metric, labels) in counters(event) {
                let series = format!(
                    "toolwatch_{metric}{{app='{app}', env='production', tool='pay', job='j', instance='i', {labels}}}"
                );
                steps.entry(series).or_default().push((END - ago, count));
            }
        }
    }
    let counters = steps.iter().map(|(series, steps)| {
        let value = |time| steps.iter().filter(|(at, _)| *at <= time).map(|(_, count)| count).sum::<u32>();
        let values: Vec<_> = (0..=END / STEP)
            .map(|step| value(step * STEP))
            .map(|n| if n == 0 { "_".into() } else { n.to_string() })
            .collect();
        json!({ "series": series, "values": values.join(" ") })
    });
    let collector = [("process_start_time_seconds", 0), ("toolwatch_build_info", 1), ("up", 1)]
        .map(|(metric, value)| json!({ "series": format!("{metric}{{job='j', instance='i'}}"), "values": format!("{value}x{}", END / STEP) }));
    counters.chain(collector).collect()
}

fn counters(event: Event) -> Vec<(&'static str, String)> {
    match (event, event.call()) {
        (Event::Registration(result), _) => vec![("registrations_total", format!("result='{result}'"))],
        (Event::Late, _) | (_, None) => vec![("late_calls_total", String::new())],
        (_, Some((outcome, device, seconds))) => [
            Some(("tool_calls_total", format!("device='{device}', outcome='{outcome}'"))),
            Some(("tool_duration_seconds_count", format!("device='{device}'"))),
            event.spends_budget().then(|| ("tool_failures_total", "release='1.4.2', error_type='TypeError'".into())),
            (seconds > 8).then(|| ("tool_near_deadline_calls_total", String::new())),
            (event == Event::Sloppy).then(|| ("validation_failures_total", "keyword='type'".into())),
        ]
        .into_iter()
        .flatten()
        .collect(),
    }
}
