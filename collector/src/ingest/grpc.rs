//! OTLP over gRPC: one method, whose request and reply are each one length-prefixed message.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;

use axum::Extension;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use http_body_util::{BodyExt, Full};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::body::Framing;
use super::export::export;
use super::refusal::Refusal;
use super::state::Ingest;
use crate::otlp::{self, Encoding};

pub(super) const EXPORT: &str = "/opentelemetry.proto.collector.trace.v1.TraceService/Export";
const STATUS: HeaderName = HeaderName::from_static("grpc-status");
const HEADERS: [(&str, &str); 2] = [("content-type", "application/grpc"), ("grpc-accept-encoding", "identity,gzip")];
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

pub(super) fn is_grpc(headers: &HeaderMap) -> bool {
    headers.get(CONTENT_TYPE).is_some_and(|value| value == "application/grpc" || value == "application/grpc+proto")
}

pub(super) async fn traces(
    State(ingest): State<Arc<Ingest>>,
    Extension(peer): Extension<IpAddr>,
    request: Request,
) -> Response {
    if !is_grpc(request.headers()) {
        return Refusal::UnsupportedType.reply(Encoding::Json);
    }
    match export(&ingest, peer, request, Framing::Grpc, Some(Encoding::Protobuf)).await {
        Ok(message) => {
            let framed = Bytes::from([&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat());
            let trailers = async { Some(Ok::<_, Infallible>(HeaderMap::from_iter([(STATUS, HeaderValue::from(0))]))) };
            (HEADERS, Body::new(Full::new(framed).with_trailers(trailers))).into_response()
        }
        Err(refusal) => refuse(&refusal),
    }
}

/// A reply of headers alone. With `RetryInfo`, it tells the exporter to try again, and when.
pub(super) fn refuse(refusal: &Refusal) -> Response {
    let ((_, code, retry_after), message) = (refusal.codes(), refusal.to_string());
    let status =
        [("grpc-status", code.to_string()), ("grpc-message", utf8_percent_encode(&message, ESCAPED).to_string())];
    let details = retry_after.map(|seconds| {
        [
            ("grpc-status-details-bin", otlp::status_with_retry(code, message, seconds)),
            // Python's exporter looks only here.
            ("google.rpc.retryinfo-bin", otlp::retry_info(seconds)),
        ]
        .map(|(name, bytes)| (name, BASE64_STANDARD_NO_PAD.encode(bytes)))
    });
    (HEADERS, status, details, ()).into_response()
}
