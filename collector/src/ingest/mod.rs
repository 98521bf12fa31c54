//! The public listener: `POST /v1/traces` and the SDK's files. Anyone can reach it.

mod body;
mod export;
mod gate;
mod refusal;
mod sdk;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::Method;
use axum::http::header::RETRY_AFTER;
use axum::routing::post;
use tokio::sync::Semaphore;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use gate::Gate;

use crate::config::Config;
use crate::metrics::Metrics;
use crate::pipeline::Intake;

/// What the export handler needs.
struct Ingest {
    gate: Gate,
    intake: Intake,
    metrics: Arc<Metrics>,
    /// One permit for each byte that requests in flight may hold.
    memory: Semaphore,
    body_timeout: Duration,
}

/// The public routes.
pub fn router(config: &Config, intake: Intake, metrics: Arc<Metrics>) -> Router {
    let ingest = Arc::new(Ingest {
        gate: Gate::new(config),
        intake,
        metrics,
        memory: Semaphore::new(body::MEMORY_BUDGET),
        body_timeout: config.limits.request_timeout,
    });
    let swept = ingest.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(30)).await;
            swept.gate.forget_idle_clients();
        }
    });
    // Every page may read the reply, so that it learns why it was refused; the gate decides who may
    // write. Beacons always send credentials, and nothing here reads them.
    let cors = CorsLayer::new()
        .allow_origin(AllowOrigin::mirror_request())
        .allow_headers(AllowHeaders::mirror_request())
        .allow_methods([Method::POST])
        .allow_credentials(true)
        .allow_private_network(true)
        .expose_headers([RETRY_AFTER])
        .max_age(Duration::from_secs(86_400));
    Router::new().route("/v1/traces", post(export::export).layer(cors)).with_state(ingest).merge(sdk::router())
}
