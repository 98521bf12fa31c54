//! Single calls and spans, from the raw rows.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bounded::{Bounded, first_rows, rows};
use super::scope::{Scope, nanos};
use super::selection::CallFilter;
use crate::model::{Device, Outcome, Validation};
use crate::store::{Error, Store};

/// The most spans that are returned for one trace or session.
const MOST_SPANS: usize = 5000;
const MOST_LATE_SUCCESSES: usize = 10;
const HOUR_NANOS: i64 = 3_600_000_000_000;

/// One stored call.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[expect(missing_docs)]
pub struct Call {
    #[schemars(with = "String")]
    pub time: Timestamp,
    #[serde(alias = "trace")]
    pub trace_id: String,
    #[serde(alias = "span")]
    pub span_id: String,
    pub app: String,
    pub environment: String,
    pub release: String,
    pub tool: String,
    pub outcome: Outcome,
    pub validation: Validation,
    pub duration_ms: f64,
    pub device: Device,
    pub session: String,
    /// The id that the app gave `setUser`; empty for none.
    pub user: String,
    /// A tag such as `de-DE`; empty if unknown.
    pub language: String,
    /// The browser or agent app; empty for a server.
    pub client: String,
    pub path: String,
    /// How many calls it stands for.
    pub weight: f64,
    /// Whether it spent the error budget.
    pub failed: bool,
    pub error_type: String,
    pub error_message: String,
    #[serde(alias = "error_group_hex")]
    pub error_group: String,
    pub attributes: BTreeMap<String, String>,
}

/// A call or any other span.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[expect(missing_docs)]
pub struct Span {
    #[schemars(with = "String")]
    pub time: Timestamp,
    #[serde(alias = "trace")]
    pub trace_id: String,
    #[serde(alias = "span")]
    pub span_id: String,
    #[serde(alias = "parent")]
    pub parent_span_id: String,
    pub name: String,
    /// `call`, `page`, `register`, `unregister`, `late_result`, `drops` or `other`.
    #[serde(alias = "record_name")]
    pub record: String,
    /// Whether it is a call that spent the error budget.
    pub failed: bool,
    pub app: String,
    pub environment: String,
    pub release: String,
    pub device: Device,
    pub duration_ms: f64,
    /// `unset`, `ok` or `error`.
    pub status: String,
    pub status_message: String,
    pub attributes: BTreeMap<String, String>,
    #[serde(alias = "resource_attributes")]
    pub resource: BTreeMap<String, String>,
    #[serde(alias = "span_events")]
    pub events: Vec<SpanEvent>,
}

/// Something that happened during a span.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[expect(missing_docs)]
pub struct SpanEvent {
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub name: String,
    pub attributes: BTreeMap<String, String>,
}

/// A tool that changes state succeeded after its deadline.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct LateSuccess {
    #[schemars(with = "String")]
    time: Timestamp,
    #[serde(alias = "trace")]
    trace_id: String,
    session: String,
    release: String,
    device: Device,
    duration_ms: f64,
}

/// The place of a call in the newest-first order.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Cursor {
    time: i64,
    /// The span id, then the trace id, in hex.
    ids: String,
}

impl Cursor {
    /// Where the page after `call` begins.
    pub fn after(call: &Call) -> Self {
        Self { time: nanos(call.time), ids: format!("{}{}", call.span_id, call.trace_id) }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.time, self.ids)
    }
}

impl TryFrom<String> for Cursor {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parts = text.split_once('-').filter(|(_, ids)| hex::decode_to_slice(ids, &mut [0; 24]).is_ok());
        let cursor = parts.and_then(|(time, ids)| Some(Self { time: time.parse().ok()?, ids: ids.to_owned() }));
        cursor.ok_or_else(|| format!("{text:?} is not the `next` of an earlier answer"))
    }
}

/// How many calls match.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct CallCount {
    /// The sum of their weights.
    calls: u64,
    /// How many can be listed. It is less where calls were sampled.
    stored: u64,
}

impl Store {
    /// The newest `limit` calls that match and come `after` a place, or fewer where they are large.
    ///
    /// The table is not sorted by time alone, so the range is read backwards in growing slices:
    /// most pages are filled by the first one.
    pub async fn calls(
        &self,
        scope: &Scope,
        filter: &CallFilter,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Result<Bounded<Call>, Error> {
        let start = nanos(scope.since);
        let mut to = after.map_or(i64::MAX, |cursor| cursor.time.saturating_add(1)).min(scope.end_nanos());
        let anchor = to.min(nanos(Timestamp::now()));
        let slices = [1, 24, 7 * 24].map(|hours| anchor - hours * HOUR_NANOS);
        let mut calls = Bounded { items: Vec::new(), truncated: false };
        for from in slices.into_iter().chain([start]).map(|from| from.max(start)) {
            if calls.truncated || from >= to {
                break;
            }
            let query = self
                .selecting(include_str!("sql/calls.sql"), scope, filter)
                .param("from", from)
                .param("to", to)
                .param("after_time", after.map_or(0, |cursor| cursor.time.min(to)))
                .param("after_ids", after.map_or("", |cursor| &cursor.ids));
            let mut slice = first_rows(query, limit - calls.items.len()).await?;
            calls.items.append(&mut slice.items);
            calls.truncated = slice.truncated;
            to = from;
        }
        Ok(calls)
    }

    /// Counts the stored calls that match.
    pub async fn count_calls(&self, scope: &Scope, filter: &CallFilter) -> Result<CallCount, Error> {
        let query = self.selecting(include_str!("sql/call_count.sql"), scope, filter).param("from", nanos(scope.since));
        Ok(rows(query).await?.pop().unwrap_or_default())
    }

    /// A trace's spans, oldest first.
    pub async fn trace(&self, id: [u8; 16]) -> Result<Bounded<Span>, Error> {
        self.spans("trace_id = toFixedString(unhex({id:String}), 16)", &hex::encode(id)).await
    }

    /// A session's spans, oldest first.
    pub async fn session(&self, id: &str) -> Result<Bounded<Span>, Error> {
        self.spans("session = {id:String}", id).await
    }

    /// A call as a span, with its events.
    pub async fn span_of(&self, call: &Call) -> Result<Option<Span>, Error> {
        let condition = "app = {app:String} AND tool = {tool:String} AND time = fromUnixTimestamp64Nano({time:Int64}, 'UTC') \
                         AND span_id = toFixedString(unhex({id:String}), 8)";
        let query = self.query(&include_str!("sql/spans.sql").replace("$match", condition));
        let query = query.param("app", &call.app).param("tool", &call.tool).param("time", nanos(call.time));
        Ok(first_rows(query.param("id", &call.span_id), 1).await?.items.pop())
    }

    async fn spans(&self, condition: &'static str, id: &str) -> Result<Bounded<Span>, Error> {
        let sql = include_str!("sql/spans.sql").replace("$match", condition);
        first_rows(self.query(&sql).param("id", id), MOST_SPANS).await
    }

    /// The latest few late successes.
    pub async fn late_successes(&self, scope: &Scope) -> Result<Bounded<LateSuccess>, Error> {
        first_rows(self.scoped(include_str!("sql/late_results.sql"), scope), MOST_LATE_SUCCESSES).await
    }
}
