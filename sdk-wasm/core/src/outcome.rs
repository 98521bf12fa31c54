//! The outcome rules: from what the shell saw of a call to its one outcome.

/// What the shell saw, as bits. `src/core/facts.ts` has the same list.
pub mod fact {
    /// It began unregistered or out of scope, or the app or a library calls it stale.
    pub const STALE: u32 = 1;
    /// The deadline's timer fired before it settled.
    pub const TIMED_OUT: u32 = 1 << 1;
    /// The host aborted it.
    pub const ABORTED: u32 = 1 << 2;
    /// The app or a library calls it cancelled.
    pub const CANCELLED: u32 = 1 << 3;
    /// Its tool was unregistered by the time it ended.
    pub const UNREGISTERED: u32 = 1 << 4;
    /// It ended with an abort error.
    pub const ABORT_ERROR: u32 = 1 << 5;
    /// The page closed while it ran.
    pub const PAGE_CLOSED: u32 = 1 << 6;
    /// The page froze before the deadline and has only now woken.
    pub const JUST_WOKE: u32 = 1 << 7;
    /// The app or a library calls its input invalid.
    pub const INVALID: u32 = 1 << 8;
    /// Its input does not meet the schema.
    pub const VALIDATION_FAILED: u32 = 1 << 9;
    /// It threw or rejected, or its result cannot be serialised.
    pub const THREW: u32 = 1 << 10;
    /// Its result is error-shaped.
    pub const ERROR_SHAPED: u32 = 1 << 11;
    /// Its result has a `next_action`.
    pub const NEXT_ACTION: u32 = 1 << 12;
    /// Its result has `isError: true`.
    pub const IS_ERROR: u32 = 1 << 13;
    /// The app calls its result expected.
    pub const EXPECTED: u32 = 1 << 14;
}

/// How a call ended, in order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It should not have been offered any more.
    Stale,
    /// The caller's time ran out.
    DeadlineMissed,
    /// The caller or the app gave it up.
    Cancelled,
    /// The page went away under it.
    Abandoned,
    /// It failed on input that was wrong.
    InvalidInput,
    /// It threw.
    Thrown,
    /// It told the agent of a condition that the app foresaw.
    Handled,
    /// It returned an error.
    ReturnedError,
    /// It worked.
    Ok,
}

/// A host's clock starts before ours, so its timeout arrives as an abort just short of the deadline.
const ABORT_IS_A_MISS_FROM: f64 = 0.95;

/// Decides at the first event that ends a call. A `deadline_ms` of 0 means that there is none.
pub fn decide(facts: u32, elapsed_ms: f64, deadline_ms: f64) -> Outcome {
    use fact::*;
    let any = |bits: u32| facts & bits != 0;
    let past = |share: f64| deadline_ms > 0.0 && elapsed_ms >= deadline_ms * share;
    let overdue = any(TIMED_OUT) || past(1.0);

    if any(STALE) {
        Outcome::Stale
    } else if overdue && any(JUST_WOKE) {
        Outcome::Abandoned
    } else if overdue || (any(ABORTED) && past(ABORT_IS_A_MISS_FROM)) {
        Outcome::DeadlineMissed
    } else if any(ABORTED | CANCELLED) || (any(UNREGISTERED) && any(ABORT_ERROR)) {
        Outcome::Cancelled
    } else if any(PAGE_CLOSED) {
        Outcome::Abandoned
    } else if any(INVALID) || (any(VALIDATION_FAILED) && any(THREW | ERROR_SHAPED | EXPECTED)) {
        Outcome::InvalidInput
    } else if any(THREW) {
        Outcome::Thrown
    } else if any(EXPECTED) || (any(ERROR_SHAPED) && any(NEXT_ACTION) && !any(IS_ERROR)) {
        Outcome::Handled
    } else if any(ERROR_SHAPED) {
        Outcome::ReturnedError
    } else {
        Outcome::Ok
    }
}
