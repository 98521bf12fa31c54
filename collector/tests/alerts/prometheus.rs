//! The exported rules, under promtool: what they forward, and what they judge themselves.

use serde_json::{Value, json};

use crate::services::{BOTH, exported, promtool};

type Series<'a> = [(&'a str, &'a str)];

const CONSOLE: &str = "console_url = 'https://watch.example'\n";
/// The collector cannot judge.
const BLIND: (&str, &str) = ("toolwatch_judge_up{", "0x40");
const DOWN: &str = "toolwatch_incident{app='shop', tool='pay', rule='tool_down', severity='critical',";

fn test(name: &str, series: &Series, checks: impl Iterator<Item = Value>) -> Value {
    json!({ "name": name, "interval": "30s", "input_series": scraped(series), "promql_expr_test": Vec::from_iter(checks) })
}

fn count(alerts: &str, time: &str, count: usize) -> Value {
    let expr = format!("count(ALERTS{{{alerts}}}) or vector(0)");
    json!({ "expr": expr, "eval_time": time, "exp_samples": [{ "labels": "{}", "value": count }] })
}

/// A test in samples 30 s apart. `expected` lists the rules that fire at given times, all about one subject.
fn case(name: &str, series: &Series, expected: &[(&str, &[&str])]) -> Value {
    let checks = expected.iter().flat_map(|(time, rules)| {
        let each = rules.iter().map(move |rule| count(&format!("rule='{rule}'"), time, 1));
        let routes = ["alertname='ToolwatchIncident'", "alertname=~'grafana_(tool|app|collector)'"];
        each.chain([count("rule!=''", time, rules.len())]).chain(routes.map(|it| count(it, time, rules.len().min(1))))
    });
    test(name, series, checks)
}

/// promtool's input. A name is a selector without its end, `failures` or `started`. `NAME: ` before it names another collector.
fn scraped(series: &Series) -> Vec<Value> {
    let tool = "app='shop', tool='pay'";
    let input = series.iter().flat_map(|&(metric, values)| {
        let (instance, metric) = metric.split_once(": ").unwrap_or(("i", metric));
        let names = match metric {
            "failures" => {
                vec![format!("toolwatch_tool_failures_total{{{tool},"), format!("toolwatch_tool_calls_total{{{tool},")]
            }
            "started" => vec!["process_start_time_seconds{".to_owned()],
            other => vec![other.to_owned()],
        };
        names
            .into_iter()
            .map(move |name| json!({ "series": format!("{name} job='any-name', instance='{instance}'}}"), "values": values }))
    });
    input.collect()
}

#[test]
fn restarts_gaps_and_collector_faults_trip_the_right_rules() {
    const INFO: &str = "toolwatch_build_info{";
    let (down, none): (&[&str], &[&str]) = (&["tool_down"], &[]);
    let long_ago = ("started", "-99999x40");
    let tests = [
        case(
            "a new series, then silence",
            &[BLIND, long_ago, ("failures", "_x20 10x20")],
            &[("9m", none), ("10m", down)],
        ),
        case("a new series, with no process metrics", &[BLIND, ("failures", "_x20 10x20")], &[("10m", down)]),
        case(
            "ten more after a restart that leaves the counter looking unchanged",
            &[BLIND, ("started", "-99999x19 590x20"), ("failures", "10x40")],
            &[("9m", none), ("10m", down)],
        ),
        case(
            "ten more after a restart that resets the counter",
            &[BLIND, ("started", "-99999x19 590x20"), ("failures", "15x19 10x20")],
            &[("9m", none), ("10m", down)],
        ),
        case(
            "a new Prometheus meets old failures",
            &[BLIND, ("started", "_x20 -99999x20"), ("failures", "_x20 900x20")],
            &[("10m", none), ("15m", none)],
        ),
        case(
            "one scrape fails",
            &[BLIND, ("started", "-99999x19 stale -99999x19"), ("failures", "900x19 stale 900x19")],
            &[("10m30s", none), ("12m", none), ("15m", none)],
        ),
        case("no traffic", &[long_ago, ("up{", "1x40"), (INFO, "1x40")], &[("0m", none), ("20m", none)]),
        case(
            "the collector stopped",
            &[("up{", "1x19 0x20"), (INFO, "1x19 stale"), ("toolwatch_tool_calls_total{app='shop',", "0+500x19 stale")],
            &[("10m", none), ("12m", &["collector_down"]), ("20m", &["collector_down"])],
        ),
        case(
            "its target vanished",
            &[("up{", "1x19 stale"), (INFO, "1x19 stale")],
            &[("10m", none), ("12m", &["collector_down"])],
        ),
        case("a quick restart", &[("up{", "1x19 0 1x19"), (INFO, "1x19 stale 1x19")], &[("10m", none), ("11m", none)]),
        case("another job is down", &[("up{", "0x40")], &[("10m", none)]),
        case(
            "spans are lost",
            &[long_ago, ("toolwatch_spans_dropped_total{reason='spool_full',", "0x19 3x20")],
            &[("9m", none), ("10m", &["collector_dropping"]), ("17m", none)],
        ),
        case(
            "repeats are no loss",
            &[long_ago, ("toolwatch_spans_dropped_total{reason='duplicate',", "0+9x40")],
            &[("10m", none)],
        ),
        case(
            "ClickHouse is away",
            &[("toolwatch_clickhouse_up{", "1x19 0x20"), ("toolwatch_spool_oldest_age_seconds{", "0x19 0+30x20")],
            &[("10m", none), ("11m30s", &["store_unreachable"]), ("13m", &["store_unreachable", "collector_behind"])],
        ),
    ];
    promtool(exported("").path(), BOTH, "30s", &tests);
}

#[test]
fn verdicts_are_forwarded_and_a_missing_judge_resolves_nothing() {
    let (down, none): (&[&str], &[&str]) = (&["tool_down"], &[]);
    let (judging, failures) = (("toolwatch_judge_up{", "1x20"), ("failures", "_x4 10x16"));
    let silence = |labels: &str| format!("toolwatch_silence{{app='shop', {labels}");
    let tests = [
        case("a verdict", &[judging, (DOWN, "_x4 1x3 stale")], &[("1m", none), ("2m", down), ("4m30s", none)]),
        case("failures that the judge lets pass", &[judging, failures], &[("2m", none), ("3m", none)]),
        case(
            "the judge is gone",
            &[("toolwatch_judge_up{", "1x5 stale"), (DOWN, "_x4 1x1 stale")],
            &[("2m", down), ("9m", down)],
        ),
        case(
            "the judge is back, and finds all well",
            &[("toolwatch_judge_up{", "1x5 stale _x5 1x8"), (DOWN, "_x4 1x1 stale")],
            &[("5m30s", down), ("7m", none)],
        ),
        case(
            "a collector that is cut off keeps a verdict that another has ended",
            &[BLIND, (DOWN, "1x20"), ("other: toolwatch_judge_up{", "0x5 1x14")],
            &[("2m", down), ("5m", none)],
        ),
        case("an incident that is already open", &[BLIND, failures, (DOWN, "1x20")], &[("2m", down)]),
        case("a silenced app", &[BLIND, failures, (&*silence(""), "1x20")], &[("2m", none)]),
        case(
            "a silenced tool",
            &[BLIND, failures, (&*silence("tool='pay',"), "1x5 stale")],
            &[("2m", none), ("3m", down)],
        ),
        case("another silenced tool", &[BLIND, failures, (&*silence("tool='cart',"), "1x20")], &[("2m", down)]),
        case(
            "another silenced environment",
            &[BLIND, failures, (&*silence("env='staging',"), "1x20")],
            &[("2m", down)],
        ),
    ];
    promtool(exported("").path(), BOTH, "30s", &tests);

    let muted = [case("muted", &[BLIND, failures], &[("2m", none)])];
    promtool(exported("alerts.mute = [{ tool = 'pay' }]").path(), BOTH, "30s", &muted);
}

#[test]
fn a_warning_that_turns_critical_is_an_alert_of_its_own() {
    let escalates = |name, series: &Series, expected: &[(&str, usize)]| {
        let routes = ["alertname='ToolwatchEscalation'", "alertname=~'grafana_.+_escalation'"];
        test(name, series, expected.iter().flat_map(|(time, number)| routes.map(|route| count(route, time, *number))))
    };
    let warning = ("toolwatch_incident{app='shop', tool='pay', rule='stale_calls', severity='warning',", "1x20");
    let told = ("toolwatch_incident_escalated{app='shop', tool='pay',", "_x4 1x3 stale");
    let stops = [
        ("toolwatch_spool_oldest_age_seconds{", "500x5 stale"),
        ("toolwatch_build_info{", "1x5 stale"),
        ("up{", "1x5 0x14"),
    ];
    let tests = [
        escalates("the judge says so", &[warning, told], &[("1m", 0), ("2m", 1), ("5m", 0)]),
        escalates("no judge", &[BLIND, warning, ("failures", "_x4 10x16")], &[("1m", 0), ("2m", 1)]),
        escalates("no warning", &[BLIND, ("failures", "_x4 10x16")], &[("2m", 0), ("3m", 0)]),
        escalates("a collector that was behind stops", &stops, &[("3m", 0), ("4m", 1), ("6m", 0)]),
        escalates("a healthy one stops", &stops[1..], &[("4m", 0), ("4m30s", 0)]),
    ];
    promtool(exported("").path(), BOTH, "30s", &tests);
}

#[test]
fn what_promql_judges_has_its_figure_and_its_runbook_on_both_routes() {
    let says = |series: &Series, level: &str, rule: &str, summary: &str| {
        let (app, tool, subject) = if level == "tool" { ("shop", "pay", "shop//pay") } else { ("", "", "//") };
        let (names, path) = (format!("app={app}&environment=&tool={tool}"), format!("/runbooks#{rule}"));
        let mut labels = json!({ "console_url": "https://watch.example", "app": app, "tool": tool });
        labels.as_object_mut().unwrap().retain(|_, value| value != "");
        let annotations = json!({
            "summary": format!("{summary}\n"), "leading": "", "established": "", "runbook_path": path,
            "calls_path": format!("/calls?{names}&since=1h"), "alerts_path": format!("/alerts?{names}"),
        });
        let mut prometheus = json!({ "exp_labels": labels, "exp_annotations": annotations });
        let mut grafana = prometheus.clone();
        prometheus["exp_annotations"]["runbook_url"] = json!(format!("https://watch.example{path}"));
        (grafana["exp_labels"]["grafana_folder"], grafana["exp_labels"]["subject"]) =
            (json!("Toolwatch"), json!(subject));
        let alerts = [(format!("grafana_{level}"), grafana), ("ToolwatchIncident".to_owned(), prometheus)]
            .map(|(name, alert)| json!({ "eval_time": "4m", "alertname": name, "exp_alerts": [alert] }));
        json!({ "interval": "30s", "input_series": scraped(series), "alert_rule_test": alerts })
    };
    let tests = [
        says(
            &[BLIND, ("failures", "_x7 10x1")],
            "tool",
            "tool_down",
            "Tool down: 100.0% of calls failed in 2m (threshold 50%). ClickHouse is away, so visits were not counted",
        ),
        says(
            &[("up{", "1 0x7"), ("toolwatch_build_info{", "1 stale")],
            "collector",
            "collector_down",
            "Collector down: no answer for a minute from 1 of the collectors (threshold 1)",
        ),
        says(
            &[("started", "0x8"), ("toolwatch_spans_dropped_total{reason='spool_full',", "0 3x7")],
            "collector",
            "collector_dropping",
            "Collector dropping spans: at least 3 of the spans lost or turned away in 5m (threshold 1)",
        ),
        says(
            &[("toolwatch_clickhouse_up{", "0x8"), ("toolwatch_spool_oldest_age_seconds{", "0+30x8")],
            "collector",
            "store_unreachable",
            "ClickHouse unreachable: for over a minute, calls have waited on disk at 1 of the collectors (threshold 1)\n\
             Collector falling behind: spans have waited 240 seconds for ClickHouse (threshold 120)",
        ),
    ];
    promtool(exported(CONSOLE).path(), BOTH, "30s", &tests);
}
