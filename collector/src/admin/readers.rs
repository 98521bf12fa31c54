//! Tells the drain that someone is reading, so that they see a call as soon as it can be stored.

use axum::Router;
use axum::extract::{Request, State};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;

use crate::pipeline::Pace;

/// The same routes, with every request but a machine's routine ones taken for a reader's.
pub fn noticing_readers(routes: Router, pace: Pace) -> Router {
    routes.layer(from_fn_with_state(pace, notice))
}

async fn notice(State(pace): State<Pace>, request: Request, next: Next) -> Response {
    if !["/metrics", "/healthz", "/readyz"].iter().any(|routine| request.uri().path().ends_with(routine)) {
        pace.catch_up().await;
    }
    next.run(request).await
}
