//! The public listener: `POST /v1/traces`, the SDK's files and a health check. Anyone can reach it.

mod body;
mod buffer;
mod export;
mod gate;
mod lease;
mod refusal;
mod sdk;
mod state;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::Method;
use axum::http::header::RETRY_AFTER;
use axum::routing::{get, post};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use state::Ingest;

use crate::config::Config;
use crate::metrics::Metrics;
use crate::pipeline::Intake;

/// The public routes.
pub fn router(config: &Config, intake: Intake, metrics: Arc<Metrics>) -> Router {
    let ingest = Arc::new(Ingest::new(config, intake, metrics));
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
    Router::new()
        .route("/v1/traces", post(export::export).layer(cors))
        .route("/healthz", get(async || "ok\n"))
        .route("/{file}", get(sdk::file))
        .with_state(ingest)
}
