//! What the overview shows beside the tools.

use axum::{Json, extract};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::Answer;
use super::filters::{AppFilters, Filtered};
use super::params::Params;
use super::status::Connection;
use crate::admin::state::State;
use crate::store::read::{Choices, KnownApp, Point, Visits};

#[derive(Deserialize, JsonSchema)]
pub(super) struct SeriesParams {
    /// `false` is quicker, and leaves the percentiles null.
    latency: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Series {
    step_seconds: i64,
    points: Vec<Point>,
}

pub(super) async fn series(
    extract::State(state): extract::State<State>,
    Filtered(scope, params): Filtered<SeriesParams>,
) -> Answer<Series> {
    let points = state.store.series(&scope, params.latency.unwrap_or(true)).await?;
    Ok(Json(Series { step_seconds: scope.step_seconds(), points }))
}

pub(super) async fn visits(
    extract::State(state): extract::State<State>,
    Params(filters): Params<AppFilters>,
) -> Answer<Visits> {
    Ok(Json(state.store.visits(&filters.scope(&state)?).await?))
}

pub(super) async fn choices(
    extract::State(state): extract::State<State>,
    Filtered(scope, _): Filtered,
) -> Answer<Choices> {
    Ok(Json(state.store.choices(&scope).await?))
}

/// The apps that have sent data, and what a page needs in order to send some.
#[derive(Serialize, JsonSchema)]
pub(super) struct Apps {
    apps: Vec<KnownApp>,
    /// Whether there are more apps than the thousand listed.
    truncated: bool,
    #[serde(flatten)]
    connection: Connection,
}

pub(super) async fn apps(extract::State(state): extract::State<State>) -> Answer<Apps> {
    let known = state.store.apps().await?;
    Ok(Json(Apps { apps: known.items, truncated: known.truncated, connection: Connection::of(&state) }))
}
