//! Every way in which an API request fails, and its status.

use aide::OperationOutput;
use aide::generate::GenContext;
use aide::openapi::{self, Operation};
use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::store;

/// What every handler returns.
pub(super) type Answer<T> = Result<Json<T>, ApiError>;

/// Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer.
#[derive(Serialize, JsonSchema)]
struct Failure {
    error: String,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum ApiError {
    #[error("{0}")]
    BadRequest(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("send the body as JSON, with Content-Type: application/json")]
    NotJson,
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("ClickHouse did not answer the query: {0}")]
    Store(#[from] store::Error),
    #[error("the request's work stopped early: {0}")]
    Interrupted(#[from] tokio::task::JoinError),
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = match self {
            Self::BadRequest(_) => StatusCode::BAD_REQUEST,
            Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::NotJson => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Store(_) => StatusCode::SERVICE_UNAVAILABLE,
            Self::Interrupted(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        if status.is_server_error() {
            tracing::warn!(error = %self, "an API request failed");
        }
        (status, Json(Failure { error: self.to_string() })).into_response()
    }
}

impl OperationOutput for ApiError {
    type Inner = ();

    fn inferred_responses(
        context: &mut GenContext,
        operation: &mut Operation,
    ) -> Vec<(Option<u16>, openapi::Response)> {
        Vec::from_iter(Json::<Failure>::operation_response(context, operation).map(|response| (None, response)))
    }
}
