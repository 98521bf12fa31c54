//! Error groups.

use axum::Json;
use axum::extract::{self, Path};
use jiff::SignedDuration;
use serde_json::json;
use strum::IntoEnumIterator;

use super::params::{self, Params};
use super::stack::Resolver;
use super::{Answer, ApiError, State};
use crate::model::Outcome;
use crate::store::read::{CallFilter, Scope};

const RECENT_CALLS: usize = 10;

pub(super) async fn list(extract::State(state): extract::State<State>, mut params: Params) -> Answer {
    let scope = params.scope()?;
    let mut outcomes = params.outcomes()?;
    let limit = params.limit(50, 1000)?;
    params.finish()?;
    if outcomes.is_empty() {
        outcomes.extend(Outcome::iter().filter(|outcome| !matches!(outcome, Outcome::Cancelled | Outcome::Abandoned)));
    }
    let errors = state.store.error_groups(&scope, &outcomes, 0, limit).await?;
    Ok(Json(json!({ "errors": errors, "start": start(&scope), "step_seconds": scope.step_seconds() })))
}

pub(super) async fn detail(
    extract::State(state): extract::State<State>,
    Path(group): Path<String>,
    params: Params,
) -> Answer {
    let error_group = params::error_group("group", &group)?;
    let scope = params.into_scope()?;
    let Some(error) = state.store.error_groups(&scope, &[], error_group, 1).await?.pop() else {
        return Err(ApiError::NotFound(format!("error group {group} has no calls in this range")));
    };

    let until = error.last_seen.checked_add(SignedDuration::from_nanos(1)).ok();
    let narrowed = Scope { app: error.app.clone(), tool: error.tool.clone(), until, ..scope.clone() };
    let filter = CallFilter { error_group, ..CallFilter::default() };
    let calls = state.store.calls(&narrowed, &filter, RECENT_CALLS).await?;
    let sample = calls.iter().find_map(|call| Some((call, call.attributes.get("exception.stacktrace")?)));
    let mut stack = None;
    if let Some((call, text)) = sample {
        let frames = Resolver::new(&state.store).frames(&call.app, &call.release, text).await?;
        stack = Some(json!({ "release": call.release, "text": text, "frames": frames }));
    }
    Ok(Json(json!({
        "error": error,
        "start": start(&scope),
        "step_seconds": scope.step_seconds(),
        "stack": stack,
        "calls": calls,
    })))
}

/// When the first step of a trend begins.
fn start(scope: &Scope) -> Option<jiff::Timestamp> {
    jiff::Timestamp::from_second(scope.steps().next()?).ok()
}
