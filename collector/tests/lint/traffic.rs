use toolwatch::lint::{self, Rule, Traffic};

/// The rules that fire on a healthy tool after one change.
fn rules(change: impl FnOnce(&mut Traffic)) -> Vec<Rule> {
    let mut seen = Traffic { tool: "t".into(), calls: 100, registrations: 9, ..Traffic::default() };
    change(&mut seen);
    lint::traffic(&seen).iter().map(|finding| finding.rule).collect()
}

#[test]
fn each_count_fires_its_own_rule_and_a_healthy_tool_none() {
    assert_eq!(rules(|_| {}), []);
    assert_eq!(rules(|t| t.glasses_is_error = 1), [Rule::IsErrorIgnored]);
    assert_eq!(rules(|t| t.glasses_non_text = 1), [Rule::ContentIgnored]);
    assert_eq!(rules(|t| t.unmonitored_registrations = 1), [Rule::Unmonitored]);
    assert_eq!(rules(|t| t.accepted_invalid = 1), [Rule::AcceptsInvalidInput]);
    assert_eq!(rules(|t| t.late_successes = 1), [Rule::LateSuccess]);
    assert_eq!(rules(|t| t.calls = 0), [Rule::NeverCalled]);
}

#[test]
fn a_tool_whose_calls_cannot_be_seen_is_not_called_unused() {
    assert_eq!(rules(|t| (t.calls, t.unmonitored_registrations) = (0, 9)), [Rule::Unmonitored]);
    assert_eq!(rules(|t| (t.calls, t.registrations) = (0, 0)), []);
}

#[test]
fn staleness_is_suspected_only_beyond_chance_and_without_a_scope() {
    let suspected = |home, away, scoped| {
        rules(|t| {
            (t.home_failures, t.home_calls) = home;
            (t.away_failures, t.away_calls) = away;
            t.scoped = scoped;
        }) == [Rule::SuspectedStale]
    };
    assert!(suspected((1, 50), (12, 20), false));
    assert!(!suspected((1, 50), (12, 20), true));
    assert!(!suspected((10, 100), (14, 100), false), "within chance");
    assert!(!suspected((0, 50), (2, 2), false), "too few");
    assert!(!suspected((50, 50), (20, 20), false), "broken everywhere");
    assert!(!suspected((40, 50), (5, 50), false), "worse at home");
    assert!(!suspected((0, 0), (20, 20), false), "nothing to compare with");
}
