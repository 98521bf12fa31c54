//! Error budgets.

use serde_json::json;

use crate::support::{Collector, call, export};
use crate::{each, minutes, store, times};

#[test]
fn a_budget_is_the_weighted_failures_of_thirty_days_against_the_tools_own_target() {
    let collector = Collector::start("[retention]\ncalls_days = 60\n[[alerts.overrides]]\ntool = 'buy'\ntarget = 0.9");
    let days = |count: u64| minutes(count * 24 * 60);
    let failure = |tool| call(tool).outcome("thrown");
    let sampled = |tool, weight: u32| call(tool).attr("toolwatch.sample_weight", weight);
    let buy = [
        sampled("buy", 38),
        failure("buy").ago(days(29)),
        call("buy").outcome("handled"),
        failure("buy").ago(days(31)),
    ];
    let search = times(3, || failure("search")).chain([sampled("search", 97).ago(days(2))]);
    store(&collector, "1", buy.into_iter().chain(search).chain([sampled("list", 99), failure("list")]));
    collector.send(&export("shop", [call("buy").json()]));
    collector.settle();

    let budget = |environment, tool, target, calls, failures, remaining| {
        json!({
            "app": "shop", "environment": environment, "tool": tool, "target": target,
            "calls": calls, "failures": failures, "remaining": remaining,
        })
    };
    let expected = json!([
        budget("production", "search", 0.99, 100, 3, -2.0),
        budget("production", "list", 0.99, 100, 1, 0.0),
        budget("production", "buy", 0.9, 40, 1, 0.75),
        budget("", "buy", 0.9, 1, 0, 1.0),
    ]);
    assert_eq!(collector.api("/api/v1/budgets")["budgets"], expected);
    let week = collector.api("/api/v1/budgets?since=7d&tool=buy&environment=production");
    assert_eq!(each(&week["budgets"], "remaining"), json!([1.0]));
    assert_eq!(collector.api("/api/v1/budgets?limit=3")["truncated"], true);
}
