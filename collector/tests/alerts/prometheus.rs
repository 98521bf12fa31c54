//! The metric routes: what only scraping can get wrong.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::files::repository;
use crate::services::{RULES, exported, grafana_rules, list, promtool};

/// The rules that Grafana's queries show as tripped. As rules at every step, they would take promtool a minute.
static IN_GRAFANA: LazyLock<String> = LazyLock::new(|| {
    let rules = grafana_rules(&repository().join("dashboards"));
    let incidents = rules.iter().filter(|rule| rule["notification_settings"]["receiver"] == "toolwatch-slack");
    let queries = incidents.flat_map(|rule| list(&rule["data"])).filter(|query| query["refId"] != "firing");
    let tripped = queries.filter_map(|query| {
        Some(format!(
            r#"label_replace(({}) > 0, "rule", {}, "", "")"#,
            query["model"]["expr"].as_str()?,
            query["refId"]
        ))
    });
    Vec::from_iter(tripped).join(" or ")
});

/// A promtool test of twenty minutes in samples 30 s apart. `expected` lists the rules that fire at given times.
fn case(name: &str, series: &[(&str, &str)], expected: &[(&str, &[&str])]) -> Value {
    let checks = expected.iter().flat_map(|(time, rules)| {
        let samples: Vec<_> =
            rules.iter().map(|rule| json!({ "labels": format!("{{rule='{rule}'}}"), "value": 1 })).collect();
        ["ALERTS{rule!=''}", &IN_GRAFANA]
            .map(|alerts| json!({ "expr": format!("count by (rule) ({alerts})"), "eval_time": time, "exp_samples": samples }))
    });
    json!({ "name": name, "interval": "30s", "input_series": scraped(series), "promql_expr_test": checks.collect::<Vec<_>>() })
}

/// promtool's input for series of one collector. A name is a selector without its end, `failures` or `started`.
pub(crate) fn scraped(series: &[(&str, &str)]) -> Vec<Value> {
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
    promtool(exported("").path(), &[RULES], "30s", &tests);
}
