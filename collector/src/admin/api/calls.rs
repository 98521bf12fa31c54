//! Calls, traces and sessions.

use axum::Json;
use axum::extract::{self, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::{Answer, ApiError};
use super::filters::Filtered;
use super::params::{GroupId, Limit, OutcomeList};
use super::stack::{Frame, Resolver};
use crate::admin::state::State;
use crate::model::Validation;
use crate::store::read::{Call, CallFilter, Cursor, SPAN_LIMIT, Span};

/// How many of a trace's stacks are resolved.
const MOST_STACKS: usize = 10;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListParams {
    /// One outcome, or several with commas between them.
    #[serde(default)]
    #[schemars(with = "String")]
    outcome: OutcomeList,
    validation: Option<Validation>,
    session: Option<String>,
    #[schemars(with = "Option<String>")]
    error_group: Option<GroupId>,
    #[serde(default)]
    limit: Limit<100, 10_000>,
    /// The `next` of the page before, which was asked for with the same filters.
    #[schemars(with = "Option<String>")]
    cursor: Option<Cursor>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct CallPage {
    calls: Vec<Call>,
    /// The `cursor` of the page after; null on the last page.
    next: Option<String>,
}

pub(super) async fn list(
    extract::State(state): extract::State<State>,
    Filtered(scope, params): Filtered<ListParams>,
) -> Answer<CallPage> {
    let Limit(limit) = params.limit;
    let filter = CallFilter {
        outcomes: params.outcome.0,
        validation: params.validation,
        session: params.session.unwrap_or_default(),
        error_group: params.error_group.map_or(0, |group| group.0),
        after: params.cursor,
    };
    let mut calls = state.store.calls(&scope, &filter, limit + 1).await?;
    let more = calls.len() > limit;
    calls.truncate(limit);
    let next = calls.last().filter(|_| more).map(|last| Cursor::after(last).to_string());
    Ok(Json(CallPage { calls, next }))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct TracePath {
    trace_id: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Trace {
    /// Oldest first. An unknown id gives none.
    spans: Vec<TraceSpan>,
    /// Whether later spans were left out.
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
struct TraceSpan {
    #[serde(flatten)]
    span: Span,
    /// The frames of its stack, for the trace's first ten stacks.
    frames: Vec<Frame>,
}

pub(super) async fn trace(
    extract::State(state): extract::State<State>,
    Path(TracePath { trace_id }): Path<TracePath>,
) -> Answer<Trace> {
    let mut id = [0; 16];
    hex::decode_to_slice(&trace_id, &mut id)
        .map_err(|_| ApiError::BadRequest(format!("trace_id: {trace_id:?} is not 32 hex digits")))?;
    let found = state.store.trace(id).await?;
    let truncated = found.len() > SPAN_LIMIT;

    let mut resolver = Resolver::new(&state.store);
    let mut stacks_left = MOST_STACKS;
    let mut spans = Vec::new();
    for span in found.into_iter().take(SPAN_LIMIT) {
        let mut frames = Vec::new();
        if let Some(stack) = span.attributes.get("exception.stacktrace").filter(|_| stacks_left > 0) {
            stacks_left -= 1;
            frames = resolver.frames(&span.app, &span.release, stack).await?;
        }
        spans.push(TraceSpan { span, frames });
    }
    Ok(Json(Trace { spans, truncated }))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionPath {
    session: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Session {
    /// Oldest first. An unknown id gives none.
    spans: Vec<Span>,
    /// Whether later spans were left out.
    truncated: bool,
}

pub(super) async fn session(
    extract::State(state): extract::State<State>,
    Path(SessionPath { session }): Path<SessionPath>,
) -> Answer<Session> {
    let mut spans = state.store.session(&session).await?;
    let truncated = spans.len() > SPAN_LIMIT;
    spans.truncate(SPAN_LIMIT);
    Ok(Json(Session { spans, truncated }))
}
