use toolwatch_core::outcome::fact::*;
use toolwatch_core::outcome::{Outcome, decide};

#[test]
fn the_first_row_that_holds_decides() {
    let rows = [
        (0, 9_999.0, Outcome::Ok),
        (VALIDATION_FAILED | NEXT_ACTION | UNREGISTERED, 1.0, Outcome::Ok),
        (JUST_WOKE, 9_999.0, Outcome::Ok),
        (ERROR_SHAPED, 1.0, Outcome::ReturnedError),
        (ERROR_SHAPED | NEXT_ACTION | IS_ERROR, 1.0, Outcome::ReturnedError),
        (ERROR_SHAPED | NEXT_ACTION, 1.0, Outcome::Handled),
        (EXPECTED, 1.0, Outcome::Handled),
        (EXPECTED | ERROR_SHAPED | IS_ERROR, 1.0, Outcome::Handled),
        (THREW | EXPECTED, 1.0, Outcome::Thrown),
        (THREW | ABORT_ERROR, 1.0, Outcome::Thrown),
        (THREW | UNREGISTERED, 1.0, Outcome::Thrown),
        (VALIDATION_FAILED | THREW, 1.0, Outcome::InvalidInput),
        (VALIDATION_FAILED | ERROR_SHAPED, 1.0, Outcome::InvalidInput),
        (VALIDATION_FAILED | EXPECTED, 1.0, Outcome::InvalidInput),
        (INVALID, 1.0, Outcome::InvalidInput),
        (PAGE_CLOSED | INVALID, 9_999.0, Outcome::Abandoned),
        (JUST_WOKE, 10_000.0, Outcome::Abandoned),
        (ABORTED | THREW | VALIDATION_FAILED, 9_499.0, Outcome::Cancelled),
        (CANCELLED | ERROR_SHAPED, 9_999.0, Outcome::Cancelled),
        (THREW | ABORT_ERROR | UNREGISTERED, 1.0, Outcome::Cancelled),
        (ABORTED, 9_500.0, Outcome::DeadlineMissed),
        (TIMED_OUT, 9_999.9, Outcome::DeadlineMissed),
        (THREW, 10_001.0, Outcome::DeadlineMissed),
        (PAGE_CLOSED, 10_001.0, Outcome::DeadlineMissed),
        (STALE | TIMED_OUT | THREW | INVALID, 10_001.0, Outcome::Stale),
    ];
    for (facts, elapsed_ms, wanted) in rows {
        assert_eq!(decide(facts, elapsed_ms, 10_000.0), wanted, "facts {facts:#b} at {elapsed_ms} ms");
    }
}

#[test]
fn a_call_without_a_deadline_cannot_miss() {
    assert_eq!(decide(0, 1e9, 0.0), Outcome::Ok);
    assert_eq!(decide(ABORTED, 1e9, 0.0), Outcome::Cancelled);
}
