//! What the metrics need to know of a record.

use std::sync::Arc;

use crate::model::{Detail, Device, Origin, Outcome, Record, RecordKind, Text, Validation, attribute};

const REGISTRATION_RESULTS: [&str; 4] = ["ok", "failed", "unmonitored", "unlisted"];
const SDK_DROP_REASONS: [&str; 6] =
    ["sdk_queue_full", "sdk_expired", "sdk_rejected", "sdk_page_closed", "sdk_before_send", "sdk_core_unavailable"];
/// The most drops that one report from a device can add.
const MAX_REPORTED_DROPS: u64 = 100_000;

/// A record, cut down to what is counted.
pub struct Sample<'a> {
    /// See [`Record::identity`].
    pub identity: u64,
    pub(super) origin: Arc<Origin>,
    pub(super) tool: Text<'a>,
    pub(super) fact: Fact<'a>,
}

pub(super) enum Fact<'a> {
    Call(Call<'a>),
    LateCall { weight: f64 },
    Registration { result: &'static str, error_type: String },
    SdkDrops { reason: &'static str, count: u64 },
}

pub(super) struct Call<'a> {
    pub(super) device: Device,
    pub(super) outcome: Outcome,
    pub(super) weight: f64,
    /// `None` if the page froze.
    pub(super) seconds: Option<f64>,
    pub(super) near_deadline: bool,
    pub(super) spends_budget: bool,
    /// Empty for a success.
    pub(super) error_type: Text<'a>,
    /// The schema keyword, if validation failed.
    pub(super) broken_keyword: Option<Text<'a>>,
}

impl Call<'_> {
    /// Its values of the `symptom` label.
    pub(super) fn symptoms(&self) -> impl Iterator<Item = &'static str> {
        use Outcome::{DeadlineMissed, Handled, InvalidInput, Stale};
        let outcome = matches!(self.outcome, DeadlineMissed | InvalidInput | Stale | Handled);
        let symptoms = [
            outcome.then(|| self.outcome.as_str()),
            self.near_deadline.then_some("near_deadline"),
            self.broken_keyword.as_ref().map(|_| "validation_failed"),
        ];
        symptoms.into_iter().flatten()
    }

    /// What an alert names as its error type: for a success, the schema keyword that it broke, if any.
    pub(super) fn cause(&self) -> &str {
        self.broken_keyword.as_ref().filter(|_| self.error_type.is_empty()).unwrap_or(&self.error_type)
    }
}

impl<'a> Sample<'a> {
    /// Whether it is a call that has just failed, and spends the error budget.
    pub fn spends_budget(&self) -> bool {
        matches!(&self.fact, Fact::Call(call) if call.spends_budget)
    }

    /// `None` for a record that no metric counts.
    pub fn of(origin: Arc<Origin>, record: Record<'a>) -> Option<Self> {
        let seconds = record.duration_ns() as f64 / 1e9;
        let value = |key| attribute(&record.span.attributes, key).unwrap_or_default();
        let fact = match record.detail {
            Detail::Call(call) if record.late => Fact::LateCall { weight: call.weight.into() },
            Detail::Call(call) => Fact::Call(Call {
                device: record.device,
                outcome: call.outcome,
                weight: call.weight.into(),
                seconds: (!call.frozen).then_some(seconds),
                near_deadline: !call.frozen
                    && call.deadline_ms > 0
                    && seconds * 1000.0 > 0.8 * f64::from(call.deadline_ms),
                spends_budget: call.spends_budget,
                error_type: call.failure.kind,
                broken_keyword: (call.validation == Validation::Failed).then_some(call.validation_keyword),
            }),
            Detail::Other(RecordKind::Register) if !record.late => {
                let result = REGISTRATION_RESULTS.into_iter().find(|result| *result == value("toolwatch.registration"));
                let error_type = value("error.type").to_owned();
                let result = result.unwrap_or(if error_type.is_empty() { "ok" } else { "failed" });
                Fact::Registration { result, error_type }
            }
            Detail::Other(RecordKind::Drops) => {
                let reported = Some(value("toolwatch.drop.reason"));
                let reason = SDK_DROP_REASONS.into_iter().find(|reason| reason.strip_prefix("sdk_") == reported);
                let count: u64 = value("toolwatch.drop.count").parse().ok()?;
                Fact::SdkDrops { reason: reason.unwrap_or("sdk_other"), count: count.min(MAX_REPORTED_DROPS) }
            }
            Detail::Other(_) => return None,
        };
        Some(Self { identity: record.identity, origin, tool: record.tool, fact })
    }
}
