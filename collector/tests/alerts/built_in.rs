//! The built-in route, from a failing call to Slack.

use std::time::Duration;

use crate::agreement::firing;
use crate::services::succeed;
use crate::slack::{SECRET, Slack, assert_holds};
use crate::support::{Collector, call, eventually, export, free_port, toolwatch};
use crate::traffic::{fail, recover, send};

pub(crate) const QUICK: &str = "console_url = 'https://watch.example/base/'\nadmin_auth = 'proxy'\n[alerts]\ninterval = '200ms'\nresolve_after = '1s'\n";

/// Messages go out in order, so once a tool that failed later is announced, anything owed before it has arrived.
fn messages_so_far(collector: &Collector, slack: &Slack, marker: &str) -> Vec<String> {
    fail(collector, "production", marker, 10, 0);
    slack.wait_for(marker);
    slack.messages().into_iter().filter(|message| !message.contains("marker")).collect()
}

#[test]
fn with_default_settings_ten_failures_of_a_new_tool_make_one_message_and_nothing_else_does() {
    let slack = Slack::start(&[]);
    let collector = Collector::start_with("", &["--slack-webhook", &slack.url]);
    let night = [call("night").outcome("thrown").json(), call("night").json(), call("night").json()];
    collector.send(&export("shop", night));
    collector.send(&export(
        "shop",
        (0..50).flat_map(|_| ["cancelled", "abandoned"]).map(|outcome| call("left").outcome(outcome).json()),
    ));
    fail(&collector, "production", "nine", 9, 0);
    fail(&collector, "production", "day_old_backlog", 100, 23 * 3600);
    fail(&collector, "production", "just_late", 100, 400);
    fail(&collector, "production", "pay", 10, 0);

    let message = slack.wait_for("pay");
    assert_holds(&message, &["Tool down: pay in shop (production)", "100.0% of calls failed in 2m (threshold 50%)"]);
    assert_holds(
        &message,
        &["release: 1.4.2", "error type: TypeError", "sessions hit: 3", "cart is &lt;!channel&gt; &amp; undefined"],
    );
    let calls =
        format!("<{}/calls?app=shop&amp;environment=production&amp;tool=pay&amp;since=1h|Calls>", collector.admin);
    assert_holds(&message, &[&calls, "/runbooks#tool_down|Runbook>"]);
    assert!(collector.get("/runbooks").body.contains("id=\"tool_down\""));
    assert_eq!(messages_so_far(&collector, &slack, "marker"), [message]);
    assert_eq!(collector.sql("SELECT count() FROM calls WHERE late"), "200");
}

#[test]
fn failures_count_from_their_arrival_as_they_do_in_the_metrics() {
    let slack = Slack::start(&[]);
    let collector = Collector::start_with(QUICK, &["--slack-webhook", &slack.url]);
    fail(&collector, "production", "pay", 10, 200);
    assert_holds(&slack.wait_for("Tool down: pay"), &["error type: TypeError", "sessions hit: 3"]);
}

#[test]
fn one_incident_is_one_message_and_one_resolved_across_a_restart() {
    let slack = Slack::start(&[]);
    let mut collector = Collector::start_with(QUICK, &["--slack-webhook", &slack.url]);
    send(&collector, "production", (0..10).map(|_| call("pay").outcome("stale").json()));
    assert_holds(&slack.wait_for("pay"), &["Stale calls", "https://watch.example/base/calls?app=shop"]);
    fail(&collector, "production", "pay", 60, 0);
    eventually("three more rules to trip", || (firing(&collector).len() == 4).then_some(()));

    collector.stop();
    collector.restart();
    assert_eq!(messages_so_far(&collector, &slack, "marker_1").len(), 1);

    recover(&collector, "pay");
    slack.wait_for("Resolved: pay in shop (production)");
    collector.stop();
    collector.restart();
    assert_eq!(messages_so_far(&collector, &slack, "marker_2").len(), 2);
}

#[test]
fn a_busy_or_broken_slack_is_retried_while_ingest_goes_on_and_a_refusal_is_not() {
    let slack = Slack::start(&[404, 429, 503]);
    let collector = Collector::start_with(QUICK, &["--slack-webhook", &slack.url]);
    fail(&collector, "production", "refused", 10, 0);
    eventually("the refusal in the log", || collector.logs().contains("no_service").then_some(()));
    fail(&collector, "production", "pay", 10, 0);
    eventually("the 429", || slack.attempts().get(1).copied());
    fail(&collector, "production", "pay", 1, 0);

    let message = slack.wait_for("pay");
    let attempts = slack.attempts();
    assert_eq!((attempts.len(), slack.messages()), (4, vec![message]));
    assert!(attempts[2] - attempts[1] >= Duration::from_secs(2), "Retry-After was not honoured");
    assert!(!collector.logs().contains(SECRET));
}

#[test]
fn device_text_stays_text_and_muted_tools_stay_quiet() {
    let slack = Slack::start(&[]);
    let config = format!("{QUICK}mute = [{{ environment = 'staging' }}, {{ app = 'shop', tool = 'noisy' }}]");
    let collector = Collector::start_with(&config, &["--slack-webhook", &slack.url]);
    fail(&collector, "staging", "pay", 10, 0);
    fail(&collector, "production", "noisy", 10, 0);
    fail(&collector, &"é".repeat(120), &format!("<!here>|'\\ <https://evil.example|x>{}", "&".repeat(200)), 10, 0);

    let message = slack.wait_for("&lt;!here&gt;");
    assert_holds(&message, &["release: 1.4.2", "tool=%3C%21here%3E%7C"]);
    assert!(!message.contains("<!") && !message.contains("<https://evil"), "{message}");
    assert_eq!(messages_so_far(&collector, &slack, "marker"), [message]);
}

#[test]
fn with_no_webhook_the_collector_says_that_slack_is_off_and_still_evaluates() {
    let collector = Collector::start(QUICK);
    assert!(collector.logs().contains("Slack is off"));
    fail(&collector, "production", "pay", 10, 0);
    let alert = eventually("the alert", || firing(&collector).pop());
    assert_eq!((alert["rule"].as_str(), alert["tool"].as_str()), (Some("tool_down"), Some("pay")));
}

#[test]
fn the_test_command_reaches_slack_or_says_why_not_without_showing_the_url() {
    let slack = Slack::start(&[404, 503]);
    let nobody = format!("http://127.0.0.1:{}/services/{SECRET}", free_port());
    let cases = [
        (Some(&*slack.url), "no_service"),
        (Some(&nobody), "not available"),
        (Some(SECRET), "URL"),
        (None, "Slack is off"),
    ];
    for (webhook, cause) in cases {
        let output = toolwatch()
            .args(["alert", "test"])
            .args(webhook.map(|url| format!("--slack-webhook={url}")))
            .output()
            .unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && error.contains(cause) && !error.contains(SECRET), "{error}");
    }
    succeed(toolwatch().args(["alert", "test", "--slack-webhook", &slack.url]));
    assert_holds(&slack.messages().concat(), &["Test alert", "http://127.0.0.1:9464/runbooks"]);
}
