//! The metric routes give one message and one "resolved" for an incident, whatever rules come and go in it.

use serde_json::{Value, json};

use crate::grafana_stand_in;
use crate::prometheus::scraped;
use crate::services::{BOTH, Service, exported, promtool};
use crate::slack::{Slack, assert_holds};
use crate::support::{Collector, call, eventually, span};
use crate::traffic::{fail, recover, send};

pub(crate) const CONSOLE: &str = "console_url = 'https://watch.example'\n";

#[test]
fn a_rule_that_joins_late_sends_nothing_through_real_prometheus_and_alertmanager() {
    let export = exported(&format!("{CONSOLE}alerts.resolve_after = '1s'"));
    let (collector, channels) = (Collector::start(""), [Slack::start(&[]), Slack::start(&[])]);
    let alertmanagers = [
        Service::alertmanager(&export.path().join("prometheus"), &channels[0].url),
        Service::alertmanager(&grafana_stand_in::alertmanager(export.path()), &channels[1].url),
    ];
    let prometheus = Service::prometheus(export.path(), &collector.admin, &alertmanagers);
    let tool = "pay<!here>\"";
    let ten = |one: &dyn Fn() -> Value| send(&collector, "production", (0..10).map(|_| one()));
    fail(&collector, "production", "day_old_backlog", 100, 23 * 3600);
    fail(&collector, "production", "delayed", 10, 200);
    ten(&|| call(tool).outcome("stale").json());
    ten(&|| call("hangs").outcome("deadline_missed").attr("toolwatch.device", "desktop").json());
    ten(&|| call("picky").outcome("invalid_input").attr("error.type", "<Zod>").json());
    let register = || span("toolwatch.register").attr("gen_ai.tool.name", "twice");
    ten(&|| register().attr("toolwatch.registration", "failed").attr("error.type", "InvalidStateError").json());

    for slack in &channels {
        for (tool, summary, rule, error_type) in [
            ("delayed", "100.0% of calls failed in 2m (threshold 50%)", "tool_down", "TypeError"),
            ("pay&lt;!here&gt;\\\"", "100.0% of calls were stale in 10m (threshold 5%)", "stale_calls", "stale"),
            ("hangs", "100.0% of calls missed their deadline", "deadline_misses", "deadline_missed"),
            ("picky", "100.0% of calls failed on their input", "invalid_input", "&lt;Zod&gt;"),
            ("twice", "100.0% of registrations failed", "failed_registrations", "InvalidStateError"),
        ] {
            let message = slack.wait_for(&format!("Firing: {tool} in shop (production)"));
            let leading = format!("\\nLeading: `release 1.4.2, error type {error_type}`\\n");
            assert_holds(&message, &[summary, &leading, &format!("<https://watch.example/runbooks#{rule}|Runbook>")]);
            assert!(!message.contains("<!"), "{message}");
        }
        let calls = "calls?app=shop&amp;environment=production&amp;tool=pay%3C%21here%3E%22&amp;since=1h|Calls>";
        assert_holds(&slack.wait_for("Firing: pay"), &[&format!("<https://watch.example/{calls}")]);
    }

    // Three rules join, two of them critical. The marker's message waits longer than an update would.
    fail(&collector, "production", tool, 60, 0);
    fail(&collector, "production", "marker", 10, 0);
    eventually("four rules", || (prometheus.query("ALERTS{rule!='', tool=~'pay.+'}").len() == 4).then_some(()));
    channels.iter().for_each(|slack| drop(slack.wait_for("marker")));
    recover(&collector, tool);
    for slack in &channels {
        assert_holds(&slack.wait_for("Resolved: pay"), &["No rule trips any more.", "|Calls>"]);
        let messages = slack.messages();
        let about_pay = messages.iter().filter(|message| message.contains(": pay")).count();
        assert_eq!((about_pay, messages.len()), (2, 7), "{messages:#?}");
    }
}

/// A promtool test in samples 30 s apart: how many of these alerts fire at given times.
fn open(alert: &str, series: &[(&str, &str)], expected: &[(&str, u32)]) -> Value {
    let expr = format!("count(ALERTS{{alertname='{alert}', app='shop'}}) or vector(0)");
    let checks = expected.iter().map(
        |(time, count)| json!({ "expr": expr, "eval_time": time, "exp_samples": [{ "labels": "{}", "value": count }] }),
    );
    json!({ "name": alert, "interval": "30s", "input_series": scraped(series), "promql_expr_test": Vec::from_iter(checks) })
}

#[test]
fn an_incident_outlasts_a_lull_and_a_restart() {
    // Ten failures at 2m trip the rule until 3m30s, and the next ten come at 4m30s.
    let lull = [("started", "-99999x16"), ("failures", "_x4 10x4 20x7")];
    let through_the_lull = [("1m30s", 0), ("2m", 1), ("4m", 1), ("4m30s", 1), ("7m30s", 0)];
    // The collector is away from 3m until just before 7m.
    let away = [
        ("started", "-99999x5 stale _x7 410x4"),
        ("toolwatch_build_info{", "1x5 stale _x7 1x4"),
        ("failures", "_x4 10x1 stale"),
    ];
    // Stale calls are a twentieth of all, but for a dip at 3m.
    let hover = [
        ("toolwatch_tool_calls_total{app='shop', tool='pay', outcome='stale',", "_ 10x5 20x4"),
        ("toolwatch_tool_calls_total{app='shop', tool='pay', outcome='ok',", "_ 190x4 191x5"),
    ];
    let tests = [
        open("grafana_tool", &hover, &[("2m30s", 1), ("3m", 1), ("3m30s", 1)]),
        open("ToolwatchIncident", &lull, &through_the_lull),
        open("grafana_tool", &lull, &through_the_lull),
        open("ToolwatchIncident", &away, &[("2m", 1), ("6m30s", 1), ("7m30s", 1), ("8m30s", 0)]),
    ];
    promtool(exported(CONSOLE).path(), BOTH, "30s", &tests);
}

#[test]
fn each_fault_of_the_collector_has_its_figure_and_its_runbook() {
    let case = |series: &[(&str, &str)], rule: &str, summary: &str| {
        let path = format!("/runbooks#{rule}");
        let grafana = json!({
            "exp_labels": { "console_url": "https://watch.example", "grafana_folder": "Toolwatch" },
            "exp_annotations": { "summary": summary, "runbook_path": path },
        });
        let mut prometheus = json!({ "exp_labels": { "console_url": "https://watch.example" } });
        prometheus["exp_annotations"] = json!({
            "summary": summary, "runbook_path": path, "runbook_url": format!("https://watch.example{path}"), "leading": "",
            "calls_path": "/calls?app=&environment=&tool=&since=1h",
        });
        let alerts = [("grafana_collector", grafana), ("ToolwatchIncident", prometheus)]
            .map(|(name, alert)| json!({ "eval_time": "4m", "alertname": name, "exp_alerts": [alert] }));
        json!({ "interval": "30s", "input_series": scraped(series), "alert_rule_test": alerts })
    };
    let away = ("toolwatch_clickhouse_up{", "0x8");
    let unreachable = "ClickHouse unreachable: 1 collector(s) could not use ClickHouse in 1m (threshold 1)\n";
    let tests = [
        case(
            &[("up{", "1 0x7"), ("toolwatch_build_info{", "1 stale")],
            "collector_down",
            "Collector down: 1 collector(s) did not answer in 1m (threshold 1)\n",
        ),
        case(
            &[("started", "0x8"), ("toolwatch_spans_dropped_total{reason='spool_full',", "0 3x7")],
            "collector_dropping",
            "Collector dropping spans: 3 span(s) lost or turned away in 5m (threshold 1)\n",
        ),
        case(&[away], "store_unreachable", unreachable),
        case(
            &[away, ("toolwatch_spool_oldest_age_seconds{", "0+30x8")],
            "collector_behind",
            &format!(
                "Collector falling behind: 240 seconds of spans wait for ClickHouse (threshold 120)\n{unreachable}"
            ),
        ),
    ];
    promtool(exported(CONSOLE).path(), BOTH, "30s", &tests);
}

#[test]
fn in_grafana_a_tool_with_no_environment_keeps_its_own_figures() {
    let series = [
        ("toolwatch_tool_calls_total{app='shop', tool='pay', outcome='stale',", "_ 10"),
        ("toolwatch_tool_calls_total{app='shop', env='staging', tool='pay', outcome='invalid_input',", "_ 10"),
    ];
    let alert = |env: &str, rule: &str, summary: &str| {
        let mut labels = json!({
            "app": "shop", "tool": "pay", "subject": format!("shop/{env}/pay"),
            "console_url": "https://watch.example", "grafana_folder": "Toolwatch",
        });
        if !env.is_empty() {
            labels["env"] = json!(env);
        }
        let annotations = json!({
            "summary": summary,
            "leading": "release not set, error type not set",
            "runbook_path": format!("/runbooks#{rule}"),
            "calls_path": format!("/calls?app=shop&environment={env}&tool=pay&since=1h"),
        });
        json!({ "exp_labels": labels, "exp_annotations": annotations })
    };
    let alerts = [
        alert("", "stale_calls", "Stale calls: 100.0% of calls were stale in 10m (threshold 5%)\n"),
        alert(
            "staging",
            "invalid_input",
            "Invalid input: 100.0% of calls failed on their input in 10m (threshold 20%)\n",
        ),
    ];
    let check = json!({ "eval_time": "30s", "alertname": "grafana_tool", "exp_alerts": alerts });
    let test = json!({ "interval": "30s", "input_series": scraped(&series), "alert_rule_test": [check] });
    promtool(exported(CONSOLE).path(), BOTH, "30s", &[test]);
}
