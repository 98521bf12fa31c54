//! What every route that changes something asks of a request.
//!
//! A browser sends Basic credentials by itself, so another site must not be able to make it write. A form cannot send
//! JSON, and a script on another origin is refused.

use aide::OperationInput;
use aide::generate::GenContext;
use aide::openapi::Operation;
use axum::Json;
use axum::body::to_bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::header::{CONTENT_TYPE, HOST, ORIGIN};
use axum::http::request::Parts;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::error::ApiError;
use crate::admin::state::State;
use crate::model::Grant;

const MOST_BYTES: usize = 64 << 10;

/// Who makes a change.
pub(super) struct Writer(Grant);

impl Writer {
    /// The name of their token, if the collector has tokens, to record with a change to `app`.
    /// It is the only way to that name, so that no write forgets to ask whether the app is theirs.
    pub(super) fn token_for(&self, app: &str) -> Result<Option<String>, ApiError> {
        let Grant { token, apps, .. } = &self.0;
        if !apps.contains(app) {
            return Err(ApiError::Forbidden(format!("app: {app:?} is not among this token's apps")));
        }
        Ok(token.clone())
    }
}

impl FromRequestParts<State> for Writer {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, ApiError> {
        let header = |name: &str| parts.headers.get(name).map(|value| value.to_str().unwrap_or("?"));
        let is_ours = |origin: &str| {
            origin.split_once("://").map(|(_, host)| host) == header(HOST.as_str())
                || state.config.console_url.as_ref().is_some_and(|url| url.origin().ascii_serialization() == origin)
        };
        // A proxy may change `Host`, and then only the browser knows that the page is ours.
        let is_same_origin = match header("sec-fetch-site") {
            Some(site) => site == "same-origin",
            None => header(ORIGIN.as_str()).is_none_or(is_ours),
        };
        if !is_same_origin {
            return Err(ApiError::Forbidden("a page of another origin may not change anything".into()));
        }
        Ok(Self(state.grant.clone()))
    }
}

impl OperationInput for Writer {}

/// A JSON body.
pub(super) struct Body<T>(pub(super) T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self, ApiError> {
        let media_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
        if !media_type.is_some_and(|name| name.trim().eq_ignore_ascii_case("application/json")) {
            return Err(ApiError::NotJson);
        }
        let bytes = to_bytes(request.into_body(), MOST_BYTES).await;
        let bytes = bytes.map_err(|_| ApiError::TooLarge(format!("the body is over {} KiB", MOST_BYTES >> 10)))?;
        let json: serde_json::Value =
            serde_json::from_slice(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes))
                .map_err(|error| ApiError::BadRequest(format!("the body is not JSON: {error}")))?;
        if !json.is_object() {
            return Err(ApiError::BadRequest("the body must be a JSON object".into()));
        }
        serde_path_to_error::deserialize(json).map(Self).map_err(|error| ApiError::BadRequest(error.to_string()))
    }
}

impl<T: JsonSchema> OperationInput for Body<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Json::<T>::operation_input(context, operation);
    }
}
