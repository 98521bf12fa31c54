//! The columns of a spooled row, in order. Add new ones at the end of a list, and never move one.

use strum::IntoStaticStr;

/// A table that takes spooled rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Table {
    /// Tool calls.
    Calls = 0,
    /// All other spans.
    Spans = 1,
}

/// A column of `calls` or `spans`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "the schema describes them")]
#[rustfmt::skip]
pub enum Column {
    Time, DurationNs, TraceId, SpanId, ParentSpanId, App, Environment, Release, Device, Tool, Session, Path, Late,
    Name, Kind, StatusCode, StatusMessage, Resource, Extra, OtherAttributes, Record, Outcome, Validation,
    ValidationPointer, ValidationKeyword, Weight, SpendsBudget, Frozen, DeadlineMs, Route, RegisteredPath, ResultSize,
    ResultIsError, ResultNonText, ResultNextAction, ErrorType, ErrorMessage, ErrorStack, ErrorGroup, User, Language,
    Client, ResultEmpty, ErrorGroupV1,
}

/// How RowBinary lays out a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Bytes(usize),
    /// A length as a varint, then the text.
    Text,
    /// A count as a varint, then a key and a value for each.
    Map,
}

use Column::*;

#[rustfmt::skip]
const SHARED: &[Column] = &[
    Time, DurationNs, TraceId, SpanId, ParentSpanId, App, Environment, Release, Device, Tool, Session, Path, Late,
    Name, Kind, StatusCode, StatusMessage, Resource, Extra, OtherAttributes,
];
#[rustfmt::skip]
const CALLS: &[Column] = &[
    Outcome, Validation, ValidationPointer, ValidationKeyword, Weight, SpendsBudget, Frozen, DeadlineMs, Route,
    RegisteredPath, ResultSize, ResultIsError, ResultNonText, ResultNextAction, ErrorType, ErrorMessage, ErrorStack,
    ErrorGroup, User, Language, Client, ResultEmpty, ErrorGroupV1,
];
const SPANS: &[Column] = &[Record, User, Language, Client];

impl Table {
    /// Both of them.
    pub const ALL: [Self; 2] = [Self::Calls, Self::Spans];

    /// Its name in SQL.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The columns of a row that this release writes.
    pub fn columns(self) -> impl Iterator<Item = Column> {
        SHARED.iter().chain([CALLS, SPANS][self as usize]).copied()
    }

    /// How many of them a row of spool format 1 has.
    pub fn format_1_width(self) -> u8 {
        [38, 21][self as usize]
    }
}

impl Column {
    pub(super) fn layout(self) -> Layout {
        match self {
            TraceId => Layout::Bytes(16),
            Time | DurationNs | SpanId | ErrorGroup | ErrorGroupV1 => Layout::Bytes(8),
            Weight | DeadlineMs | ResultSize => Layout::Bytes(4),
            Device | Late | Kind | StatusCode | Record | Outcome | Validation | SpendsBudget | Frozen
            | ResultIsError | ResultNonText | ResultNextAction | ResultEmpty => Layout::Bytes(1),
            ParentSpanId | App | Environment | Release | Tool | Session | Path | Name | StatusMessage | Resource
            | Extra | ValidationPointer | ValidationKeyword | Route | RegisteredPath | ErrorType | ErrorMessage
            | ErrorStack | User | Language | Client => Layout::Text,
            OtherAttributes => Layout::Map,
        }
    }
}
