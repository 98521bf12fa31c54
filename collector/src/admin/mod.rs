//! The private listener: the console, the JSON API, metrics and health.

mod api;
mod console;
mod guard;
mod health;

use std::sync::Arc;

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use url::Url;

use crate::alerts::{self, Alerts};
use crate::config::Config;
use crate::metrics::Metrics;
use crate::pipeline::Readiness;
use crate::store::Store;

/// What the API reads from.
#[derive(Clone)]
pub struct State {
    /// The stored data.
    pub store: Store,
    /// The built-in evaluator.
    pub alerts: Alerts,
    /// The settings.
    pub config: Arc<Config>,
    /// Where pages reach the public listener.
    pub ingest_url: Url,
}

/// The admin routes. All but the two health checks are guarded.
pub fn router(state: State, metrics: Arc<Metrics>, readiness: Readiness) -> Router {
    let guard = axum::middleware::from_fn_with_state(state.config.clone(), guard::guard);
    api::router(state)
        .merge(console::router())
        .route("/runbooks", get(async || Html(alerts::runbooks_html())))
        .route("/metrics", get(health::metrics).with_state(metrics))
        .layer(guard)
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(health::ready).with_state(readiness))
}
