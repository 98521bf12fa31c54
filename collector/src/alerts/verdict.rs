//! What the judge says of one rule and one subject at one moment.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::store::alerting::CauseQuery;

/// A rule that does not trip is not thereby healthy: calls that stop prove nothing.
#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    /// Its condition holds.
    Tripped(Finding),
    /// There is evidence of health.
    Healthy,
    /// There is too little to tell.
    Unknown,
    /// It no longer applies, for this reason.
    Over(Ending),
}

/// How a rule's condition holds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The measured figure. Shares are in percent.
    pub figure: f64,
    /// The figure against its threshold, as one line.
    pub summary: String,
    /// The calls behind it, if it is about calls.
    pub calls: Option<CauseQuery>,
    /// When the fault began, if that is known to be before now.
    pub began: Option<Timestamp>,
    /// A figure that the rule must remember: the usual one for a jump or a surge, which a long fault would otherwise
    /// move, the highest share so far for a burn, and for a new error or release the good calls that would clear it.
    pub baseline: Option<f64>,
    /// The errors, releases or destinations that it is about. An error or a release is reported once.
    pub about: Vec<String>,
}

impl Finding {
    /// A figure and its summary, with nothing else to say.
    pub fn new(figure: f64, summary: String) -> Self {
        Self { figure, summary, ..Self::default() }
    }
}

/// Why an incident ended. Only `recovered` says that things are well.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "`explained` describes each")]
pub enum Ending {
    Recovered,
    Muted,
    RuleOff,
    Ignored,
    StatusChanged,
    Removed,
    Idle,
    NoLongerNew,
    CollectorGone,
}

impl Ending {
    /// The reason as a sentence.
    pub fn explained(self) -> &'static str {
        match self {
            Self::Recovered => "It works again, and no rule trips.",
            Self::Muted => "It was muted. It is not known to be mended.",
            Self::RuleOff => "Its rule was turned off. It is not known to be mended.",
            Self::Ignored => "Its error is now ignored. It is not known to be mended.",
            Self::StatusChanged => "Someone set the status of the error that had regressed.",
            Self::Removed => "The tool was removed from the app: visits no longer register or call it.",
            Self::Idle => "There has been no call for a day. It is not known to be mended.",
            Self::NoLongerNew => "The error or release is a day old and no longer news. It is not known to be mended.",
            Self::CollectorGone => "The collector that it was about no longer runs.",
        }
    }
}
