//! The public listener: traces over HTTP and gRPC, the SDK's files and a health check. Anyone can reach it.

mod body;
mod buffer;
mod export;
mod gate;
mod grpc;
mod http;
mod lease;
mod refusal;
mod sdk;
mod state;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::Method;
use axum::http::header::RETRY_AFTER;
use axum::response::Response;
use axum::routing::{get, post};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use refusal::Refusal;
use state::Ingest;

use crate::config::Config;
use crate::metrics::Metrics;
use crate::otlp::Encoding;
use crate::pipeline::Intake;

/// The public routes.
pub fn router(config: &Config, intake: Arc<Intake>, metrics: Arc<Metrics>) -> Router {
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
        .route("/v1/traces", post(http::traces))
        .fallback(not_traces)
        .layer(cors)
        .route(grpc::EXPORT, post(grpc::traces))
        .route("/healthz", get(async || "ok\n"))
        .route("/{file}", get(sdk::file))
        .with_state(ingest)
}

/// Answers logs, metrics and a mistyped address, each in the sender's own protocol.
async fn not_traces(State(ingest): State<Arc<Ingest>>, request: Request) -> Response {
    let (request, body) = request.into_parts();
    body::discard(body, ingest.timeout);
    if grpc::is_grpc(&request.headers) {
        grpc::refuse(&Refusal::NotTraces)
    } else {
        Refusal::NotTraces.reply(http::encoding(&request.headers).unwrap_or(Encoding::Json))
    }
}
