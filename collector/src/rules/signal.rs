//! What is counted for each tool, and over which spans of time.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use strum::{EnumIter, FromRepr};

/// A kind of call or registration.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumIter, FromRepr)]
#[serde(rename_all = "snake_case")]
#[repr(u8)]
pub enum Signal {
    /// Every call.
    Calls,
    /// Calls that show the tool at work: `ok` and `handled`.
    Successes,
    /// Calls that ended `ok` on valid input. Sampling leaves out no others.
    Routine,
    /// Calls that spend the error budget.
    Failures,
    /// Missed deadlines, on any device.
    Misses,
    /// Calls whose duration means something, as the page did not freeze meanwhile.
    Timed,
    /// Timed calls that took over four fifths of their deadline.
    NearDeadline,
    /// Calls whose input broke the schema, whatever their outcome.
    ValidationFailures,
    /// The outcome `invalid_input`.
    InvalidInput,
    /// The outcome `stale`.
    Stale,
    /// The outcome `handled`.
    Handled,
    /// The outcome `abandoned`.
    Abandoned,
    /// Calls that ended `ok` with a result that held nothing.
    Empty,
    /// Every registration.
    Registrations,
    /// Registrations that the host took.
    Registered,
    /// Registrations that the host refused.
    FailedRegistrations,
}

impl Signal {
    /// The signal that shows that what this one counts can also go well.
    pub fn proof_of_health(self) -> Self {
        if self == Self::FailedRegistrations { Self::Registered } else { Self::Successes }
    }
}

/// A span of time before now. It is counted in whole steps, so it can reach up to one step further back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, EnumIter, FromRepr)]
#[repr(u8)]
#[allow(missing_docs, reason = "most names are their own description")]
pub enum Window {
    TwoMinutes,
    FiveMinutes,
    TenMinutes,
    HalfHour,
    Hour,
    SixHours,
    Day,
    /// The last six hours, less the last ten minutes.
    Earlier,
}

impl Window {
    /// The seconds in a step of the short windows, and of the long ones.
    pub const STEPS: [i64; 2] = [10, 300];

    /// How long ago it begins.
    pub fn length(self) -> SignedDuration {
        SignedDuration::from_mins(match self {
            Self::TwoMinutes => 2,
            Self::FiveMinutes => 5,
            Self::TenMinutes => 10,
            Self::HalfHour => 30,
            Self::Hour => 60,
            Self::SixHours | Self::Earlier => 6 * 60,
            Self::Day => 24 * 60,
        })
    }

    /// Whether it is read on every pass of the judge. The others change slowly, and are read less often.
    pub fn is_short(self) -> bool {
        self <= Self::TenMinutes
    }

    /// The Unix seconds at which its steps start, as of the second `now`.
    pub fn starts(self, now: i64) -> std::ops::Range<i64> {
        let step = Self::STEPS[usize::from(!self.is_short())];
        let step_of = |ago: Self| (now - ago.length().as_secs()) / step * step;
        step_of(self)..if self == Self::Earlier { step_of(Self::TenMinutes) } else { now + step }
    }

    /// Its length as PromQL and people write it: `2m`, `6h`.
    pub fn spelt(self) -> String {
        let minutes = self.length().as_mins();
        if minutes % 60 == 0 { format!("{}h", minutes / 60) } else { format!("{minutes}m") }
    }
}
