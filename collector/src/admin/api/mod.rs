//! The JSON API under `/api/v1`. Its routes and shapes are in docs/api.md.

mod calls;
mod changes;
mod error;
mod errors;
mod findings;
mod overview;
mod params;
mod releases;
mod significance;
mod source_maps;
mod stack;
mod tools;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, header};
use axum::routing::get;
use tower_http::set_header::SetResponseHeaderLayer;

use self::error::ApiError;
use super::State;

type Answer = Result<axum::Json<serde_json::Value>, ApiError>;

/// The routes, for the admin listener to guard.
pub(super) fn router(state: State) -> Router {
    let always = |name, value| SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value));
    let routes = Router::new()
        .route("/calls", get(calls::list))
        .route("/traces/{trace_id}", get(calls::trace))
        .route("/sessions/{session}", get(calls::session))
        .route("/tools", get(tools::list))
        .route("/tool", get(tools::detail))
        .route("/findings", get(tools::findings))
        .route("/series", get(overview::series))
        .route("/visits", get(overview::visits))
        .route("/alerts", get(overview::alerts))
        .route("/apps", get(overview::apps))
        .route("/errors", get(errors::list))
        .route("/errors/{group}", get(errors::detail))
        .route("/releases", get(releases::list))
        .route("/sourcemaps", get(source_maps::list).put(source_maps::upload))
        .fallback(async || ApiError::NotFound("there is no such route in the API".into()))
        .layer(DefaultBodyLimit::max(source_maps::MAX_BYTES))
        .layer(always(header::CACHE_CONTROL, "no-store"))
        .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .with_state(state);
    Router::new().nest("/api/v1", routes)
}
