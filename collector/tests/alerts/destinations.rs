//! Slack, PagerDuty and a webhook, each played by a loopback server.

use std::net::TcpListener;
use std::time::Duration;

use serde_json::{Value, json};

use crate::receiver::{PAGER_KEY, Receiver, SECRET, assert_holds};
use crate::services::{list, succeed};
use crate::support::{Collector, call, eventually, free_port, toolwatch};
use crate::traffic::{QUICK, fail, incident, recover, send};

fn destination(name: &str, kind: &str, url: &str, more: &str) -> String {
    format!("[[destinations]]\nname = '{name}'\nkind = '{kind}'\nurl = '{url}'\n{more}\n")
}

fn pager(receiver: &Receiver) -> String {
    destination("pager", "pagerduty", &receiver.url, &format!("key = '{PAGER_KEY}'\nseverity = 'critical'"))
}

#[test]
fn whatever_slack_answers_the_message_is_tried_again_and_each_failure_shows() {
    let slack = Receiver::slack(&[404, 429, 403, 400]);
    let collector = Collector::start_with(QUICK, &["--slack-webhook", &slack.url]);
    fail(&collector, "production", "pay", 10, 0);
    let delivery = || incident(&collector, "pay")["deliveries"][0].clone();
    let failed = eventually("the failure in the API", || Some(delivery()).filter(|it| it["state"] == "failing"));
    assert!(failed["error"].as_str().unwrap().starts_with("it answered 4"), "{failed}");
    assert_eq!(collector.metric("toolwatch_alert_destination_failing", &[]), 1.0);

    let message = slack.wait_for("pay");
    let attempts = slack.attempts();
    assert_eq!((attempts.len(), slack.messages()), (5, vec![message]));
    assert!(attempts[2] - attempts[1] >= Duration::from_secs(2), "Retry-After was not honoured");
    eventually("the receipt", || Some(delivery()).filter(|it| it["state"] == "delivered" && it["attempts"] == 5));
    assert_eq!(collector.metric("toolwatch_alert_deliveries_total", &[("result", "failed")]), 4.0);
    assert!(collector.logs().contains("no_service") && !collector.logs().contains(SECRET));
}

#[test]
fn each_destination_gets_what_it_asks_for_and_one_that_hangs_delays_no_other() {
    let (pagerduty, webhook) = (Receiver::pagerduty(&[429, 503]), Receiver::webhook());
    let deaf = TcpListener::bind("127.0.0.1:0").unwrap();
    let config = [
        QUICK.to_owned(),
        destination("deaf", "slack", &format!("http://{}/{SECRET}", deaf.local_addr().unwrap()), ""),
        pager(&pagerduty),
        destination("hook", "webhook", &webhook.url, "key = 't0ken'\nenvironment = 'production'"),
    ];
    let collector = Collector::start(&config.concat());
    send(&collector, "staging", (0..10).map(|_| call("warns").outcome("stale").json()));
    let both = (0..10).flat_map(|_| ["pay", "cart"]).map(|tool| call(tool).outcome("thrown").json());
    send(&collector, "production", both);

    assert_holds(&pagerduty.wait_for("trigger"), &["Tool down: 2 tools in shop (production)", "/runbooks#tool_down"]);
    recover(&collector, "pay");
    webhook.wait_for("Resolved: pay");
    let told =
        |tool| list(&incident(&collector, tool)["deliveries"]).iter().filter(|it| it["destination"] == "pager").count();
    eventually("the pager's turn", || (told("pay") == 2).then_some(()));
    assert_eq!(pagerduty.count("\"resolve\""), 0, "cart is still down");
    recover(&collector, "cart");
    pagerduty.wait_for("\"resolve\"");
    webhook.wait_for("Resolved: cart");

    let [trigger, resolve] = &pagerduty.json()[..] else { panic!("{:#?}", pagerduty.messages()) };
    assert_eq!((&trigger["dedup_key"], &trigger["payload"]["severity"]), (&resolve["dedup_key"], &json!("critical")));
    let outline = |body: &Value| json!([body["event"], list(&body["incidents"]).len(), body["incidents"][0]["reason"]]);
    let outlines = Value::from_iter(webhook.json().iter().map(outline));
    assert_eq!(outlines, json!([["firing", 2, null], ["ended", 1, "recovered"], ["ended", 1, "recovered"]]));
    assert!(!collector.api("/api/v1/incidents").to_string().contains(SECRET));
}

#[test]
fn a_destination_that_refuses_is_reported_to_the_others_and_gets_its_message_after_a_restart() {
    let (slack, pagerduty) = (Receiver::slack(&[]), Receiver::pagerduty(&[400]));
    let mut collector =
        Collector::start_with(&format!("{QUICK}{}", pager(&pagerduty)), &["--slack-webhook", &slack.url]);
    fail(&collector, "production", "pay", 10, 0);
    assert_holds(&slack.wait_for("Alerts not delivered"), &["pager takes no messages", "check the integration key"]);
    recover(&collector, "pay");
    slack.wait_for("Resolved: pay");
    assert_eq!(pagerduty.attempts().len(), 1, "PagerDuty asks that a 400 not be retried");

    collector.restart();
    pagerduty.wait_for("\"resolve\"");
    assert_eq!(pagerduty.count("Tool down: pay"), 1);
}

#[test]
fn the_test_command_reaches_every_destination_or_says_why_not_without_showing_the_url() {
    let slack = Receiver::slack(&[404, 503]);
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
    let (pagerduty, file) = (Receiver::pagerduty(&[]), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, destination("pager", "pagerduty", &pagerduty.url, "key_env = 'PAGER_KEY'")).unwrap();
    let mut command = toolwatch();
    command
        .args(["alert", "test", "--slack-webhook", &slack.url, "--config"])
        .arg(file.path())
        .env("PAGER_KEY", PAGER_KEY);
    assert_eq!(succeed(&mut command).lines().count(), 2);
    assert_holds(&slack.messages().concat(), &["Test alert", "http://127.0.0.1:9464/runbooks"]);
    assert_eq!((pagerduty.count("\"trigger\""), pagerduty.count("\"resolve\"")), (1, 1));
}
