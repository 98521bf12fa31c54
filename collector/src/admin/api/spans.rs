//! Traces and sessions.

use axum::Json;
use axum::extract::{self, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::error::{Answer, ApiError};
use super::stack::{Resolved, Resolver};
use crate::admin::state::State;
use crate::store::read::{Bounded, Span};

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
    #[serde(flatten)]
    resolved: Resolved,
    #[serde(flatten)]
    context: Context,
}

pub(super) async fn trace(
    extract::State(state): extract::State<State>,
    Path(TracePath { trace_id }): Path<TracePath>,
) -> Answer<Trace> {
    let mut id = [0; 16];
    hex::decode_to_slice(&trace_id, &mut id)
        .map_err(|_| ApiError::BadRequest(format!("trace_id: {trace_id:?} is not 32 hex digits")))?;
    let Bounded { items: found, truncated } = state.store.trace(id).await?;

    let mut resolver = Resolver::new(&state.store);
    let mut spans = Vec::new();
    for span in found {
        let stack = span.attributes.get("exception.stacktrace").map_or("", String::as_str);
        let resolved = resolver.resolve(&span.app, &span.release, stack).await?;
        spans.push(TraceSpan { context: Context::of(&span, &mut resolver).await?, span, resolved });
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
    let Bounded { items: spans, truncated } = state.store.session(&session).await?;
    Ok(Json(Session { spans, truncated }))
}
