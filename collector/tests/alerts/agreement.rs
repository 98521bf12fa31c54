//! The same scenarios through the built-in evaluator, the Prometheus rules and Grafana's.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::scenarios::{CONFIG, Event, SCENARIOS, Scenario};
use crate::services::{BOTH, exported, list, promtool, read};
use crate::slack::Slack;
use crate::support::{Collector, Engine, eventually};

/// promtool's clock starts at zero and its samples are this far apart. The rules are judged at `END`.
const STEP: u32 = 20;
const END: u32 = 7 * 3600;

pub(crate) fn firing(collector: &Collector) -> Vec<Value> {
    list(&collector.api("/api/v1/alerts")["alerts"]).to_vec()
}

/// A rule that the built-in evaluator tripped.
struct Breach {
    app: String,
    tool: String,
    rule: String,
    summary: String,
}

#[test]
fn all_three_routes_trip_the_same_rules_with_the_same_figures_and_causes() {
    let slack = Slack::start(&[]);
    let breaches = built_in(&slack);
    let export = exported(CONFIG);
    let rules = read(export.path().join("prometheus/toolwatch.rules.yml"));
    let mut expected = BTreeMap::<&str, Vec<Value>>::new();
    for rule in list(&rules["groups"][0]["rules"]).iter().filter(|rule| rule["labels"]["severity"].is_string()) {
        let tripped = breaches.iter().filter(|breach| rule["labels"]["rule"] == breach.rule);
        expected.entry(rule["alert"].as_str().unwrap()).or_insert_with(|| {
            Vec::from_iter(tripped.map(|breach| rule_alert(breach, &rule["labels"]["severity"], &slack)))
        });
    }
    expected.insert("grafana_collector", Vec::new());
    for incident in breaches.chunk_by(|one, other| one.app == other.app) {
        let Breach { app, tool, .. } = &incident[0];
        let mut grafana = alert(&incident[0], &slack);
        grafana["exp_annotations"]["summary"] =
            incident.iter().map(|it| it.summary.clone() + "\n").collect::<String>().into();
        let mut prometheus = with_runbook_url(grafana.clone());
        if tool.is_empty() {
            prometheus["exp_annotations"]["leading"] = json!("");
        }
        expected.entry("ToolwatchIncident").or_default().push(prometheus);
        grafana["exp_labels"]["grafana_folder"] = json!("Toolwatch");
        grafana["exp_labels"]["subject"] = json!(format!("{app}/production/{tool}").trim_end_matches('/'));
        expected.entry(if tool.is_empty() { "grafana_app" } else { "grafana_tool" }).or_default().push(grafana);
    }
    let checks =
        expected.iter().map(|(name, alerts)| json!({ "eval_time": "7h", "alertname": name, "exp_alerts": alerts }));
    let test = json!({ "interval": format!("{STEP}s"), "input_series": input_series(), "alert_rule_test": Vec::from_iter(checks) });
    promtool(export.path(), BOTH, "7h", &[test]);
}

/// What the real binary fires for the scenarios, once that is what they expect and Slack has heard of each tool.
fn built_in(slack: &Slack) -> Vec<Breach> {
    let engine = Engine::start();
    let mut collector =
        Collector::start_with(CONFIG, &["--clickhouse-url", &engine.url, "--slack-webhook", &slack.url]);
    collector.stop();
    // Old calls that were not late cannot be sent, so the rows are written directly.
    let (mut calls, mut spans) = (Vec::new(), Vec::new());
    for Scenario { app, events, .. } in SCENARIOS {
        for &(ago, count, event) in *events {
            let (release, cause) = event.cause();
            let row = |seconds| {
                format!(
                    "SELECT now64(9) - {ago} - {seconds}, toFixedString(randomString(16), 16), '{app}', 'production', 'pay', '{release}'"
                )
            };
            if let Some((outcome, device, seconds)) = event.call() {
                let (validation, keyword, error_type) =
                    if event == Event::Sloppy { ("failed", cause, "") } else { ("passed", "", cause) };
                let (spends, late) = (event.spends_budget(), event == Event::Late);
                calls.push(format!(
                    "{}, '{outcome}', '{device}', '{validation}', {seconds}e9, {spends}, {late}, {count}, 10000, '{keyword}', '{error_type}'",
                    row(seconds)
                ));
            } else if let Event::Registration(result) = event {
                spans.push(format!(
                    "{}, 'register', map('toolwatch.registration', '{result}', 'error.type', '{cause}') FROM numbers({count})",
                    row(0)
                ));
            }
        }
    }
    let shared = "time, trace_id, app, environment, tool, release";
    let columns = "outcome, device, validation, duration_ns, spends_budget, late, weight, deadline_ms, validation_keyword, error_type";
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
    let breach = |alert: &Value| {
        let [app, tool, rule, summary] =
            ["app", "tool", "rule", "summary"].map(|key| alert[key].as_str().unwrap().to_owned());
        Breach { app, tool, rule, summary }
    };
    let breaches: Vec<_> = alerts.iter().map(breach).collect();
    let tripped: BTreeSet<_> = breaches.iter().map(|breach| (&*breach.app, &*breach.rule)).collect();
    let expected: BTreeSet<_> =
        SCENARIOS.iter().flat_map(|scenario| scenario.trips.iter().map(|rule| (scenario.app, *rule))).collect();
    assert_eq!(tripped, expected);
    breaches.iter().filter(|breach| !breach.tool.is_empty()).for_each(|breach| drop(leading(breach, slack)));
    breaches
}

/// The release and error type that the built-in route's message names, in the other routes' words.
fn leading(breach: &Breach, slack: &Slack) -> String {
    let message = slack.wait_for(&format!("pay in {} (", breach.app));
    let facts = regex::Regex::new(r"Leading release: (.+?)\\nLeading error type: (.+?)\\n").unwrap();
    let found = facts.captures(&message).unwrap_or_else(|| panic!("no leading release in {message}"));
    format!("release {}, error type {}", &found[1], &found[2])
}

/// What every alert about `breach` must hold.
fn alert(breach: &Breach, slack: &Slack) -> Value {
    let Breach { app, tool, rule, summary } = breach;
    let mut labels = json!({ "app": app, "env": "production", "console_url": "https://watch.example" });
    let mut annotations = json!({
        "summary": summary,
        "calls_path": format!("/calls?app={app}&environment=production&tool={tool}&since=1h"),
        "runbook_path": format!("/runbooks#{rule}"),
    });
    if !tool.is_empty() {
        (labels["tool"], annotations["leading"]) = (json!(tool), json!(leading(breach, slack)));
    }
    json!({ "exp_labels": labels, "exp_annotations": annotations })
}

fn with_runbook_url(mut alert: Value) -> Value {
    let path = alert["exp_annotations"]["runbook_path"].as_str().unwrap();
    alert["exp_annotations"]["runbook_url"] = json!(format!("https://watch.example{path}"));
    alert
}

/// The single rule's alert that Prometheus must raise for `breach`.
fn rule_alert(breach: &Breach, severity: &Value, slack: &Slack) -> Value {
    let mut alert = with_runbook_url(alert(breach, slack));
    (alert["exp_labels"]["rule"], alert["exp_labels"]["severity"]) = (json!(breach.rule), severity.clone());
    if breach.app == "strict" {
        alert["exp_labels"]["scope"] = json!(r#"app="strict""#);
    }
    alert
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
    let (release, error_type) = event.cause();
    let cause = format!("release='{release}', error_type='{error_type}'");
    let symptom = |name: &str| ("tool_symptoms_total", format!("symptom='{name}', {cause}"));
    let counters = match (event, event.call()) {
        (Event::Registration(result), _) => vec![
            Some(("registrations_total", format!("result='{result}'"))),
            (result == "failed").then(|| symptom("registration_failed")),
        ],
        (Event::Late, _) | (_, None) => vec![Some(("late_calls_total", String::new()))],
        (_, Some((outcome, device, seconds))) => vec![
            Some(("tool_calls_total", format!("device='{device}', outcome='{outcome}'"))),
            Some(("tool_duration_seconds_count", format!("device='{device}'"))),
            event.spends_budget().then(|| ("tool_failures_total", cause.clone())),
            matches!(outcome, "deadline_missed" | "invalid_input" | "stale" | "handled").then(|| symptom(outcome)),
            (seconds > 8).then(|| ("tool_near_deadline_calls_total", String::new())),
            (seconds > 8).then(|| symptom("near_deadline")),
            (event == Event::Sloppy).then(|| ("validation_failures_total", "keyword='type'".into())),
            (event == Event::Sloppy).then(|| symptom("validation_failed")),
        ],
    };
    counters.into_iter().flatten().collect()
}
