//! The bodies of OTLP/HTTP replies.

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
