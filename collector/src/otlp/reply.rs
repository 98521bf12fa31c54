//! The bodies of OTLP replies.

use prost::Message;
use serde_json::json;

use super::Encoding;

/// Both `ExportTracePartialSuccess` and `google.rpc.Status` are a number and a message.
#[derive(Message)]
struct Notice {
    #[prost(uint64, tag = "1")]
    number: u64,
    #[prost(string, tag = "2")]
    message: String,
}

#[derive(Message)]
struct ExportResponse {
    #[prost(message, tag = "1")]
    partial_success: Option<Notice>,
}

/// A `google.rpc.Status` with details.
#[derive(Message)]
struct Status {
    #[prost(uint64, tag = "1")]
    code: u64,
    #[prost(string, tag = "2")]
    message: String,
    #[prost(message, repeated, tag = "3")]
    details: Vec<Any>,
}

#[derive(Message)]
struct Any {
    #[prost(string, tag = "1")]
    type_url: String,
    #[prost(bytes, tag = "2")]
    value: Vec<u8>,
}

#[derive(Message)]
struct RetryInfo {
    /// A `Duration` of whole seconds is encoded as a lone number is.
    #[prost(message, tag = "1")]
    retry_delay: Option<u64>,
}

/// A `google.rpc.RetryInfo`.
pub fn retry_info(seconds: u64) -> Vec<u8> {
    RetryInfo { retry_delay: Some(seconds) }.encode_to_vec()
}

/// A `google.rpc.Status` that says when to retry.
pub fn status_with_retry(code: u64, message: String, seconds: u64) -> Vec<u8> {
    let detail = Any { type_url: "type.googleapis.com/google.rpc.RetryInfo".to_owned(), value: retry_info(seconds) };
    Status { code, message, details: vec![detail] }.encode_to_vec()
}

/// An `ExportTraceServiceResponse`: a partial success if any span was rejected.
pub fn success_body(encoding: Encoding, rejected: u64, message: String) -> Vec<u8> {
    let partial_success = (rejected > 0).then_some(Notice { number: rejected, message });
    match (encoding, partial_success) {
        (Encoding::Protobuf, partial_success) => ExportResponse { partial_success }.encode_to_vec(),
        (Encoding::Json, None) => b"{}".to_vec(),
        (Encoding::Json, Some(Notice { number, message })) => {
            json!({"partialSuccess": {"rejectedSpans": number, "errorMessage": message}}).to_string().into_bytes()
        }
    }
}

/// A `google.rpc.Status`.
pub fn error_body(encoding: Encoding, code: u64, message: String) -> Vec<u8> {
    match encoding {
        Encoding::Protobuf => Notice { number: code, message }.encode_to_vec(),
        Encoding::Json => json!({"code": code, "message": message}).to_string().into_bytes(),
    }
}
