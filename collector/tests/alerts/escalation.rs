//! On the metric routes, an outage that begins in an old warning is news, and any other is not.

use std::process::Command;

use serde_json::{Value, json};

use crate::incidents::CONSOLE;
use crate::prometheus::scraped;
use crate::services::{BOTH, exported, grafana_rules, list, promtool, read, succeed};

type Series<'a> = [(&'a str, &'a str)];

/// Trips `failed_registrations` from the first minute on.
const WARNING: (&str, &str) = ("toolwatch_registrations_total{app='shop', tool='pay', result='failed',", "0+10x30");

/// A promtool test in samples a minute apart: in which minutes, up to `end`, the second alert begins,
/// in Prometheus and in Grafana.
fn begins(name: &str, series: &Series, end: u32, minutes: [&[u32]; 2]) -> Value {
    let checks = (1..=end).flat_map(|minute| {
        ["ToolwatchEscalation", "grafana_.+_escalation"].into_iter().zip(minutes).map(move |(alert, minutes)| {
            let alerts = format!("ALERTS{{alertname=~'{alert}'}}");
            json!({
                "expr": format!("count({alerts} unless {alerts} offset 1m) or vector(0)"),
                "eval_time": format!("{minute}m"),
                "exp_samples": [{ "labels": "{}", "value": u8::from(minutes.contains(&minute)) }],
            })
        })
    });
    json!({ "name": name, "interval": "1m", "input_series": scraped(series), "promql_expr_test": Vec::from_iter(checks) })
}

/// `test`, which must also show this rule first in both routes' messages at `minute`.
fn showing(mut test: Value, minute: u32, level: &str, rule: &str, summaries: [&str; 2]) -> Value {
    let path = format!("/runbooks#{rule}");
    let mut grafana = json!({
        "exp_labels": { "console_url": "https://watch.example" },
        "exp_annotations": { "summary": summaries[0], "runbook_path": path },
    });
    let (mut calls, mut leading) = ("/calls?app=&environment=&tool=&since=1h", "");
    if level == "tool" {
        (calls, leading) = ("/calls?app=shop&environment=&tool=pay&since=1h", "release not set, error type not set");
        (grafana["exp_labels"]["app"], grafana["exp_labels"]["tool"]) = (json!("shop"), json!("pay"));
    }
    let mut prometheus = grafana.clone();
    prometheus["exp_annotations"] = json!({
        "summary": summaries.concat(), "runbook_path": path, "runbook_url": format!("https://watch.example{path}"),
        "calls_path": calls, "leading": leading,
    });
    grafana["exp_labels"]["grafana_folder"] = json!("Toolwatch");
    if level == "tool" {
        grafana["exp_labels"]["subject"] = json!("shop//pay");
        (grafana["exp_annotations"]["calls_path"], grafana["exp_annotations"]["leading"]) =
            (json!(calls), json!(leading));
    }
    let alerts = [("ToolwatchEscalation".to_owned(), prometheus), (format!("grafana_{level}_escalation"), grafana)];
    let check = |(name, alert)| json!({ "eval_time": format!("{minute}m"), "alertname": name, "exp_alerts": [alert] });
    test["alert_rule_test"] = json!(alerts.map(check));
    test
}

#[test]
fn an_outage_in_an_old_warning_is_announced_once_with_its_critical_rule() {
    let tool = begins("two outages", &[WARNING, ("failures", "0x11 10x16 20x1")], 30, [&[12, 29]; 2]);
    let down = "Tool down: 100.0% of calls failed in 2m (threshold 50%)\n";
    let warning = "Failed registrations: 100.0% of registrations failed in 10m (threshold 10%)\n";
    let stops = [
        ("toolwatch_spool_oldest_age_seconds{", "500x11 stale"),
        ("toolwatch_build_info{", "1x11 stale"),
        ("up{", "1x11 0x4"),
    ];
    let collector = begins("the collector stops", &stops, 16, [&[13]; 2]);
    let gone = "Collector down: 1 collector(s) did not answer in 1m (threshold 1)\n";
    let tests = [
        showing(tool, 12, "tool", "tool_down", [down, warning]),
        showing(collector, 13, "collector", "collector_down", [gone, ""]),
        begins("a long outage in a young warning", &[WARNING, ("failures", "0x3 10+10x14")], 18, [&[]; 2]),
        // Grafana does not see an outage that came and went between the moments that it looks at.
        begins("a relapse", &[WARNING, ("failures", "0x5 10x5 20x4")], 16, [&[], &[12]]),
        begins("no warning", &[("failures", "0x11 10x2")], 14, [&[]; 2]),
    ];
    promtool(exported(CONSOLE).path(), BOTH, "1m", &tests);
}

#[test]
fn alertmanager_takes_an_escalation_to_slack_and_leaves_resolved_to_the_incident() {
    let export = exported("");
    let file = export.path().join("prometheus/alertmanager.yml");
    let route = ["config", "routes", "test", "alertname=ToolwatchEscalation", "--config.file"];
    let name = succeed(Command::new("amtool").args(route).arg(&file));
    let config = read(file);
    let receiver = list(&config["receivers"]).iter().find(|receiver| receiver["name"] == name.trim()).unwrap();
    assert_eq!(receiver["slack_configs"][0]["send_resolved"], false);
}

#[test]
fn never_turns_it_off() {
    let export = exported("alerts.escalate_after = 'never'");
    assert!(!read(export.path().join(BOTH[0])).to_string().contains("Escalation"));
    assert_eq!(grafana_rules(export.path()).len(), 3);
    let file = read(export.path().join("grafana/provisioning/alerting/toolwatch-rules.yaml"));
    assert_eq!(list(&file["deleteRules"]).len(), 2);
}
