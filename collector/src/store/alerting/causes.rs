//! What the calls behind an alert have in common. This reads single calls, so it is asked only when a rule trips.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::queries::time;
use crate::rules::{Signal, Subject};
use crate::store::signals::with_signals;
use crate::store::{Error, Store};

/// Which calls or registrations of a tool an alert is about.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CauseQuery {
    /// Their kind.
    pub signal: Signal,
    /// The earliest arrival.
    pub from: Timestamp,
    /// Their error group, or 0 for any.
    pub error_group: u64,
    /// Their release, or empty for any.
    pub release: String,
}

/// The commonest release and error among them.
#[derive(Debug)]
#[allow(missing_docs, reason = "the fields are those of a call")]
pub struct LeadingCause {
    pub environment: String,
    pub tool: String,
    pub release: String,
    pub error_type: String,
    pub message: String,
    /// The visits that had any of the calls.
    pub visits: u64,
    /// When the earliest of the calls began.
    pub first_call: Timestamp,
}

impl LeadingCause {
    /// Whether it is about that tool of the app that was asked about.
    pub fn is_of(&self, subject: &Subject) -> bool {
        self.tool == subject.tool && self.environment == subject.environment
    }
}

impl Store {
    /// The leading cause for each of these tools of `app`, in each environment.
    pub async fn causes(&self, app: &str, tools: &[&str], calls: &CauseQuery) -> Result<Vec<LeadingCause>, Error> {
        let query = self
            .of_statuses(&with_signals(include_str!("sql/causes.sql"), [calls.signal]))
            .param("app", app)
            .param("tools", tools)
            .param("registrations", calls.signal == Signal::FailedRegistrations)
            .param("from", calls.from.as_second())
            .param("group", calls.error_group)
            .param("only_release", &calls.release);
        let cause = |(environment, tool, release, error_type, message, visits, first)| LeadingCause {
            environment,
            tool,
            release,
            error_type,
            message,
            visits,
            first_call: time(first),
        };
        Ok(query
            .fetch_all::<(String, String, String, String, String, u64, i64)>()
            .await?
            .into_iter()
            .map(cause)
            .collect())
    }
}
