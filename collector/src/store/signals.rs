//! Each signal as a condition on the columns by which schema/alerts.sql classes calls and registrations.

use crate::rules::Signal;

fn condition(signal: Signal) -> &'static str {
    match signal {
        Signal::Calls => "result NOT IN ('registered', 'refused')",
        Signal::Successes => "result IN ('ok', 'handled')",
        Signal::Routine => "result = 'ok' AND NOT bad_input",
        Signal::Failures => "spends_budget",
        Signal::Misses => "result = 'deadline_missed'",
        Signal::Timed => "result NOT IN ('registered', 'refused') AND NOT frozen",
        Signal::NearDeadline => "near_deadline",
        Signal::ValidationFailures => "bad_input",
        Signal::InvalidInput => "result = 'invalid_input'",
        Signal::Stale => "result = 'stale'",
        Signal::Handled => "result = 'handled'",
        Signal::Abandoned => "result = 'abandoned'",
        Signal::Empty => "result = 'ok' AND result_empty",
        Signal::Registrations => "result IN ('registered', 'refused')",
        Signal::Registered => "result = 'registered'",
        Signal::FailedRegistrations => "result = 'refused'",
    }
}

/// `sql` with `$signals` standing for the numbers of those among `signals` that a row counts towards.
pub(super) fn with_signals(sql: &str, signals: impl IntoIterator<Item = Signal>) -> String {
    let numbers = signals.into_iter().map(|signal| format!("if({}, {}, 255)", condition(signal), signal as u8));
    sql.replace("$signals", &format!("arrayFilter(number -> number != 255, [{}])", Vec::from_iter(numbers).join(", ")))
}
