//! Every way in which a whole export is refused, with its status.

use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::response::{IntoResponse, Response};

use super::body::{MAX_BODY, MAX_UNZIPPED};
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
    #[error("Content-Encoding must be gzip, or absent")]
    UnsupportedEncoding,
    #[error("the body is over {} MiB; send smaller batches", MAX_BODY >> 20)]
    BodyTooLarge,
    #[error("the body is over {} MiB once unzipped; send smaller batches", MAX_UNZIPPED >> 20)]
    UnzippedTooLarge,
    #[error(transparent)]
    RowsTooLarge(#[from] TooLarge),
    #[error("the body is not valid gzip: {0}")]
    BadGzip(std::io::Error),
    #[error("the body was cut short")]
    Interrupted,
    #[error("the body took too long to arrive")]
    TooSlow,
    #[error(transparent)]
    Undecodable(#[from] DecodeError),
    #[error("over the rate limit; retry in {0} s")]
    RateLimited(u64),
    #[error("too much is in flight; retry shortly")]
    Busy,
    #[error("the spool or its disk is full; retry later")]
    SpoolFull,
}

impl Refusal {
    /// The HTTP status, the `google.rpc.Code`, and the seconds of `Retry-After`.
    fn codes(&self) -> (StatusCode, u64, Option<u64>) {
        match self {
            Self::MissingKey | Self::UnknownKey => (StatusCode::UNAUTHORIZED, 16, None),
            Self::ForbiddenOrigin => (StatusCode::FORBIDDEN, 7, None),
            Self::UnsupportedType | Self::UnsupportedEncoding => (StatusCode::UNSUPPORTED_MEDIA_TYPE, 3, None),
            Self::BodyTooLarge
            | Self::UnzippedTooLarge
            | Self::RowsTooLarge(_)
            | Self::Undecodable(DecodeError::TooManySpans | DecodeError::TooManyItems) => {
                (StatusCode::PAYLOAD_TOO_LARGE, 8, None)
            }
            Self::BadGzip(_) | Self::Interrupted | Self::Undecodable(_) => (StatusCode::BAD_REQUEST, 3, None),
            // OTLP clients would not retry a 408, and the link may only have stalled.
            Self::TooSlow => (StatusCode::SERVICE_UNAVAILABLE, 4, Some(5)),
            Self::RateLimited(seconds) => (StatusCode::TOO_MANY_REQUESTS, 8, Some(*seconds)),
            Self::Busy => (StatusCode::SERVICE_UNAVAILABLE, 14, Some(1)),
            Self::SpoolFull => (StatusCode::SERVICE_UNAVAILABLE, 14, Some(10)),
        }
    }

    /// What its spans are counted as, where their number is known.
    pub(super) fn drop_reason(&self) -> DropReason {
        match self {
            Self::RateLimited(_) => DropReason::RateLimited,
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
