//! Serves the sample app, and the one backend route that its tools call.

use std::collections::HashMap;
use std::sync::mpsc::Sender;
use std::time::SystemTime;

use axum::extract::{Query, State};
use axum::http::{HeaderMap, header};
use axum::response::Html;
use axum::routing::get;
use axum::{Json, Router};
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{SpanKind, TraceContextExt};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use serde::Deserialize;
use serde_json::{Value, json};

use super::export::{Record, Source, span};

const PAGE: &str = include_str!("../../assets/demo/index.html");
const SCRIPT: &str = include_str!("../../assets/demo/app.js");
const STYLE: &str = include_str!("../../assets/demo/style.css");
const METRES_PER_MINUTE: u32 = 80;

pub(super) fn router(ingest: &str, console: &str, spans: Sender<Record>) -> Router {
    let page = Html(PAGE.replace("{ingest}", ingest).replace("{console}", console));
    Router::new()
        .route("/", get(page.clone()))
        .route("/places/{id}", get(page))
        .route("/app.js", get(([(header::CONTENT_TYPE, "text/javascript")], SCRIPT)))
        .route("/style.css", get(([(header::CONTENT_TYPE, "text/css")], STYLE)))
        .route("/api/walk", get(walk))
        .with_state(spans)
}

#[derive(Deserialize)]
struct Walk {
    metres: u32,
}

/// Answers, and reports a server span in the trace of the tool call that asked.
async fn walk(State(spans): State<Sender<Record>>, headers: HeaderMap, Query(walk): Query<Walk>) -> Json<Value> {
    let start = SystemTime::now();
    let answer = json!({ "minutes": walk.metres.div_ceil(METRES_PER_MINUTE) });

    let carrier: HashMap<String, String> =
        headers.iter().filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.to_owned()))).collect();
    let context = TraceContextPropagator::new().extract(&carrier);
    let caller = context.span().span_context().clone();
    let parent = caller.is_valid().then_some(&caller);
    let mut request = span("GET /api/walk", start, start.elapsed().unwrap_or_default(), parent);
    request.span_kind = SpanKind::Server;
    // The receiver is gone only while the demo shuts down.
    let _ = spans.send((Source::sample_backend(), request));
    Json(answer)
}
