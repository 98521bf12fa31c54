//! What the overview shows beside the tools.

use axum::{Json, extract};
use serde_json::json;

use super::params::Params;
use super::{Answer, State};

pub(super) async fn series(extract::State(state): extract::State<State>, mut params: Params) -> Answer {
    let latency = params.optional("latency").map_or(Ok(true), |value| {
        value.parse().map_err(|_| super::params::invalid("latency", &value, "true or false"))
    })?;
    let scope = params.into_scope()?;
    let points = state.store.series(&scope, latency).await?;
    Ok(Json(json!({ "step_seconds": scope.step_seconds(), "points": points })))
}

pub(super) async fn visits(extract::State(state): extract::State<State>, mut params: Params) -> Answer {
    let scope = params.app_scope()?;
    params.finish()?;
    Ok(Json(json!(state.store.visits(&scope).await?)))
}

pub(super) async fn alerts(extract::State(state): extract::State<State>) -> Answer {
    Ok(Json(json!({ "alerts": state.alerts.firing() })))
}

/// The apps that have sent data, and what a page needs in order to send some.
pub(super) async fn apps(extract::State(state): extract::State<State>) -> Answer {
    let configured: Vec<_> = state
        .config
        .apps
        .iter()
        .map(|(name, app)| json!({ "app": name, "key": app.keys.first(), "origins": app.origins }))
        .collect();
    let script = format!("{}/sdk.js", state.ingest_url.as_str().trim_end_matches('/'));
    Ok(Json(json!({ "apps": state.store.apps().await?, "configured": configured, "script_url": script })))
}
