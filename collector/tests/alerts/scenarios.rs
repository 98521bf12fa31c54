//! Traffic, and the rules that it must trip. Each scenario is an app of its own, with one tool.

pub(crate) const CONFIG: &str = r#"
console_url = "https://watch.example"
[alerts]
interval = "200ms"
resolve_after = "0s"
mute = [{ app = "muted" }, { environment = "staging" }]
overrides = [
    { app = "strict", rules.tool_down = { min_count = 3, ratio = 0.25 } },
    { app = "loose_target", tool = "pay", target = 0.9 },
    { tool = "another_tool", rules.tool_down.enabled = false },
    { app = "rule_off", rules.stale_calls.enabled = false },
]
"#;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Event {
    /// A quick call on the glasses with this outcome.
    Call(&'static str),
    /// A success after nine seconds.
    Slow,
    /// A success whose input broke the schema.
    Sloppy,
    DesktopMiss,
    /// A failure that arrived over five minutes after it ended.
    Late,
    Registration(&'static str),
}

pub(crate) struct Scenario {
    pub(crate) app: &'static str,
    /// Seconds ago, count and kind.
    pub(crate) events: &'static [(u32, u32, Event)],
    pub(crate) trips: &'static [&'static str],
}

use Event::{Call, DesktopMiss, Late, Registration, Sloppy, Slow};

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
pub(crate) const SCENARIOS: &[Scenario] = &[
    case("no_traffic", &[], &[]),
    case("healthy", &[(HOURS_3, 900, OK), (NOW, 500, OK), (NOW, 4, THROWN)], &[]),
    case("one_in_three_at_night", &[(NOW, 2, OK), (NOW, 1, THROWN)], &[]),
    case("new_tool_fails_ten_times", &[(NOW, 10, THROWN)], &["tool_down"]),
    case("nine_failures", &[(NOW, 9, THROWN)], &[]),
    case("exactly_half", &[(NOW, 10, OK), (NOW, 5, THROWN), (NOW, 5, Call("returned_error"))], &["tool_down"]),
    case("just_under_half", &[(NOW, 11, OK), (NOW, 10, THROWN)], &[]),
    case("ten_failures_too_far_apart", &[(MIN_7, 5, THROWN), (NOW, 5, THROWN)], &[]),
    case("outage", &[(HOURS_3, 100, OK), (NOW, 100, THROWN)], &["tool_down", "fast_burn", "slow_burn"]),
    case("fast_burn", &[(MIN_45, 15, THROWN), (MIN_45, 60, OK), (NOW, 5, THROWN), (NOW, 20, OK)], &["fast_burn"]),
    case("burn_that_is_over", &[(MIN_45, 200, THROWN), (NOW, 100, OK)], &[]),
    case("slow_burn", &[(HOURS_3, 60, THROWN), (HOURS_3, 600, OK), (MIN_20, 8, THROWN), (MIN_20, 90, OK)], &["slow_burn"]),
    case("loose_target", &[(MIN_20, 60, THROWN), (NOW, 30, THROWN), (NOW, 70, OK)], &[]),
    case("misses_on_glasses", &[(NOW, 10, Call("deadline_missed"))], &["tool_down", "deadline_misses", "near_deadline"]),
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
    /// The outcome, the device and the duration in seconds.
    pub(crate) fn call(self) -> Option<(&'static str, &'static str, u32)> {
        Some(match self {
            Call("deadline_missed") => ("deadline_missed", "glasses", 10),
            Call(outcome) => (outcome, "glasses", 0),
            Slow => ("ok", "glasses", 9),
            Sloppy => ("ok", "glasses", 0),
            DesktopMiss => ("deadline_missed", "desktop", 10),
            Late => ("thrown", "glasses", 0),
            Registration(_) => return None,
        })
    }

    /// The release and the error type, which differ between events so that an alert cannot name the wrong ones unseen.
    pub(crate) fn cause(self) -> (&'static str, &'static str) {
        match self {
            Call("ok") | Registration("ok") => ("1.0", ""),
            Call("thrown" | "returned_error") | Late => ("1.4.2", "TypeError"),
            Call(outcome) => ("2.0", outcome),
            DesktopMiss => ("2.1", "deadline_missed"),
            Slow => ("2.2", ""),
            Sloppy => ("2.3", "type"),
            Registration(_) => ("2.4", "InvalidStateError"),
        }
    }

    pub(crate) fn spends_budget(self) -> bool {
        matches!(self, Call("thrown" | "returned_error" | "deadline_missed") | Late)
    }
}
