//! The private listener: the console, the JSON API, metrics and health.

mod api;
mod console;
mod guard;
mod health;
mod range;
mod state;

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::routing::get;
use tower::ServiceExt;

pub use self::state::State;
use crate::metrics::Metrics;
use crate::pipeline::Readiness;
use crate::spool::Spool;

/// The admin routes. All but the two health checks are guarded.
pub fn router(state: State, metrics: Arc<Metrics>, readiness: Readiness, spool: Spool) -> Router {
    let guard = axum::middleware::from_fn_with_state(state.config.clone(), guard::guard);
    let prefix = state.config.console_url.as_ref().map_or("", |url| url.path().trim_end_matches('/')).to_owned();
    let measured = (metrics.clone(), state.alerts.clone());
    let routes = api::router(state, (metrics, readiness.clone(), spool.clone()))
        .merge(console::router(&prefix))
        .route("/metrics", get(health::metrics).with_state(measured))
        .layer(guard)
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(health::ready).with_state((readiness, spool)));
    also_under(prefix, routes)
}

/// A proxy may or may not take the path of `console_url` off a request. What matches no route is tried without it.
fn also_under(prefix: String, routes: Router) -> Router {
    let again = routes.clone();
    routes.fallback(move |mut request: Request| {
        let target = request.uri().path_and_query().map_or("", |target| target.as_str());
        let rest = target.strip_prefix(&prefix).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']));
        if let Some(uri) = rest.and_then(|rest| format!("/{}", rest.trim_start_matches('/')).parse().ok()) {
            *request.uri_mut() = uri;
        }
        again.oneshot(request)
    })
}
