//! The private listener: the console, the JSON API, metrics and health.

mod api;
mod console;
mod guard;
mod health;
mod state;

use std::sync::Arc;

use axum::Router;
use axum::response::Html;
use axum::routing::get;

pub use self::state::State;
use crate::alerts;
use crate::metrics::Metrics;
use crate::pipeline::Readiness;
use crate::spool::Spool;

/// The admin routes. All but the two health checks are guarded.
pub fn router(state: State, metrics: Arc<Metrics>, readiness: Readiness, spool: Spool) -> Router {
    let guard = axum::middleware::from_fn_with_state(state.config.clone(), guard::guard);
    api::router(state)
        .merge(console::router())
        .route("/runbooks", get(async || Html(alerts::runbooks_html())))
        .route("/metrics", get(health::metrics).with_state(metrics))
        .layer(guard)
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(health::ready).with_state((readiness, spool)))
}
