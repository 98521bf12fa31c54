//! Every way in which a whole export is refused, with its status.

use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::response::{IntoResponse, Response};

use crate::model::DropReason;
use crate::otlp::{self, DecodeError, Encoding};
use crate::pipeline::TooLarge;

#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("no key; send the app's public key in the x-toolwatch-key header or as ?key=")]
    MissingKey,
    #[error("the key belongs to no configured app")]
    UnknownKey,
    #[error("this page's origin is not among the app's origins")]
    ForbiddenOrigin,
    #[error("Content-Type must be application/x-protobuf or application/json")]
    UnsupportedType,
    #[error("the compression must be gzip, or none")]
    UnsupportedEncoding,
    #[error("the body is over {} MiB; send smaller batches, or raise limits.max_request_mb", .0 >> 20)]
    BodyTooLarge(usize),
    #[error("the body is over {} MiB once unzipped; send smaller batches, or raise limits.max_request_mb", .0 >> 20)]
    UnzippedTooLarge(usize),
    #[error("the request makes more than {} MiB of rows; send smaller batches, or raise limits.max_request_mb", .0 >> 20)]
    RowsTooLarge(usize),
    #[error(transparent)]
    SpanTooLarge(#[from] TooLarge),
    #[error("the body is not valid gzip: {0}")]
    BadGzip(std::io::Error),
    #[error("the body is not one whole gRPC message, compressed as grpc-encoding says")]
    BadFrame,
    #[error("the body was cut short")]
    Interrupted,
    #[error("the body took too long to arrive")]
    TooSlow,
    #[error(transparent)]
    Undecodable(#[from] DecodeError),
    #[error("over the rate limit ({setting}); retry in {seconds} s")]
    RateLimited { setting: &'static str, seconds: u64 },
    #[error("too much is in flight; retry shortly")]
    Busy,
    #[error("the spool or its disk is full; retry later")]
    SpoolFull,
    #[error(
        "Toolwatch takes only traces, at POST /v1/traces or over gRPC; send logs and metrics elsewhere, \
         or set OTEL_LOGS_EXPORTER and OTEL_METRICS_EXPORTER to none"
    )]
    NotTraces,
}

impl Refusal {
    /// The HTTP status, the gRPC code, and the seconds after which to retry, if a retry can succeed.
    pub(super) fn codes(&self) -> (StatusCode, u64, Option<u64>) {
        match self {
            Self::MissingKey | Self::UnknownKey => (StatusCode::UNAUTHORIZED, 16, None),
            Self::ForbiddenOrigin => (StatusCode::FORBIDDEN, 7, None),
            Self::UnsupportedType => (StatusCode::UNSUPPORTED_MEDIA_TYPE, 3, None),
            Self::UnsupportedEncoding => (StatusCode::UNSUPPORTED_MEDIA_TYPE, 12, None),
            Self::NotTraces => (StatusCode::NOT_FOUND, 12, None),
            Self::BodyTooLarge(_)
            | Self::UnzippedTooLarge(_)
            | Self::RowsTooLarge(_)
            | Self::SpanTooLarge(_)
            | Self::Undecodable(DecodeError::TooManySpans(_) | DecodeError::TooManyItems(_)) => {
                (StatusCode::PAYLOAD_TOO_LARGE, 8, None)
            }
            Self::BadGzip(_) | Self::BadFrame | Self::Interrupted | Self::Undecodable(_) => {
                (StatusCode::BAD_REQUEST, 3, None)
            }
            // OTLP clients would not retry a 408, and the link may only have stalled.
            Self::TooSlow => (StatusCode::SERVICE_UNAVAILABLE, 4, Some(5)),
            Self::RateLimited { seconds, .. } => (StatusCode::TOO_MANY_REQUESTS, 8, Some(*seconds)),
            Self::Busy => (StatusCode::SERVICE_UNAVAILABLE, 14, Some(1)),
            Self::SpoolFull => (StatusCode::SERVICE_UNAVAILABLE, 14, Some(10)),
        }
    }

    pub(super) fn is_for_size(&self) -> bool {
        self.codes().0 == StatusCode::PAYLOAD_TOO_LARGE
    }

    /// What its spans are counted as, where their number is known.
    pub(super) fn drop_reason(&self) -> DropReason {
        match self {
            Self::RateLimited { .. } => DropReason::RateLimited,
            Self::SpoolFull => DropReason::SpoolFull,
            Self::Busy => DropReason::Busy,
            _ => DropReason::TooLarge,
        }
    }

    pub(super) fn reply(&self, encoding: Encoding) -> Response {
        let (status, code, retry_after) = self.codes();
        let retry_after = retry_after.map(|seconds| [(RETRY_AFTER, seconds)]);
        (
            status,
            retry_after,
            [(CONTENT_TYPE, encoding.content_type())],
            otlp::error_body(encoding, code, self.to_string()),
        )
            .into_response()
    }
}
