//! OTLP over HTTP: `POST /v1/traces`.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};

use super::body::Framing;
use super::export::export;
use super::state::Ingest;
use crate::otlp::Encoding;

pub(super) fn encoding(headers: &HeaderMap) -> Option<Encoding> {
    Encoding::from_content_type(headers.get(CONTENT_TYPE)?.to_str().ok()?)
}

pub(super) async fn traces(
    State(ingest): State<Arc<Ingest>>,
    Extension(peer): Extension<IpAddr>,
    request: Request,
) -> Response {
    let encoding = encoding(request.headers());
    let of_reply = encoding.unwrap_or(Encoding::Json);
    match export(&ingest, peer, request, Framing::Http, encoding).await {
        Ok(reply) => ([(CONTENT_TYPE, of_reply.content_type())], reply).into_response(),
        Err(refusal) => refusal.reply(of_reply),
    }
}
