//! How a trial ended.

use serde::Serialize;

use super::conversation::Message;
use crate::lint::Descriptor;

/// The parts of serving a request, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum Stage {
    /// The tool that was needed was not on offer.
    Discovery,
    /// The model called another tool, or none.
    Selection,
    /// It called the right tool with the wrong input.
    Arguments,
    /// The call was right, and the tool failed it.
    Execution,
    /// The app was not as expected afterwards.
    State,
    /// The model's last words were not as expected.
    Reply,
}

/// The first thing that went wrong.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Fault {
    pub(super) stage: Stage,
    pub(super) message: String,
}

/// A trial that ran to a verdict.
pub(super) struct Played {
    pub(super) fault: Option<Fault>,
    pub(super) transcript: Vec<Message>,
    /// Every tool that the page had on the way.
    pub(super) tools: Vec<Descriptor>,
}
