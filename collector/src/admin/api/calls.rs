//! Calls, traces and sessions.

use axum::Json;
use axum::extract::{self, Path};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;

use super::params::{self, Params, invalid};
use super::stack::Resolver;
use super::{Answer, ApiError, State};
use crate::store::read::{Call, CallFilter, Cursor, SPAN_LIMIT};

/// How many of a trace's stacks are resolved.
const MOST_STACKS: usize = 10;

pub(super) async fn list(
    extract::State(state): extract::State<State>,
    mut params: Params,
) -> Result<Response, ApiError> {
    #[derive(Serialize)]
    struct Page {
        calls: Vec<Call>,
        next: Option<String>,
    }

    let scope = params.scope()?;
    let cursor = |text: String| text.parse().map_err(|()| invalid("cursor", &text, "the `next` of an earlier answer"));
    let group = |text: String| params::error_group("error_group", &text);
    let filter = CallFilter {
        outcomes: params.outcomes()?,
        validation: params.choice("validation")?,
        session: params.text("session"),
        error_group: params.optional("error_group").map_or(Ok(0), group)?,
        after: params.optional("cursor").map(cursor).transpose()?,
    };
    let limit = params.limit(100, 10_000)?;
    params.finish()?;

    let mut calls = state.store.calls(&scope, &filter, limit + 1).await?;
    let more = calls.len() > limit;
    calls.truncate(limit);
    let next = calls.last().filter(|_| more).map(|last| Cursor::after(last).to_string());
    Ok(Json(Page { calls, next }).into_response())
}

pub(super) async fn trace(extract::State(state): extract::State<State>, Path(id): Path<String>) -> Answer {
    let mut bytes = [0; 16];
    hex::decode_to_slice(&id, &mut bytes).map_err(|_| invalid("trace_id", &id, "32 hex digits"))?;
    let found = state.store.trace(bytes).await?;

    let mut resolver = Resolver::new(&state.store);
    let mut stacks_left = MOST_STACKS;
    let mut spans = Vec::new();
    for span in found.iter().take(SPAN_LIMIT) {
        let mut frames = Vec::new();
        if let Some(stack) = span.attributes.get("exception.stacktrace").filter(|_| stacks_left > 0) {
            stacks_left -= 1;
            frames = resolver.frames(&span.app, &span.release, stack).await?;
        }
        let mut span = json!(span);
        span["frames"] = json!(frames);
        spans.push(span);
    }
    Ok(Json(json!({ "spans": spans, "truncated": found.len() > SPAN_LIMIT })))
}

pub(super) async fn session(extract::State(state): extract::State<State>, Path(id): Path<String>) -> Answer {
    let mut spans = state.store.session(&id).await?;
    let truncated = spans.len() > SPAN_LIMIT;
    spans.truncate(SPAN_LIMIT);
    Ok(Json(json!({ "spans": spans, "truncated": truncated })))
}
