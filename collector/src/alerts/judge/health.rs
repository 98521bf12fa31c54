//! The rules about a collector itself.

use jiff::Timestamp;

use super::facts::Refusal;
use crate::alerts::verdict::{Finding, Verdict};
use crate::alerts::words::{counted, lasting};
use crate::rules::{Fault, Threshold};

/// What a collector knows of itself.
#[derive(Debug, Default)]
pub struct Health {
    /// Its host's name.
    pub host: String,
    /// When its last run was cut short. Only the first pass of a run has it.
    pub crashed: Option<Timestamp>,
    /// Since when ClickHouse has not answered.
    pub cut_off: Option<Timestamp>,
    /// Since when it has failed the queries for the rules that look back over ten minutes.
    pub unreviewed: Option<Timestamp>,
    /// How long the oldest span in the spool has waited, in seconds.
    pub backlog: f64,
    /// Spans lost or turned away lately.
    pub lost: u64,
    /// Whether damage in the spool is among them, whose spans cannot always be counted.
    pub may_be_more_lost: bool,
    /// The destinations that have not taken their last message.
    pub failing: Vec<FailingDestination>,
    /// Requests lately refused whose app is not known.
    pub refusals_of_no_app: Vec<Refusal>,
    /// The spans that it stored in the same time.
    pub stored: u64,
}

/// A destination whose last attempts failed.
#[derive(Debug, Clone)]
pub struct FailingDestination {
    /// Its name.
    pub name: String,
    /// How many in a row.
    pub attempts: u32,
    /// Whether the service said that trying again will not help.
    pub is_refused: bool,
    /// The last cause, which holds no secret.
    pub error: String,
}

pub(super) fn judge(fault: Fault, threshold: Threshold, health: &Health, now: Timestamp) -> Verdict {
    let least = threshold.min_count;
    let tripped_if = |holds: bool, finding| if holds { Verdict::Tripped(finding) } else { Verdict::Healthy };
    // `min_count` counts collectors here, and a collector can speak only of itself.
    let outage = |since: Option<Timestamp>, what: &str| match since.map(|since| now.duration_since(since)) {
        Some(time) if time.as_secs() >= Fault::GRACE_SECONDS && least == 1 => {
            let finding = Finding::new(time.as_secs() as f64, format!("{what} {}", lasting(time)));
            Verdict::Tripped(Finding { began: since, ..finding })
        }
        Some(_) => Verdict::Unknown,
        None => Verdict::Healthy,
    };
    match fault {
        Fault::Down => outage(health.crashed, "it crashed or was killed, and is running again after"),
        Fault::StoreUnreachable if health.cut_off.is_none() => {
            outage(health.unreviewed, "queries fail, so burns, streaks and releases have not been judged for")
        }
        Fault::StoreUnreachable => {
            outage(health.cut_off, "calls wait on disk, and this collector has judged no tool for")
        }
        Fault::Dropping => {
            let (bound, lost) = (if health.may_be_more_lost { "at least " } else { "" }, health.lost as f64);
            let (spans, window) = (counted(lost, "span"), Fault::LOSS_WINDOW.spelt());
            let summary = format!("{bound}{spans} lost or turned away in {window} (threshold {least})");
            tripped_if(health.lost >= least.into(), Finding::new(lost, summary))
        }
        Fault::Behind => {
            let summary = format!("spans have waited {:.0} seconds for ClickHouse (threshold {least})", health.backlog);
            tripped_if(health.backlog >= least.into(), Finding::new(health.backlog, summary))
        }
        Fault::DeliveryFailing => {
            let failing = Vec::from_iter(health.failing.iter().filter(|it| it.is_refused || it.attempts >= least));
            let causes =
                Vec::from_iter(failing.iter().map(|it| format!("{} takes no messages: {}", it.name, it.error)));
            let about = failing.iter().map(|it| it.name.clone()).collect();
            tripped_if(!failing.is_empty(), Finding { about, ..Finding::new(failing.len() as f64, causes.join("; ")) })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Rule;

    #[test]
    fn reviews_that_fail_for_a_minute_trip_although_clickhouse_answers() {
        let (now, threshold) = (Timestamp::now(), Rule::StoreUnreachable.definition().default);
        let after = |seconds| {
            let health =
                Health { unreviewed: Some(now - jiff::SignedDuration::from_secs(seconds)), ..Health::default() };
            judge(Fault::StoreUnreachable, threshold, &health, now)
        };
        assert!(matches!(after(59), Verdict::Unknown));
        assert!(matches!(after(60), Verdict::Tripped(found) if found.summary.ends_with("not been judged for 1m")));
    }
}
