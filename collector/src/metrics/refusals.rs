//! Who was turned away lately, and why. Anyone can cause an entry, so each list and the log are bounded.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;
use strum::IntoStaticStr;

const MAX_EXAMPLES: usize = 5;
const MAX_DETAIL_CHARS: usize = 100;
const LOG_EVERY: SignedDuration = SignedDuration::from_mins(1);

/// Why a sender was refused. Each variant is a value of the `reason` label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RefusalReason {
    /// Its page is not among the app's origins.
    Origin,
    /// It had no key, or one of no app.
    Key,
    /// It named another configured app than its key's.
    App,
    /// It was over a rate limit.
    Rate,
}

/// One app's refusals for one reason, since the collector started.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Refused {
    /// A configured app, or empty where neither the key nor the origin tells which was meant.
    pub app: String,
    /// Why.
    pub reason: RefusalReason,
    /// How many requests.
    pub requests: u64,
    /// When the last one came.
    #[schemars(with = "String")]
    pub last_seen: Timestamp,
    /// The latest origins, keys, app names or limits, newest first.
    pub examples: Vec<Example>,
}

/// One thing that senders got wrong.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Example {
    /// Text from the sender, which is not to be trusted.
    pub detail: String,
    /// How many requests had it.
    pub requests: u64,
    /// When the last one came.
    #[schemars(with = "String")]
    pub last_seen: Timestamp,
}

/// Names that pages gave in place of their app's. Their spans were stored under the key's app.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Misnamed {
    /// The key's app.
    pub app: String,
    /// The latest names, newest first.
    pub examples: Vec<Example>,
}

#[derive(Default)]
struct Tally {
    requests: u64,
    examples: Vec<Example>,
    logged: Option<Timestamp>,
}

impl Tally {
    /// Counts a request, and gives its example if a line of the log is due.
    fn add(&mut self, detail: &str, now: Timestamp) -> Option<Example> {
        let detail: String = detail.chars().filter(|c| !c.is_control()).take(MAX_DETAIL_CHARS).collect();
        let earlier = self.examples.extract_if(.., |example| example.detail == detail).next();
        let requests = earlier.map_or(0, |example| example.requests) + 1;
        self.examples.insert(0, Example { detail, requests, last_seen: now });
        self.examples.truncate(MAX_EXAMPLES);
        self.requests += 1;
        self.logged.is_none_or(|logged| now.duration_since(logged).abs() >= LOG_EVERY).then(|| {
            self.logged = Some(now);
            self.examples[0].clone()
        })
    }
}

/// Its keys are configured apps, so it cannot grow.
#[derive(Default)]
pub(super) struct Refusals {
    refused: BTreeMap<(String, RefusalReason), Tally>,
    misnamed: BTreeMap<String, Tally>,
}

impl Refusals {
    pub(super) fn refuse(&mut self, app: &str, reason: RefusalReason, detail: &str, now: Timestamp) {
        let tally = self.refused.entry((app.to_owned(), reason)).or_default();
        if let Some(Example { detail, .. }) = tally.add(detail, now) {
            let reason: &str = reason.into();
            tracing::warn!(app, reason, detail, so_far = tally.requests, "refused spans; see the console's Setup page");
        }
    }

    pub(super) fn misname(&mut self, app: &str, name: &str, now: Timestamp) {
        if let Some(Example { detail, .. }) = self.misnamed.entry(app.to_owned()).or_default().add(name, now) {
            tracing::warn!(app, named = detail, "a page names no configured app; its spans go to its key's app");
        }
    }

    pub(super) fn refused(&self) -> Vec<Refused> {
        let entry = |((app, reason), tally): (&(String, RefusalReason), &Tally)| Refused {
            app: app.clone(),
            reason: *reason,
            requests: tally.requests,
            last_seen: tally.examples[0].last_seen,
            examples: tally.examples.clone(),
        };
        self.refused.iter().map(entry).collect()
    }

    pub(super) fn misnamed(&self) -> Vec<Misnamed> {
        self.misnamed
            .iter()
            .map(|(app, tally)| Misnamed { app: app.clone(), examples: tally.examples.clone() })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_a_few_short_examples_and_logs_once_a_minute() {
        let mut tally = Tally::default();
        let mut add =
            |second: i64| tally.add(&format!("{second}\n").repeat(500), Timestamp::from_second(second).unwrap());
        assert_eq!((0..150).filter(|second| add(*second).is_some()).collect::<Vec<_>>(), [0, 60, 120]);
        assert_eq!((tally.requests, tally.examples.len()), (150, MAX_EXAMPLES));
        assert_eq!(tally.examples[0].detail, "149".repeat(34)[..MAX_DETAIL_CHARS]);
    }
}
