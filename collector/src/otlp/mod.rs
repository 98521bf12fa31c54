//! OTLP/HTTP bodies to the model and replies back, with no I/O.
//!
//! Both decoders borrow their strings from the body and give the same spans for the same request.
//! They are written here because generated types copy every string, and fail a whole request on
//! one bad id or one piece of ill-formed text.

mod json;
mod json_scalars;
mod limits;
mod protobuf;
mod reply;
mod value;

use limits::{MAX_DEPTH, MAX_ITEMS, MAX_SPANS};
pub use reply::{error_body, success_body};

use crate::model::SpanGroup;

/// One of OTLP/HTTP's two encodings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// `application/x-protobuf`.
    Protobuf,
    /// `application/json`.
    Json,
}

impl Encoding {
    /// The encoding that a `Content-Type` names.
    pub fn from_content_type(header: &str) -> Option<Self> {
        let essence = header.split(';').next()?.trim();
        [Self::Protobuf, Self::Json].into_iter().find(|encoding| essence.eq_ignore_ascii_case(encoding.content_type()))
    }

    /// The `Content-Type` of a body in this encoding.
    pub fn content_type(self) -> &'static str {
        match self {
            Self::Protobuf => "application/x-protobuf",
            Self::Json => "application/json",
        }
    }
}

/// Why a whole request could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The body is not OTLP.
    #[error("the body is not valid OTLP: {0}")]
    Malformed(String),
    /// Over `MAX_SPANS`.
    #[error("more than {MAX_SPANS} spans in one request; send smaller batches")]
    TooManySpans,
    /// Over `MAX_ITEMS`.
    #[error("more than {MAX_ITEMS} attributes, events and links in one request; send smaller batches")]
    TooManyItems,
    /// Over `MAX_DEPTH`.
    #[error("an attribute value is nested more than {MAX_DEPTH} deep")]
    TooDeep,
}

/// Where a backend takes spans, from its base URL or from that very address.
pub fn traces_url(endpoint: &str) -> String {
    format!("{}/v1/traces", endpoint.trim_end_matches('/').trim_end_matches("/v1/traces"))
}

/// Reads an `ExportTraceServiceRequest`.
pub fn decode(body: &[u8], encoding: Encoding) -> Result<Vec<SpanGroup<'_>>, DecodeError> {
    match encoding {
        Encoding::Protobuf => protobuf::decode(body),
        Encoding::Json => json::decode(body),
    }
}

/// An enum's value, or its zero where OTLP defines no such value.
fn known(value: u64, last: u8) -> u8 {
    u8::try_from(value).ok().filter(|value| *value <= last).unwrap_or(0)
}
