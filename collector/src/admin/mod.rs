//! The private listener: the console, the JSON API, the MCP server, metrics and health.

mod api;
mod console;
mod guard;
mod health;
mod mcp;
mod range;
mod readers;
mod rights;
mod state;
mod untrusted;

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::routing::get;
use tower::ServiceExt;

use self::api::{Api, Vitals};
pub use self::readers::noticing_readers;
pub use self::state::State;
use crate::metrics::Metrics;
use crate::model::Grant;
use crate::pipeline::Readiness;
use crate::spool::Spool;

/// The admin listener. Each token gets routes of its own, over what it may see, so no handler has to check.
pub fn router(state: &State, metrics: Arc<Metrics>, readiness: Readiness, spool: Spool) -> anyhow::Result<Router> {
    let (api, tokens) = (Api::new(), state.config.tokens()?);
    let tools = mcp::routes(&api.document);
    let routes_of =
        |grant| routes(state.granted(grant), &api, &tools, (metrics.clone(), readiness.clone(), spool.clone()));
    if tokens.is_empty() {
        return Ok(routes_of(Grant::default()));
    }
    let known: Arc<[_]> = tokens.into_iter().map(|token| (token.secret, routes_of(token.grant))).collect();
    let for_strangers = routes_of(Grant::stranger());
    Ok(Router::new().fallback(move |request: Request| {
        let found = known.iter().find(|(secret, _)| guard::offers(request.headers(), secret));
        found.map_or(&for_strangers, |(_, routes)| routes).clone().oneshot(request)
    }))
}

/// One caller's routes. All but the two health checks are guarded.
fn routes(state: State, api: &Api, tools: &Arc<[mcp::Route]>, (metrics, readiness, spool): Vitals) -> Router {
    let guard = axum::middleware::from_fn_with_state(state.clone(), guard::guard);
    let measured = (metrics.clone(), state.alerts.clone(), state.grant.apps.clone());
    let prefix = state.config.console_url.as_ref().map_or("", |url| url.path().trim_end_matches('/')).to_owned();
    let api = api.router(state, (metrics, readiness.clone(), spool.clone()));
    let routes = mcp::router(tools.clone(), api.clone())
        .merge(api)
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
