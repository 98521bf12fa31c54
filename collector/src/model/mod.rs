//! The vocabulary: plain data that imports nothing else in the crate.

mod access;
mod call;
mod client;
mod drops;
mod language;
mod overflow;
mod span;
mod text;
mod verdict;

pub use access::{Apps, Grant, Right};
pub use call::{Failure, ResultShape, ToolCall};
pub use client::Client;
pub use drops::DropReason;
pub use language::language_tag;
pub use overflow::{OVERFLOW, OVERFLOW_GROUP};
pub use span::{Attributes, Detail, Event, Link, Origin, Record, Span, SpanGroup, attribute, detached};
pub use text::Text;
pub use verdict::{Device, ErrorStatus, Outcome, RecordKind, Validation};

/// The deadline of a call that does not state its own.
pub const DEFAULT_DEADLINE_MS: u32 = 10_000;
