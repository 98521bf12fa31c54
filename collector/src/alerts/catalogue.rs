//! The alert rules, defined once. The built-in evaluator and both exports read them from here.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoStaticStr};

/// A span of time that ends now, in seconds.
pub(super) type Window = u32;

pub(super) const MINUTE: Window = 60;
pub(super) const HOUR: Window = 60 * MINUTE;

/// The window of "tool down", the one rule that is evaluated on every pass.
pub(super) const URGENT: Window = 2 * MINUTE;

/// A rule, most serious first. Its snake-case name is a config key, a label and a runbook anchor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumIter, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum Rule {
    ToolDown,
    FastBurn,
    SlowBurn,
    DeadlineMisses,
    NearDeadline,
    InvalidInput,
    ValidationFailures,
    StaleCalls,
    FailedRegistrations,
    HandledJump,
    AppSilent,
    CollectorDown,
    CollectorDropping,
    CollectorBehind,
    StoreUnreachable,
}

/// Something that is counted per tool, both in ClickHouse and in the metrics.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Signal {
    Calls,
    /// Calls that spend the error budget.
    Failures,
    Misses,
    /// Calls whose duration means something: the page did not freeze meanwhile.
    Timed,
    NearDeadline,
    ValidationFailures,
    InvalidInput,
    Stale,
    Handled,
    Registrations,
    FailedRegistrations,
}

/// The shape of a rule's condition.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// `part` reaches a count, and a share of `whole`.
    Share {
        part: Signal,
        whole: Signal,
        window: Window,
    },
    /// Failures spend the budget `factor` times too fast over both windows.
    Burn {
        factor: f64,
        long: Window,
        short: Window,
    },
    /// `part`'s share of calls is well above what it was in the rest of `baseline`.
    Jump {
        part: Signal,
        window: Window,
        baseline: Window,
    },
    /// An app had calls in `baseline` and none in `window`.
    Silence {
        window: Window,
        baseline: Window,
    },
    Collector(Fault),
}

/// A fault of the collector itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Fault {
    Down { window: Window },
    Dropping { window: Window },
    Behind,
    StoreUnreachable { window: Window },
}

/// What a rule fires for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Level {
    Tool,
    App,
    Collector,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Severity {
    Critical,
    Warning,
}

/// What a rule compares against. Both bounds are inclusive.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Threshold {
    pub(super) min_count: u32,
    pub(super) ratio: f64,
}

/// A rule's entry in the catalogue.
pub(super) struct Definition {
    pub(super) title: &'static str,
    pub(super) severity: Severity,
    pub(super) kind: Kind,
    pub(super) default: Threshold,
    /// What is measured, as it reads after the figure in a message.
    measure: &'static str,
}

impl Rule {
    pub(super) fn name(self) -> &'static str {
        self.into()
    }

    pub(super) fn is_critical(self) -> bool {
        self.definition().severity == Severity::Critical
    }

    #[rustfmt::skip]
    pub(super) fn definition(self) -> Definition {
        use Severity::{Critical, Warning};
        use Signal::{Calls, Failures, Handled, Misses, Registrations, Stale, Timed};
        let recent = |part, whole| Kind::Share { part, whole, window: 10 * MINUTE };
        let (title, severity, kind, min_count, ratio, measure) = match self {
            Self::ToolDown =>
                ("Tool down", Critical, Kind::Share { part: Failures, whole: Calls, window: URGENT }, 10, 0.5, "of calls failed"),
            Self::FastBurn =>
                ("Fast error-budget burn", Critical, Kind::Burn { factor: 14.4, long: HOUR, short: 5 * MINUTE }, 20, 0.0, "of calls failed"),
            Self::SlowBurn =>
                ("Slow error-budget burn", Warning, Kind::Burn { factor: 6.0, long: 6 * HOUR, short: 30 * MINUTE }, 50, 0.0, "of calls failed"),
            Self::DeadlineMisses =>
                ("Deadline misses", Warning, recent(Misses, Calls), 10, 0.05, "of calls missed their deadline"),
            Self::NearDeadline =>
                ("p95 near the deadline", Warning, recent(Signal::NearDeadline, Timed), 10, 0.05, "of calls took over four fifths of their deadline"),
            Self::InvalidInput =>
                ("Invalid input", Warning, recent(Signal::InvalidInput, Calls), 10, 0.2, "of calls failed on their input"),
            Self::ValidationFailures =>
                ("Validation failures", Warning, recent(Signal::ValidationFailures, Calls), 10, 0.2, "of calls broke the input schema"),
            Self::StaleCalls =>
                ("Stale calls", Warning, recent(Stale, Calls), 10, 0.05, "of calls were stale"),
            Self::FailedRegistrations =>
                ("Failed registrations", Warning, recent(Signal::FailedRegistrations, Registrations), 10, 0.1, "of registrations failed"),
            Self::HandledJump =>
                ("Jump in handled results", Warning, Kind::Jump { part: Handled, window: 10 * MINUTE, baseline: 6 * HOUR }, 20, 0.3, "more of the calls than usual were handled"),
            Self::AppSilent =>
                ("App silent", Warning, Kind::Silence { window: 30 * MINUTE, baseline: 6 * HOUR }, 500, 0.0, "calls"),
            Self::CollectorDown =>
                ("Collector down", Critical, Kind::Collector(Fault::Down { window: MINUTE }), 1, 0.0, "collector(s) did not answer"),
            Self::CollectorDropping =>
                ("Collector dropping spans", Critical, Kind::Collector(Fault::Dropping { window: 5 * MINUTE }), 1, 0.0, "span(s) lost or turned away"),
            Self::CollectorBehind =>
                ("Collector falling behind", Warning, Kind::Collector(Fault::Behind), 120, 0.0, "seconds of spans wait for ClickHouse"),
            Self::StoreUnreachable =>
                ("ClickHouse unreachable", Warning, Kind::Collector(Fault::StoreUnreachable { window: MINUTE }), 1, 0.0, "collector(s) could not use ClickHouse"),
        };
        Definition { title, severity, kind, default: Threshold { min_count, ratio }, measure }
    }

    /// The sentence that every route sends. Shares are given in percent.
    pub(super) fn summary(self, threshold: Threshold) -> Summary {
        let Definition { title, kind, measure, .. } = self.definition();
        let percent = format!("{}%", (threshold.ratio * 1e4).round() / 100.0);
        let count = threshold.min_count;
        let after = match kind {
            Kind::Share { window, .. } | Kind::Burn { long: window, .. } | Kind::Jump { window, .. } => {
                format!("% {measure} in {} (threshold {percent})", spell(window))
            }
            Kind::Silence { window, baseline } => {
                format!(" {measure} in {} (threshold {count}), and none in the last {}", spell(baseline), spell(window))
            }
            Kind::Collector(Fault::Behind) => format!(" {measure} (threshold {count})"),
            Kind::Collector(
                Fault::Down { window } | Fault::Dropping { window } | Fault::StoreUnreachable { window },
            ) => {
                format!(" {measure} in {} (threshold {count})", spell(window))
            }
        };
        Summary { title, decimals: usize::from(kind.level() == Level::Tool), after }
    }
}

impl Kind {
    pub(super) fn level(self) -> Level {
        match self {
            Self::Share { .. } | Self::Burn { .. } | Self::Jump { .. } => Level::Tool,
            Self::Silence { .. } => Level::App,
            Self::Collector(_) => Level::Collector,
        }
    }

    /// The windows over which the rule counts signals, the most recent first.
    pub(super) fn windows(self) -> Vec<Window> {
        match self {
            Self::Share { window, .. } => vec![window],
            Self::Burn { long, short, .. } => vec![short, long],
            Self::Jump { window, baseline, .. } | Self::Silence { window, baseline } => vec![window, baseline],
            Self::Collector(_) => Vec::new(),
        }
    }

    /// The signal whose rows show what went wrong, and the window to look in.
    pub(super) fn evidence(self) -> Option<(Signal, Window)> {
        match self {
            Self::Share { part, window, .. } | Self::Jump { part, window, .. } => Some((part, window)),
            Self::Burn { short, .. } => Some((Signal::Failures, short)),
            Self::Silence { .. } | Self::Collector(_) => None,
        }
    }
}

/// A sentence with a gap for the measured figure.
pub(super) struct Summary {
    title: &'static str,
    decimals: usize,
    after: String,
}

impl Summary {
    pub(super) fn with(&self, value: f64) -> String {
        format!("{}: {value:.*}{}", self.title, self.decimals, self.after)
    }

    /// The same sentence as a format for `printf` in a Go template.
    pub(super) fn as_printf(&self) -> String {
        format!("{}: %.{}f{}", self.title, self.decimals, self.after.replace('%', "%%"))
    }
}

/// A window as PromQL and people write it: `2m`, `6h`.
pub(super) fn spell(window: Window) -> String {
    if window.is_multiple_of(HOUR) { format!("{}h", window / HOUR) } else { format!("{}m", window / MINUTE) }
}
