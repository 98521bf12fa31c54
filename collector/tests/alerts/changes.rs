//! The rules about what a deploy changes.

use std::time::Duration;

use serde_json::{Value, json};

use crate::receiver::{Receiver, assert_holds};
use crate::services::list;
use crate::support::{Collector, Reply, call, client, eventually};
use crate::traffic::{QUICK, fail, firing, incident, messages_so_far, send_as};

/// `ok` successes and `failed` failures with this error, which ended that many minutes ago.
pub(crate) fn calls(tool: &str, ok: usize, (failed, error): (usize, &str), minutes: u64) -> Vec<Value> {
    let failure = || call(tool).outcome("thrown").attr("error.type", "TypeError").attr("exception.message", error);
    let all = (0..failed).map(|_| failure()).chain((0..ok).map(|_| call(tool)));
    all.map(|call| call.ago(Duration::from_secs(60 * minutes)).json()).collect()
}

pub(crate) fn rules(collector: &Collector, tool: &str) -> Vec<String> {
    list(&incident(collector, tool)["rules"]).iter().map(|it| it["rule"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_deploy_that_adds_an_error_is_one_message_and_is_held_against_its_own_environment() {
    let slack = Receiver::slack(&[]);
    let collector = Collector::start_with(QUICK, &["--slack-webhook", &slack.url]);
    send_as(&collector, ["shop", "production", "1"], calls("pay", 990, (10, "backend is busy"), 120));
    send_as(&collector, ["shop", "staging", "1.5"], calls("pay", 80, (20, "backend is busy"), 60));
    send_as(&collector, ["shop", "production", "2"], calls("pay", 368, (32, "cart is undefined"), 0));

    eventually("both rules", || (rules(&collector, "pay") == ["new_error", "release_worse"]).then_some(()));
    let message = slack.wait_for("New error: pay in shop (production)");
    assert_holds(&message, &["32 calls from 32 visits", "from 1.0% in 1 to 8.0% in 2", "Error: cart is undefined"]);
    let path = incident(&collector, "pay")["calls_path"].as_str().unwrap().to_owned();
    assert_eq!(list(&collector.api(&format!("/api/v1{path}"))["calls"]).len(), 32);
    assert_eq!(messages_so_far(&collector, &slack, "marker"), [message]);
}

#[test]
fn neither_a_new_install_nor_an_upgrade_takes_old_errors_for_new() {
    let (collector, database) = Collector::start_writable(QUICK);
    // Release 0.1.0 knew the error 7, and an error that it split in many. Those are now the errors 70 and 80.
    let insert = |days: u32, tool: &str, group: &str, old_group: &str| {
        let columns =
            "time, span_id, app, tool, weight, error_type, outcome, spends_budget, error_group, error_group_v1";
        let values =
            format!("'shop', '{tool}', 1, 'TypeError', if(bad, 'thrown', 'ok'), bad, bad * {group}, bad * {old_group}");
        let rows = format!(
            "WITH number < 9 AS bad SELECT now() - {days} * 86400, randomFixedString(8), {values} FROM numbers(300)"
        );
        database.sql(&format!("INSERT INTO calls ({columns}) {rows}"));
    };
    insert(5, "renamed", "7", "0");
    insert(5, "merged", "(100 + number)", "0");
    insert(5, "worse", "8", "0");
    insert(0, "renamed", "70", "7");
    insert(0, "merged", "80", "(200 + number)");
    insert(0, "never_watched", "60", "6");
    insert(0, "worse", "90", "9");

    eventually("the one new error", || (rules(&collector, "worse") == ["new_error"]).then_some(()));
    assert_eq!(list(&collector.api("/api/v1/incidents")["incidents"]).len(), 1);
}

/// Sets the status of the tool's one error.
fn set_status(collector: &Collector, tool: &str, status: &str) {
    collector.settle();
    let errors = collector.api(&format!("/api/v1/errors?tool={tool}"));
    let url = format!("{}/api/v1/errors/{}/status", collector.admin, errors["errors"][0]["group"].as_str().unwrap());
    assert_eq!(Reply::to(client().put(url).json(&json!({ "status": status }))).status, 200);
}

#[test]
fn a_resolved_error_is_announced_when_a_new_release_brings_it_back_and_not_for_an_old_page() {
    let slack = Receiver::slack(&[]);
    let collector = Collector::start_with(QUICK, &["--slack-webhook", &slack.url]);
    let error = |release, minutes| {
        send_as(&collector, ["shop", "production", release], calls("pay", 50, (1, "no cart"), minutes))
    };
    error("1", 60);
    set_status(&collector, "pay", "resolved");
    error("1", 0);
    send_as(&collector, ["shop", "production", "1"], (0..10).map(|_| call("pay").outcome("stale").json()));
    slack.wait_for("Stale calls: pay");
    assert_eq!(rules(&collector, "pay"), ["stale_calls"]);

    // It is news although the tool already has an incident.
    error("2", 0);
    assert_holds(
        &slack.wait_for("Error regressed: pay"),
        &["is back in 2, in 1 call", "Error: no cart", "#error_regressed"],
    );
    assert_eq!(messages_so_far(&collector, &slack, "marker").len(), 2);
}

#[test]
fn an_ignored_error_ends_its_incident_and_trips_nothing_until_it_is_opened_again() {
    let slack = Receiver::slack(&[]);
    let collector = Collector::start_with(QUICK, &["--slack-webhook", &slack.url]);
    send_as(&collector, ["shop", "production", "1.4.1"], calls("pay", 300, (0, ""), 120));
    fail(&collector, "production", "pay", 60, 0);
    slack.wait_for("Tool down: pay");
    eventually("the slower rules", || rules(&collector, "pay").contains(&"release_worse".to_owned()).then_some(()));

    set_status(&collector, "pay", "ignored");
    assert_holds(&slack.wait_for("Ended: pay"), &["Its error is now ignored"]);
    fail(&collector, "production", "pay", 60, 0);
    assert_eq!(messages_so_far(&collector, &slack, "marker").len(), 2);
    assert!(firing(&collector).iter().all(|alert| alert["tool"] != "pay"));

    set_status(&collector, "pay", "open");
    fail(&collector, "production", "pay", 10, 0);
    eventually("a second page", || (slack.count("Tool down: pay") == 2).then_some(()));
}

#[test]
fn an_outage_is_listed_above_an_older_warning() {
    let collector = Collector::start(QUICK);
    send_as(&collector, ["shop", "production", "1"], (0..10).map(|_| call("a").outcome("stale").json()));
    eventually("the warning", || (rules(&collector, "a") == ["stale_calls"]).then_some(()));
    fail(&collector, "production", "z", 10, 0);
    eventually("the outage", || (incident(&collector, "z")["severity"] == "critical").then_some(()));
    assert_eq!(collector.api("/api/v1/incidents")["incidents"][0]["tool"], "z");
}
