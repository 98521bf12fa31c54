//! The alert rules, each defined once. Config keys, the judge, the exports and the runbooks all start from here.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoStaticStr};

use super::signal::{Signal, Window};

/// A rule, most serious first. Its snake-case name is a config key, a label and a runbook's anchor.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, EnumIter, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "`definition` and the runbooks describe each")]
pub enum Rule {
    ToolDown,
    FastBurn,
    ToolFailing,
    SlowBurn,
    DeadlineMisses,
    NearDeadline,
    InvalidInput,
    ValidationFailures,
    StaleCalls,
    FailedRegistrations,
    HandledJump,
    ErrorRegressed,
    NewError,
    ReleaseWorse,
    GoalDropped,
    AppSilent,
    CollectorDown,
    CollectorDropping,
    StoreUnreachable,
    CollectorBehind,
    DeliveryFailing,
    IngestRefused,
}

/// The shape of a rule's condition.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "each variant's comment names its fields")]
pub enum Kind {
    /// `part` reaches a count, and a share of `whole`. The `measure` follows that share in a message.
    Share { part: Signal, whole: Signal, window: Window, measure: &'static str },
    /// Failures spend the budget `factor` times too fast over both windows.
    Burn { factor: f64, long: Window, short: Window },
    /// In ten minutes, `part`'s share of calls is well above what it was in the hours before.
    Jump { part: Signal, measure: &'static str },
    /// Every call since the last success has failed.
    Streak,
    /// An error that was resolved is back.
    Relapse,
    /// An error occurs that the tool never had.
    NewError,
    /// A young release does worse than the one that it replaced.
    ReleaseWorse,
    /// A smaller share of visits complete a goal than did before.
    GoalDropped,
    /// An app that was busy sends no calls.
    Silence,
    /// Requests are turned away for their key, origin, app or rate.
    Refusals,
    /// Something is wrong with a collector itself.
    Collector(Fault),
}

/// A fault of a collector itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    /// It does not run.
    Down,
    /// It loses spans.
    Dropping,
    /// Its spool is not emptied.
    Behind,
    /// It cannot use ClickHouse.
    StoreUnreachable,
    /// A destination does not take its messages.
    DeliveryFailing,
}

impl Fault {
    /// For how many seconds a collector or ClickHouse may be away before that is a fault.
    pub const GRACE_SECONDS: i64 = 60;
    /// How long a loss of spans counts.
    pub const LOSS_WINDOW: Window = Window::FiveMinutes;
}

/// What a rule fires for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// A tool in one environment.
    Tool,
    /// An app.
    App,
    /// A collector.
    Collector,
}

/// How urgent a rule is.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "the names are their own description")]
#[schemars(rename = "AlertSeverity")]
pub enum Severity {
    #[default]
    Warning,
    Critical,
}

/// What a rule compares against. Every bound is inclusive.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Threshold {
    /// The least number of whatever the rule counts.
    pub min_count: u32,
    /// The least number of visits that those came from.
    pub min_visits: u32,
    /// The least share; 0 for a rule that has none.
    pub ratio: f64,
}

impl Threshold {
    /// The ratio as it reads in a message.
    pub fn percent(&self) -> String {
        format!("{}%", (self.ratio * 1e4).round() / 100.0)
    }
}

/// A rule's entry in the catalogue.
pub struct Definition {
    /// What a message calls it.
    pub title: &'static str,
    /// How urgent it is.
    pub severity: Severity,
    /// Its condition.
    pub kind: Kind,
    /// Its threshold, unless the config sets another.
    pub default: Threshold,
}

const MIN_VISITS: u32 = 3;

impl Rule {
    /// Its name in the config, the metrics and the API.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether it pages.
    pub fn is_critical(self) -> bool {
        self.definition().severity == Severity::Critical
    }

    /// Whether the exported rules judge it themselves, as a collector that is down or cut off cannot be relied on to.
    pub fn is_judged_by_promql(self) -> bool {
        matches!(self.definition().kind, Kind::Collector(fault) if fault != Fault::DeliveryFailing)
    }

    /// Its entry in the catalogue.
    #[rustfmt::skip]
    pub fn definition(self) -> Definition {
        use Severity::{Critical, Warning};
        use Signal::{Calls, Failures, Handled, Misses, Registrations, Stale, Timed};
        use Window::{FiveMinutes, HalfHour, Hour, SixHours, TenMinutes, TwoMinutes};
        let share = |part, whole, measure| Kind::Share { part, whole, window: TenMinutes, measure };
        let (title, severity, min_count, ratio, kind) = match self {
            Self::ToolDown => ("Tool down", Critical, 10, 0.5,
                Kind::Share { part: Failures, whole: Calls, window: TwoMinutes, measure: "of calls failed" }),
            Self::FastBurn => ("Fast error-budget burn", Critical, 20, 0.0,
                Kind::Burn { factor: 14.4, long: Hour, short: FiveMinutes }),
            Self::ToolFailing => ("Tool failing", Warning, 5, 0.0, Kind::Streak),
            Self::SlowBurn => ("Slow error-budget burn", Warning, 50, 0.0,
                Kind::Burn { factor: 6.0, long: SixHours, short: HalfHour }),
            Self::DeadlineMisses => ("Deadline misses", Warning, 10, 0.05,
                share(Misses, Calls, "of calls missed their deadline")),
            Self::NearDeadline => ("p95 near the deadline", Warning, 10, 0.05,
                share(Signal::NearDeadline, Timed, "of calls took over four fifths of their deadline")),
            Self::InvalidInput => ("Invalid input", Warning, 10, 0.2,
                share(Signal::InvalidInput, Calls, "of calls failed on their input")),
            Self::ValidationFailures => ("Validation failures", Warning, 10, 0.2,
                share(Signal::ValidationFailures, Calls, "of calls broke the input schema")),
            Self::StaleCalls => ("Stale calls", Warning, 10, 0.05, share(Stale, Calls, "of calls were stale")),
            Self::FailedRegistrations => ("Failed registrations", Warning, 10, 0.1,
                share(Signal::FailedRegistrations, Registrations, "of registrations failed")),
            Self::HandledJump => ("Jump in handled results", Warning, 20, 0.3,
                Kind::Jump { part: Handled, measure: "more of the calls than usual were handled" }),
            Self::ErrorRegressed => ("Error regressed", Warning, 1, 0.0, Kind::Relapse),
            Self::NewError => ("New error", Warning, 5, 0.0, Kind::NewError),
            Self::ReleaseWorse => ("Worse release", Warning, 5, 0.0, Kind::ReleaseWorse),
            Self::GoalDropped => ("Goal dropped", Warning, 10, 0.3, Kind::GoalDropped),
            Self::AppSilent => ("App silent", Warning, 500, 0.0, Kind::Silence),
            Self::CollectorDown => ("Collector down", Critical, 1, 0.0, Kind::Collector(Fault::Down)),
            Self::CollectorDropping => ("Collector dropping spans", Critical, 1, 0.0, Kind::Collector(Fault::Dropping)),
            Self::StoreUnreachable => ("ClickHouse unreachable", Warning, 1, 0.0, Kind::Collector(Fault::StoreUnreachable)),
            Self::CollectorBehind => ("Collector falling behind", Warning, 120, 0.0, Kind::Collector(Fault::Behind)),
            Self::DeliveryFailing => ("Alerts not delivered", Warning, 5, 0.0, Kind::Collector(Fault::DeliveryFailing)),
            Self::IngestRefused => ("Spans refused", Warning, 10, 0.01, Kind::Refusals),
        };
        Definition { title, severity, kind, default: Threshold { min_count, min_visits: MIN_VISITS, ratio } }
    }
}

impl Kind {
    /// How many of a tool's latest failures are kept, and so the longest streak that can be asked for.
    pub const LONGEST_STREAK: u32 = 32;

    /// What it fires for.
    pub fn level(self) -> Level {
        match self {
            Self::GoalDropped | Self::Silence | Self::Refusals => Level::App,
            Self::Collector(_) => Level::Collector,
            _ => Level::Tool,
        }
    }

    /// The window whose calls show what went wrong.
    pub fn evidence_window(self) -> Window {
        match self {
            Self::Share { window, .. } | Self::Burn { short: window, .. } => window,
            Self::Jump { .. } | Self::Refusals | Self::Collector(_) => Window::TenMinutes,
            Self::Relapse | Self::NewError | Self::ReleaseWorse | Self::Silence => Window::Hour,
            Self::Streak | Self::GoalDropped => Window::SixHours,
        }
    }
}
