//! Why an incident ends or stays open when its tool goes quiet, through the judge on a simulated clock.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use toolwatch::alerts::incident::{Incident, Trip};
use toolwatch::alerts::judge::{Facts, Review, judge_traffic};
use toolwatch::alerts::verdict::Finding;
use toolwatch::rules::{Rule, Signal, Spread, Subject, Tally, Window};

fn minute(minute: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + 60 * minute).unwrap()
}

/// Why an incident of `rule` that last held at minute 0 has ended by `now`, given the last hour's successes.
fn ending(rule: Rule, config: &str, now: i64, successes: f64) -> Value {
    let tool = if rule == Rule::GoalDropped { "" } else { "pay" };
    let subject = Subject { app: "shop".into(), environment: "production".into(), tool: tool.into() };
    let finding = Finding { baseline: Some(40.0), about: vec!["it".into()], ..Finding::default() };
    let mut incident = Incident::open(subject.clone(), vec![Trip::new(rule, finding, minute(0))], "").unwrap();

    let mut review = Review { is_read: true, ..Review::default() };
    let (first, last, spread) = (minute(now - 1), minute(now - 1), Spread::default());
    let tally = Tally { amount: successes, sent: successes, sample_rates: successes, spread, first, last };
    let keys = [Signal::Calls, Signal::Successes].map(|signal| [(signal, Window::Hour), (signal, Window::Day)]);
    let tallies = keys.concat().into_iter().map(|key| (key, tally.clone())).collect();
    review.tallies.extend((successes > 0.0).then_some((subject, tallies)));
    for now in [now, now + 2].map(minute) {
        let (recent, ignored, listening) = (&BTreeMap::new(), &BTreeMap::new(), SignedDuration::ZERO);
        let facts = Facts { now, recent, review: &review, ignored, refusals: &[], listening, is_behind: false };
        incident = judge_traffic(&toml::from_str(config).unwrap(), &facts, [&incident]).pop().unwrap_or(incident);
    }
    json!(incident.ended.map(|end| end.reason))
}

#[test]
fn a_bad_release_is_resolved_by_enough_good_calls_and_not_by_the_night_or_the_mornings_first_call() {
    for rule in [Rule::ReleaseWorse, Rule::NewError] {
        let endings = [0.0, 1.0, 40.0].map(|successes| ending(rule, "", 480, successes));
        assert_eq!(json!(endings), json!([null, null, "recovered"]), "{rule:?}");
    }
}

#[test]
fn without_evidence_of_health_it_ends_with_its_true_reason() {
    assert_eq!(ending(Rule::ToolDown, "", 1400, 0.0), Value::Null);
    assert_eq!(ending(Rule::ToolDown, "", 1440, 0.0), "idle");
    assert_eq!(ending(Rule::NewError, "", 1440, 1.0), "no_longer_new");
    assert_eq!(ending(Rule::ToolDown, "rules.tool_down.enabled = false", 5, 0.0), "rule_off");
    assert_eq!(ending(Rule::ErrorRegressed, "", 5, 0.0), "status_changed");
    // Its goal is not in the config.
    assert_eq!(ending(Rule::GoalDropped, "", 5, 0.0), "rule_off");
}
