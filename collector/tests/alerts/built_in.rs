//! One collector's own route, from a failing call to Slack.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::receiver::{Receiver, assert_holds};
use crate::services::list;
use crate::support::{Collector, Database, Engine, call, eventually, export, shared_database, span};
use crate::traffic::{QUICK, fail, firing, incident, is_down, messages_so_far, recover, send, send_as};

fn with_slack(config: &str) -> (Collector, Receiver) {
    let slack = Receiver::slack(&[]);
    (Collector::start_with(config, &["--slack-webhook", &slack.url]), slack)
}

#[test]
fn with_default_settings_ten_failures_of_a_new_tool_make_one_message_and_nothing_else_does() {
    let (collector, slack) = with_slack("");
    let night = [call("night").outcome("thrown").json(), call("night").json(), call("night").json()];
    collector.send(&export("shop", night));
    let left = (0..50).flat_map(|_| ["cancelled", "abandoned"]).map(|outcome| call("left").outcome(outcome).json());
    collector.send(&export("shop", left));
    send(&collector, "production", (0..30).map(|_| call("loops").outcome("thrown").attr("session.id", "one").json()));
    fail(&collector, "production", "day_old_backlog", 100, 23 * 3600);
    fail(&collector, "production", "just_late", 100, 400);
    fail(&collector, "staging", "pay", 1, 0);
    send(&collector, "production", [call("pay").json()]);
    // They count from their arrival.
    fail(&collector, "production", "pay", 10, 200);

    let message = slack.wait_for("pay");
    assert_holds(&message, &["Tool down: pay in shop (production)", "90.9% of calls failed in 2m (threshold 50%)"]);
    assert_holds(
        &message,
        &["release: 1.4.2", "error type: TypeError", "Visits hit: 3", "cart is &lt;!channel&gt; &amp; undefined"],
    );
    assert_holds(&message, &["/runbooks#tool_down|Runbook>"]);
    assert!(collector.get("/runbooks").status == 200 && is_down(&collector, "pay"));

    // The links name a time, and so lead to the same calls a day later.
    let link = |label: &str| {
        let url =
            message.split_once(&format!("|{label}>")).unwrap().0.rsplit_once('<').unwrap().1.replace("&amp;", "&");
        assert_holds(&url, &["since=20", "until=20", "environment=production"]);
        collector.api(&format!("/api/v1{}", url.strip_prefix(&collector.admin).unwrap()))
    };
    assert_eq!((list(&link("Calls")["calls"]).len(), &link("Tool")["tool"]["calls"]), (10, &json!(11)));
    assert_eq!(messages_so_far(&collector, &slack, "marker"), [message]);
}

#[test]
fn an_outage_just_after_a_warning_is_told_at_once_and_a_restart_repeats_nothing() {
    let (mut collector, slack) = with_slack(QUICK);
    send(&collector, "production", (0..10).map(|_| call("pay").outcome("stale").json()));
    assert_holds(&slack.wait_for("pay"), &["Stale calls", "https://watch.example/base/calls?app=shop"]);
    fail(&collector, "production", "pay", 60, 0);
    slack.wait_for("Tool down: pay");

    collector.stop();
    collector.restart();
    assert!(is_down(&collector, "pay"));
    assert_eq!(messages_so_far(&collector, &slack, "marker_1").len(), 2);

    recover(&collector, "pay");
    slack.wait_for("Resolved: pay in shop (production)");
    let events = eventually("the receipt", || {
        let incident = incident(&collector, "pay");
        assert_eq!((&incident["reason"], &incident["rule"]), (&json!("recovered"), &json!("tool_down")));
        Some(Vec::from_iter(list(&incident["deliveries"]).iter().map(|it| it["event"].clone())))
            .filter(|all| all.len() == 3)
    });
    assert_eq!(events, ["firing", "escalated", "ended"]);

    // A collector with an empty data folder learns all of it from ClickHouse.
    collector.stop();
    std::fs::remove_file(collector.dir.path().join("data/alerts.json")).unwrap();
    collector.restart();
    assert_eq!(messages_so_far(&collector, &slack, "marker_2").len(), 3);
    let old = collector.api("/api/v1/incidents?tool=pay&since=30d");
    assert_eq!(list(&old["incidents"][0]["deliveries"]).len(), 3);
}

#[test]
fn calls_that_stop_resolve_nothing_and_a_removed_or_muted_tool_says_so() {
    let (slack, database) = (Receiver::slack(&[]), shared_database());
    let mut collector = Collector::start_with(QUICK, &["--slack-webhook", &slack.url, "--clickhouse-url", &database]);
    // Five minutes ago, three tools of release 1 failed and then went quiet. Release 2 no longer has one of them.
    let columns = "time, span_id, app, environment, release, tool, outcome, spends_budget, weight";
    let rows = "now() - 300, randomFixedString(8), 'shop', 'production', '1', arrayJoin(['gone', 'noisy', 'quiet']), 'thrown', true, 1";
    Database(database.clone()).sql(&format!("INSERT INTO calls ({columns}) SELECT {rows} FROM numbers(9)"));
    slack.wait_for("Tool failing: 3 tools in shop (production)");

    let register =
        |tool| span("toolwatch.register").attr("gen_ai.tool.name", tool).attr("toolwatch.registration", "ok");
    send_as(
        &collector,
        ["shop", "production", "2"],
        (0..20).flat_map(|_| ["noisy", "quiet"].map(|it| register(it).json())),
    );
    assert_holds(&slack.wait_for("Ended: gone"), &["removed from the app"]);

    collector.stop();
    std::fs::write(collector.dir.path().join("config.toml"), format!("{QUICK}mute = [{{ tool = 'noisy' }}]")).unwrap();
    collector.restart();
    assert_holds(&slack.wait_for("Muted: noisy"), &["It was muted"]);
    assert_eq!(slack.count("Resolved"), 0);
    assert_eq!(Vec::from_iter(firing(&collector).iter().map(|alert| alert["tool"].clone())), ["quiet"]);
}

#[test]
fn tools_that_fail_together_make_one_message_and_junk_pushes_no_real_tool_out() {
    let (collector, slack) = with_slack(QUICK);
    let failures =
        |tools: Vec<String>| tools.into_iter().flat_map(|it| (0..10).map(move |_| call(&it).outcome("thrown").json()));
    send_as(&collector, ["maps", "", ""], failures((0..12).map(|number| format!("tool_{number}")).collect()));
    assert_holds(&slack.wait_for("Tool down: 12 tools in maps"), &["tool_0: Tool down", "tool_11: Tool down"]);

    send(&collector, "production", [call("zoom").json()]);
    std::thread::sleep(Duration::from_millis(50));
    for part in 0..10 {
        send(&collector, "production", failures((0..100).map(|number| format!("junk_{part}_{number}")).collect()));
    }
    fail(&collector, "production", "zoom", 10, 0);
    send_as(&collector, ["notes", "", ""], failures(vec!["save".into()]));
    slack.wait_for("Tool down: save in notes");
    slack.wait_for("zoom");
    assert!(is_down(&collector, "zoom") && is_down(&collector, "save"));
    eventually("all the junk", || (firing(&collector).len() > 1000).then_some(()));
    assert!(collector.metric("toolwatch_incident", &[("app", "shop"), ("rule", "tool_down")]) <= 201.0);
    assert!(messages_so_far(&collector, &slack, "marker").len() <= 8, "{:#?}", slack.messages());
}

#[test]
fn device_text_stays_text_and_muted_tools_stay_quiet() {
    let (collector, slack) =
        with_slack(&format!("{QUICK}mute = [{{ environment = 'staging' }}, {{ app = 'shop', tool = 'noisy' }}]"));
    fail(&collector, "staging", "pay", 10, 0);
    fail(&collector, "production", "noisy", 10, 0);
    fail(
        &collector,
        &"é".repeat(120),
        &format!("<!here>|'\\ <https://evil.example|x>\nApp: forged{}", "&".repeat(200)),
        10,
        0,
    );

    let message = slack.wait_for("&lt;!here&gt;");
    assert_holds(&message, &["release: 1.4.2", "tool=%3C%21here%3E%7C"]);
    assert!(
        !message.contains("<!") && !message.contains("<https://evil") && !message.contains("\\nApp: forged"),
        "{message}"
    );
    assert_eq!(messages_so_far(&collector, &slack, "marker"), [message]);
}

#[test]
fn the_incidents_of_the_last_release_are_carried_on() {
    let (mut collector, slack) = with_slack(QUICK);
    collector.stop();
    // Its times are moved to a minute ago, since a message that is a day old is given up.
    let minute = (jiff::Timestamp::now() - Duration::from_secs(120)).strftime("%Y-%m-%dT%H:%M").to_string();
    let released = include_str!("fixtures/alerts-0.1.0.json").replace("2026-12-30T00:13", &minute);
    std::fs::write(collector.dir.path().join("data/alerts.json"), released).unwrap();
    collector.restart();

    // `pay` had been announced, `search` had not, and `share` had ended unannounced.
    for text in ["Tool down: search", "Stale calls: share", "Resolved: share"] {
        slack.wait_for(text);
    }
    assert!(is_down(&collector, "pay") && is_down(&collector, "search"));
    recover(&collector, "pay");
    slack.wait_for("Resolved: pay");
    assert_eq!(slack.messages().len(), 4);
}

#[test]
fn refused_requests_are_reported_for_their_app() {
    let (collector, slack) =
        with_slack(&format!("{QUICK}[apps.shop]\nkeys = ['k']\norigins = ['https://shop.example']"));
    for _ in 0..10 {
        let request = collector.post().query(&[("key", "k")]).header("origin", "https://www.shop.example");
        assert_eq!(request.json(&export("shop", [call("pay").json()])).send().unwrap().status(), 403);
    }
    assert_holds(&slack.wait_for("Spans refused: shop"), &["10 requests turned away", "10 for the origin"]);
}

#[test]
fn with_no_destination_the_collector_says_so_and_still_judges() {
    let collector = Collector::start(QUICK);
    assert!(collector.logs().contains("Slack is off"));
    fail(&collector, "production", "pay", 10, 0);
    eventually("the alert", || is_down(&collector, "pay").then_some(()));
    assert_eq!(firing(&collector)[0]["rule"], "tool_down");

    let page = eventually("the judge", || {
        Some(collector.get("/metrics").body).filter(|page| page.contains("\ntoolwatch_judge_up 1"))
    });
    assert_holds(
        &page,
        &[r#"toolwatch_incident{app="shop",env="production",rule="tool_down",severity="critical",tool="pay"} 1"#],
    );
    assert_holds(
        &page,
        &["\ntoolwatch_incident_figure{", "\ntoolwatch_incident_start_time_seconds{", r#"release="1.4.2",rule="#],
    );
}

#[test]
fn while_nothing_arrives_the_judge_asks_only_for_heartbeats() {
    let engine = Engine::start();
    let collector = Collector::start_with(QUICK, &["--clickhouse-url", &engine.url]);
    let selects =
        || engine.sql("SELECT sum(value) FROM system.events WHERE event = 'SelectQuery'").parse::<u64>().unwrap();
    eventually("the judge", || (collector.metric("toolwatch_judge_up", &[]) == 1.0).then_some(()));
    let (before, began) = (selects(), Instant::now());
    std::thread::sleep(Duration::from_secs(10));
    // That is twenty passes. The drain, too, checks on ClickHouse every few seconds.
    let (made, seconds) = (selects() - before, began.elapsed().as_secs());
    assert!(made < seconds, "{made} queries in {seconds} s");
    assert_eq!(collector.sql("SELECT count() FROM alert_records"), "0");
}
