//! OTLP bodies to the model and replies back, with no I/O.
//!
//! Both decoders borrow their strings from the body and give the same spans for the same request.
//! They are written here because generated types copy every string, and fail a whole request on
//! one bad id or one piece of ill-formed text.

mod error;
mod json;
mod json_scalars;
mod limits;
mod protobuf;
mod reply;
mod value;

pub use error::DecodeError;
use limits::Usage;
pub use reply::{error_body, retry_info, status_with_retry, success_body};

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

/// A request's spans.
pub struct Decoded<'a> {
    /// The spans of each resource.
    pub groups: Vec<SpanGroup<'a>>,
    /// How many times an attribute's value was cut, for its depth or its number of entries.
    pub cut: u64,
}

/// Where a backend takes spans, from its base URL or from that very address.
pub fn traces_url(endpoint: &str) -> String {
    format!("{}/v1/traces", endpoint.trim_end_matches('/').trim_end_matches("/v1/traces"))
}

/// Reads an `ExportTraceServiceRequest`.
pub fn decode(body: &[u8], encoding: Encoding, max_spans: usize) -> Result<Decoded<'_>, DecodeError> {
    let mut usage = Usage::new(max_spans);
    let groups = match encoding {
        Encoding::Protobuf => protobuf::decode(body, &mut usage),
        Encoding::Json => json::decode(body, &mut usage),
    }?;
    Ok(Decoded { groups, cut: usage.cut })
}
