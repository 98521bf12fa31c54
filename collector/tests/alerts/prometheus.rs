//! The Prometheus route: what only scraping can get wrong, and one run all the way to Slack.

use serde_json::{Value, json};

use crate::services::{Service, exported, fail, grafana_rules, promtool, recover};
use crate::slack::{Slack, assert_holds};
use crate::support::Collector;

/// A promtool test of twenty minutes in samples 30 s apart. `expected` lists the rules that fire at given times.
fn case(name: &str, series: &[(&str, &str)], expected: &[(&str, &[&str])]) -> Value {
    let tool = "app='shop', tool='pay'";
    let input = series.iter().flat_map(|&(metric, values)| {
        let names = match metric {
            "failures" => {
                vec![format!("toolwatch_tool_failures_total{{{tool},"), format!("toolwatch_tool_calls_total{{{tool},")]
            }
            "started" => vec!["process_start_time_seconds{".to_owned()],
            other => vec![other.to_owned()],
        };
        names
            .into_iter()
            .map(move |name| json!({ "series": format!("{name} job='any-name', instance='i'}}"), "values": values }))
    });
    let checks = expected.iter().map(|(time, rules)| {
        let samples: Vec<_> =
            rules.iter().map(|rule| json!({ "labels": format!("{{rule='{rule}'}}"), "value": 1 })).collect();
        json!({ "expr": "count by (rule) (ALERTS{alertstate='firing'})", "eval_time": time, "exp_samples": samples })
    });
    json!({ "name": name, "interval": "30s", "input_series": input.collect::<Vec<_>>(), "promql_expr_test": checks.collect::<Vec<_>>() })
}

#[test]
fn restarts_gaps_and_collector_faults_trip_the_right_rules() {
    const INFO: &str = "toolwatch_build_info{";
    let (down, none): (&[&str], &[&str]) = (&["tool_down"], &[]);
    let long_ago = ("started", "-99999x40");
    let tests = [
        case(
            "a new series, then silence",
            &[long_ago, ("failures", "_x20 10x20")],
            &[("9m", none), ("10m", down), ("13m", none)],
        ),
        case("a new series, with no process metrics", &[("failures", "_x20 10x20")], &[("10m", down), ("13m", none)]),
        case(
            "ten more after a restart that leaves the counter looking unchanged",
            &[("started", "-99999x19 590x20"), ("failures", "10x40")],
            &[("9m", none), ("10m", down), ("13m", none)],
        ),
        case(
            "ten more after a restart that resets the counter",
            &[("started", "-99999x19 590x20"), ("failures", "15x19 10x20")],
            &[("9m", none), ("10m", down), ("13m", none)],
        ),
        case(
            "a new Prometheus meets old failures",
            &[("started", "_x20 -99999x20"), ("failures", "_x20 900x20")],
            &[("10m", none), ("15m", none)],
        ),
        case(
            "one scrape fails",
            &[("started", "-99999x19 stale -99999x19"), ("failures", "900x19 stale 900x19")],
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
            &[("9m", none), ("10m", &["collector_dropping"]), ("16m", none)],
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
    promtool(exported("").path(), "30s", &tests);
}

#[test]
fn a_failing_tool_reaches_slack_once_through_real_prometheus_and_alertmanager() {
    let (slack, export) = (Slack::start(&[]), exported("console_url = 'https://watch.example'"));
    let collector = Collector::start("");
    let alertmanager = Service::alertmanager(export.path(), &slack.url);
    let prometheus = Service::prometheus(export.path(), &collector.admin, Some(&alertmanager));
    let tool = "pay<!here>\"";
    fail(&collector, "production", "day_old_backlog", 100, 23 * 3600);
    fail(&collector, "production", tool, 60, 0);

    let message = slack.wait_for("Firing: pay&lt;!here&gt;\\\" in shop (production)");
    assert_holds(
        &message,
        &["Tool down: 100.0% of calls failed in 2m (threshold 50%)", "(threshold 14.4%)", "(threshold 6%)"],
    );
    assert_holds(&message, &["TypeError in release 1.4.2", "<https://watch.example/runbooks#tool_down|Runbook>"]);
    assert_holds(
        &message,
        &[
            "<https://watch.example/calls?app=shop&amp;environment=production&amp;tool=pay%3C%21here%3E%22&amp;since=1h|Calls>",
        ],
    );
    assert!(!message.contains("<!"), "{message}");

    // Grafana's rules, on the same Prometheus: each query as Grafana would send it.
    let run = |rule: usize, query: usize| {
        prometheus.query(grafana_rules(export.path())[rule]["data"][query]["model"]["expr"].as_str().unwrap())
    };
    let critical = |query| run(0, query).into_iter().find(|(labels, _)| labels["severity"] == "critical").unwrap();
    assert_eq!(
        critical(0),
        (json!({ "app": "shop", "env": "production", "tool": tool, "severity": "critical" }), 100.0)
    );
    assert_eq!(critical(1).0["summary"], "Tool down: %.1f%% of calls failed in 2m (threshold 50%%)");
    assert_eq!((&critical(2).0["release"], &critical(2).0["error_type"]), (&json!("1.4.2"), &json!("TypeError")));
    assert!([run(1, 0), run(1, 1), run(2, 0), run(2, 1)].iter().all(Vec::is_empty));

    recover(&collector, tool);
    slack.wait_for("Resolved: pay");
    assert_eq!(slack.messages().len(), 2, "{:#?}", slack.messages());
}
