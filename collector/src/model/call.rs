//! The facts of one tool call.

use super::{Outcome, Text, Validation};

/// The facts of one tool call.
#[derive(Debug)]
pub struct ToolCall<'a> {
    /// How it ended.
    pub outcome: Outcome,
    /// Whether its input met the schema.
    pub validation: Validation,
    /// Where the input broke the schema.
    pub validation_pointer: Text<'a>,
    /// The schema keyword that it broke.
    pub validation_keyword: Text<'a>,
    /// How many calls this one stands for.
    pub weight: f32,
    /// Whether it counts against the error budget.
    pub spends_budget: bool,
    /// Whether the page froze while it ran, which makes its duration meaningless.
    pub frozen: bool,
    /// Its deadline; 0 for none.
    pub deadline_ms: u32,
    /// The route pattern that matched.
    pub route: Text<'a>,
    /// The path on which the tool was registered.
    pub registered_path: Text<'a>,
    /// What it returned.
    pub result: ResultShape,
    /// What went wrong.
    pub failure: Failure<'a>,
}

/// What is known of a result without its content.
#[derive(Debug, Default)]
pub struct ResultShape {
    /// Its serialised size.
    pub size: Option<i32>,
    /// It had `isError`.
    pub is_error: bool,
    /// Its `content` held more than text.
    pub non_text: bool,
    /// It had a `next_action`.
    pub next_action: bool,
    /// It held nothing: no entry, or only an empty list.
    pub empty: bool,
}

/// An error's facts; empty for a call that had none.
#[derive(Debug, Default)]
pub struct Failure<'a> {
    /// `error.type`.
    pub kind: Text<'a>,
    /// `exception.message`.
    pub message: Text<'a>,
    /// `exception.stacktrace`.
    pub stack: Text<'a>,
    /// The same for every occurrence of one fault.
    pub group: u64,
    /// Its group by the first version of the fingerprint, which ties it to errors that were stored then.
    pub group_v1: u64,
}
