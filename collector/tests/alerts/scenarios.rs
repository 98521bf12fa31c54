//! Traffic, and the rules that it must trip. Each scenario is an app of its own, with one tool.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use crate::support::{Collector, Engine};
use crate::traffic::firing;

const CONFIG: &str = r#"
[alerts]
interval = "500ms"
rules.release_worse.enabled = false
mute = [{ app = "muted" }, { environment = "staging" }]
overrides = [
    { app = "strict", rules.tool_down = { min_count = 3, ratio = 0.25 } },
    { app = "loose_target", tool = "pay", target = 0.9 },
    { tool = "another_tool", rules.tool_down.enabled = false },
    { app = "rule_off", rules.stale_calls.enabled = false },
]
"#;

#[derive(Clone, Copy, PartialEq)]
enum Event {
    /// A quick call on the glasses with this outcome.
    Call(&'static str),
    /// A success after nine seconds.
    Slow,
    /// A success whose input broke the schema.
    Sloppy,
    DesktopMiss,
    /// A failure in this visit.
    InVisit(&'static str),
    /// A failure with the weight 10.
    Heavy,
    /// A failure of a tool with this sample rate.
    Sampled(&'static str),
    /// A failure that arrived over five minutes after it ended.
    Late,
    Registration(&'static str),
}

struct Scenario {
    app: &'static str,
    /// Seconds ago, count and kind.
    events: &'static [(u32, u32, Event)],
    trips: &'static [&'static str],
}

use Event::{Call, DesktopMiss, Heavy, InVisit, Late, Registration, Sampled, Sloppy, Slow};

const OK: Event = Call("ok");
const THROWN: Event = Call("thrown");
const HANDLED: Event = Call("handled");

// Each lies well inside one window and outside the next shorter one.
const NOW: u32 = 20;
const MIN_7: u32 = 420;
const MIN_20: u32 = 1200;
const MIN_45: u32 = 2700;
const HOURS_3: u32 = 10_800;

const fn case(app: &'static str, events: &'static [(u32, u32, Event)], trips: &'static [&'static str]) -> Scenario {
    Scenario { app, events, trips }
}

#[rustfmt::skip]
const SCENARIOS: &[Scenario] = &[
    case("no_traffic", &[], &[]),
    case("healthy", &[(HOURS_3, 900, OK), (NOW, 500, OK), (NOW, 4, THROWN)], &[]),
    case("one_in_three_at_night", &[(NOW, 2, OK), (NOW, 1, THROWN)], &[]),
    case("new_tool_fails_ten_times", &[(NOW, 10, THROWN)], &["tool_down", "tool_failing"]),
    case("nine_failures", &[(NOW, 9, THROWN)], &["tool_failing"]),
    case("quiet_and_broken", &[(HOURS_3, 3, THROWN), (MIN_45, 3, THROWN), (MIN_20, 3, THROWN)], &["tool_failing"]),
    case("quiet_and_mended", &[(HOURS_3, 9, THROWN), (MIN_20, 1, OK)], &[]),
    case("one_visit_loops", &[(NOW, 200, InVisit("a"))], &[]),
    case("a_loop_among_strays", &[(NOW, 200, InVisit("a")), (NOW, 2, THROWN), (NOW, 50, OK)], &[]),
    case("three_visits", &[(NOW, 4, InVisit("a")), (NOW, 3, InVisit("b")), (NOW, 3, InVisit("c"))], &["tool_down", "tool_failing"]),
    case("one_heavy_failure", &[(NOW, 1, Heavy)], &[]),
    case("no_success_is_sent", &[(NOW, 40, Sampled("0"))], &[]),
    case("few_successes_are_sent", &[(NOW, 20, Sampled("0.01"))], &[]),
    case("sampled_outage", &[(NOW, 400, Sampled("0.01"))], &["tool_down", "fast_burn", "slow_burn"]),
    case("exactly_half", &[(NOW, 10, OK), (NOW, 5, THROWN), (NOW, 5, Call("returned_error"))], &["tool_down"]),
    case("just_under_half", &[(NOW, 11, OK), (NOW, 10, THROWN)], &[]),
    case("ten_failures_too_far_apart", &[(MIN_7, 5, THROWN), (NOW, 5, THROWN)], &["tool_failing"]),
    case("outage", &[(HOURS_3, 100, OK), (NOW, 100, THROWN)], &["tool_down", "fast_burn", "slow_burn", "tool_failing"]),
    case("fast_burn", &[(MIN_45, 15, THROWN), (MIN_45, 60, OK), (NOW, 5, THROWN), (NOW, 20, OK)], &["fast_burn"]),
    case("burn_that_is_over", &[(MIN_45, 200, THROWN), (NOW, 100, OK)], &[]),
    case("slow_burn", &[(HOURS_3, 60, THROWN), (HOURS_3, 600, OK), (MIN_20, 8, THROWN), (MIN_20, 90, OK)], &["slow_burn"]),
    case("loose_target", &[(MIN_20, 60, THROWN), (NOW, 30, THROWN), (NOW, 70, OK)], &[]),
    case("misses_on_glasses", &[(NOW, 10, Call("deadline_missed"))], &["tool_down", "tool_failing", "deadline_misses", "near_deadline"]),
    case("misses_on_desktop", &[(NOW, 10, DesktopMiss)], &["deadline_misses", "near_deadline"]),
    case("slow", &[(MIN_7, 10, Slow), (NOW, 90, OK)], &["near_deadline"]),
    case("rarely_slow", &[(MIN_7, 10, Slow), (NOW, 300, OK)], &[]),
    case("rejected_input", &[(MIN_7, 10, Call("invalid_input")), (NOW, 30, OK)], &["invalid_input"]),
    case("accepted_bad_input", &[(MIN_7, 10, Sloppy), (NOW, 30, OK)], &["validation_failures"]),
    case("stale", &[(NOW, 10, Call("stale")), (NOW, 70, OK)], &["stale_calls"]),
    case("stale_and_a_few_failures", &[(NOW, 10, Call("stale")), (NOW, 3, THROWN)], &["stale_calls"]),
    case("rule_off", &[(NOW, 10, Call("stale"))], &[]),
    case("cannot_register", &[(MIN_7, 10, Registration("failed")), (NOW, 30, Registration("ok"))], &["failed_registrations"]),
    case("catch_all", &[(HOURS_3, 90, OK), (HOURS_3, 10, HANDLED), (NOW, 30, HANDLED), (NOW, 10, OK)], &["handled_jump"]),
    case("first_ever_handled", &[(HOURS_3, 100, OK), (NOW, 20, HANDLED)], &["handled_jump"]),
    case("always_handled", &[(HOURS_3, 40, OK), (HOURS_3, 60, HANDLED), (NOW, 30, HANDLED), (NOW, 10, OK)], &[]),
    case("handled_with_no_past", &[(NOW, 50, HANDLED)], &[]),
    case("wearer_left", &[(NOW, 50, Call("cancelled")), (NOW, 50, Call("abandoned"))], &[]),
    case("went_silent", &[(HOURS_3, 400, OK), (MIN_45, 200, OK)], &["app_silent"]),
    case("never_busy", &[(MIN_45, 100, OK)], &[]),
    case("offline_backlog", &[(MIN_7, 500, Late), (NOW, 500, Late)], &[]),
    case("strict", &[(NOW, 3, THROWN), (NOW, 7, OK)], &["tool_down"]),
    case("muted", &[(NOW, 100, THROWN)], &[]),
];

impl Event {
    /// The outcome, the validation, the seconds that it took, and whether it spends the budget.
    fn call(self) -> (&'static str, &'static str, u32, bool) {
        match self {
            Call("deadline_missed") => ("deadline_missed", "passed", 10, true),
            Call(outcome) => (outcome, "passed", 0, matches!(outcome, "thrown" | "returned_error")),
            Slow => ("ok", "passed", 9, false),
            Sloppy => ("ok", "failed", 0, false),
            DesktopMiss => ("deadline_missed", "passed", 10, false),
            Late | InVisit(_) | Heavy | Sampled(_) | Registration(_) => ("thrown", "passed", 0, true),
        }
    }
}

#[test]
fn each_scenario_trips_its_rules_and_no_others() {
    let engine = Engine::start();
    let mut collector = Collector::start_with(CONFIG, &["--clickhouse-url", &engine.url]);
    collector.stop();
    // Old calls that were not late cannot be sent, so the rows are written directly.
    let (mut calls, mut spans, now) = (String::new(), String::new(), jiff::Timestamp::now().as_second());
    for Scenario { app, events, .. } in SCENARIOS {
        for &(ago, count, event) in *events {
            let (outcome, validation, seconds, spends_budget) = event.call();
            let mut row = serde_json::json!({
                "time": (now - i64::from(ago + seconds)).to_string(), "app": app, "environment": "production", "tool": "pay",
                "outcome": outcome, "validation": validation, "duration_ns": u64::from(seconds) * 1_000_000_000,
                "spends_budget": spends_budget, "late": event == Late, "weight": if event == Heavy { 10 } else { 1 },
                "deadline_ms": 10_000, "record": "register", "other_attributes": {},
            });
            match event {
                InVisit(session) => row["session"] = session.into(),
                Sampled(rate) => row["other_attributes"]["toolwatch.sample_rate"] = rate.into(),
                Registration(result) => row["other_attributes"]["toolwatch.registration"] = result.into(),
                _ => {}
            }
            for _ in 0..count {
                row["span_id"] = format!("{:08x}", fastrand::u32(..)).into();
                *if matches!(event, Registration(_)) { &mut spans } else { &mut calls } += &format!("{row}\n");
            }
        }
    }
    for (table, rows) in [("calls", calls), ("spans", spans)] {
        engine.sql(&format!("INSERT INTO toolwatch.{table} SETTINGS async_insert = 0 FORMAT JSONEachRow\n{rows}"));
    }
    // Silence counts only while some collector has been listening.
    engine.sql(r#"INSERT INTO toolwatch.heartbeats SELECT 'peer', now() + 999, '{"listening": 9999}', now() + 999"#);
    collector.restart();

    let expected = SCENARIOS.iter().flat_map(|it| it.trips.iter().map(|rule| format!("\"{}\" \"{rule}\"", it.app)));
    let (expected, began) = (BTreeSet::from_iter(expected), Instant::now());
    loop {
        let tripped = BTreeSet::from_iter(firing(&collector).iter().map(|it| format!("{} {}", it["app"], it["rule"])));
        let wrong = Vec::from_iter(tripped.symmetric_difference(&expected));
        if wrong.is_empty() {
            break;
        }
        assert!(began.elapsed() < Duration::from_secs(60), "wrong or missing: {wrong:?}\n{}", collector.logs());
        std::thread::sleep(Duration::from_millis(200));
    }
}
