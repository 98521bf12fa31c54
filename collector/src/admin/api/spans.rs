//! Traces and sessions.

use axum::Json;
use axum::extract::{self, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::{Answer, ApiError};
use super::stack::{Frame, Resolver};
use crate::admin::state::State;
use crate::store::read::{Bounded, Span};

/// How many of a trace's stacks are resolved.
const MOST_STACKS: usize = 10;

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
    let Bounded { items: found, truncated } = state.store.trace(id).await?;

    let mut resolver = Resolver::new(&state.store);
    let mut stacks_left = MOST_STACKS;
    let mut spans = Vec::new();
    for span in found {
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
    let Bounded { items: spans, truncated } = state.store.session(&session).await?;
    Ok(Json(Session { spans, truncated }))
}
