//! Why a span was not stored.

use strum::{EnumIter, IntoStaticStr};

/// Why the collector did not store a span. Each variant is a value of the `reason` label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, IntoStaticStr, thiserror::Error)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum DropReason {
    #[error("malformed id: a trace id has 16 bytes and a span id 8, not all zero")]
    MalformedId,
    #[error("bad time: the start time is missing or lies in the future")]
    BadTime,
    #[error("bad time: the end time lies over a day ahead, or over a day before the start; times are in nanoseconds")]
    #[strum(serialize = "bad_time")]
    BadEndTime,
    #[error("older than the retention period")]
    OlderThanRetention,
    #[error("service.name is another configured app than the one that the key belongs to")]
    WrongApp,
    #[error("a repeat of a span that is stored")]
    Duplicate,
    #[error("its session or user has been erased")]
    Erased,
    #[error("over the rate limit")]
    RateLimited,
    #[error("its request makes too many bytes of rows")]
    TooLarge,
    #[error("too much was in flight")]
    Busy,
    #[error("the spool or its disk is full")]
    SpoolFull,
    #[error("its spool record is damaged")]
    CorruptRecord,
    #[error("ClickHouse will never take it")]
    RejectedByClickhouse,
}
