//! Uploading and listing source maps: the API's only write.

use axum::extract::rejection::StringRejection;
use axum::http::StatusCode;
use axum::{Json, extract};
use serde_json::json;
use sourcemap::{DecodedMap, SourceMap};

use super::params::Params;
use super::{Answer, ApiError, State};

pub(super) const MAX_BYTES: usize = 64 << 20;

pub(super) fn decode(content: &str) -> Result<SourceMap, sourcemap::Error> {
    match sourcemap::decode_slice(content.as_bytes())? {
        DecodedMap::Regular(map) => Ok(map),
        DecodedMap::Index(index) => index.flatten(),
        DecodedMap::Hermes(_) => Err(sourcemap::Error::IncompatibleSourceMap),
    }
}

pub(super) async fn list(extract::State(state): extract::State<State>, mut params: Params) -> Answer {
    let (app, release) = (params.required("app")?, params.required("release")?);
    params.finish()?;
    Ok(Json(json!({ "sourcemaps": state.store.source_maps(&app, &release).await? })))
}

pub(super) async fn upload(
    extract::State(state): extract::State<State>,
    mut params: Params,
    body: Result<String, StringRejection>,
) -> Answer {
    let (app, release, file) = (params.required("app")?, params.required("release")?, params.required("file")?);
    params.finish()?;
    let content = body.map_err(|rejection| match rejection.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            ApiError::TooLarge(format!("a source map may be {} MiB at most", MAX_BYTES >> 20))
        }
        _ => ApiError::BadRequest(rejection.body_text()),
    })?;
    let (content, mappings) = tokio::task::spawn_blocking(move || {
        let mappings = decode(&content).map(|map| map.get_token_count());
        (content, mappings)
    })
    .await?;
    let mappings = mappings.map_err(|error| ApiError::BadRequest(format!("not a source map: {error}")))?;
    // The decoder takes any JSON object for an empty map; bundlers do write empty ones.
    if mappings == 0 && !content.contains("\"mappings\"") && !content.contains("\"sections\"") {
        return Err(ApiError::BadRequest("not a source map: it has no \"mappings\"".into()));
    }
    state.store.put_source_map(&app, &release, &file, &content).await?;
    Ok(Json(json!({ "file": file, "mappings": mappings })))
}
