//! The alerts for a release that breaks the job though no call fails.

use std::time::Duration;

use serde_json::Value;

use crate::changes::rules;
use crate::receiver::{Receiver, assert_holds};
use crate::support::{Collector, call, eventually};
use crate::traffic::{QUICK, firing, send_as};

/// Visits that began `seconds` ago. With one tool, its result is empty.
fn visits(name: &str, seconds: u64, tools: &[&str]) -> Vec<Value> {
    let step = |visit: u64, (index, tool): (usize, &&str)| {
        let step =
            call(tool).attr("session.id", format!("{name}{visit}")).attr("toolwatch.result.empty", tools.len() == 1);
        step.ago(Duration::from_millis(1000 * seconds - 100 * index as u64 + visit)).json()
    };
    (0..24).flat_map(|visit| tools.iter().enumerate().map(move |call| step(visit, call))).collect()
}

#[test]
fn a_release_that_empties_a_search_is_reported_with_no_goal_set_up() {
    let slack = Receiver::slack(&[]);
    let collector = Collector::start_with(QUICK, &["--slack-webhook", &slack.url]);
    send_as(&collector, ["shop", "production", "1"], visits("a", 7200, &["search", "checkout"]));
    send_as(&collector, ["shop", "production", "2"], visits("b", 1, &["search"]));
    assert_holds(&slack.wait_for("Worse release: search"), &["empty results went from 0.0% in 1 to 100.0% in 2"]);
}

#[test]
fn a_release_whose_visits_stop_reaching_a_tool_that_it_still_has_is_reported() {
    let collector = Collector::start(QUICK);
    send_as(&collector, ["shop", "production", "1"], visits("a", 7200, &["search", "checkout"]));
    let lost = [visits("b", 2400, &["search", "help"]), vec![call("checkout").attr("session.id", "c").json()]];
    send_as(&collector, ["shop", "production", "2"], lost.concat());
    eventually("the rule", || (!firing(&collector).is_empty()).then_some(()));
    assert_eq!(rules(&collector, "checkout"), ["release_worse"]);
    assert_holds(&firing(&collector)[0].to_string(), &["visits that call it went from 100.0% in 1 to 0.0% in 2"]);
}

#[test]
fn a_goal_that_drops_names_the_release_and_the_stop_and_ends_when_visits_complete_it_again() {
    let slack = Receiver::slack(&[]);
    let goal = "[[goals]]\napp = 'shop'\nname = 'purchase'\nstart = ['search']\ndone = ['checkout']\nwithin = '3s'";
    let config = format!("{QUICK}rules.release_worse.enabled = false\n{goal}");
    let collector = Collector::start_with(&config, &["--slack-webhook", &slack.url]);
    let rate = || collector.metric("toolwatch_goal_completion_ratio", &[("goal", "purchase"), ("env", "production")]);
    send_as(&collector, ["shop", "production", "1"], visits("a", 600, &["search", "checkout"]));
    eventually("the gauge", || (rate() == 1.0).then_some(()));
    assert!(firing(&collector).is_empty());

    // These are still open as they arrive, and no later call prompts the verdict.
    send_as(&collector, ["shop", "production", "2"], visits("b", 1, &["search"]));
    let message = slack.wait_for("Goal dropped");
    assert_holds(
        &message,
        &[
            "purchase fell from 100% to 0%",
            "visits of release 2 now stop at search (empty result)",
            "/goals?app=shop",
            "#goal_dropped",
        ],
    );
    eventually("the gauge", || (rate() == 0.5).then_some(()));

    send_as(&collector, ["shop", "production", "3"], visits("c", 1, &["search", "checkout"]));
    eventually("the end", || firing(&collector).is_empty().then_some(()));
    assert_eq!(collector.api("/api/v1/incidents")["incidents"].as_array().unwrap().len(), 1);
}
