//! Uploading and listing source maps.

use axum::extract::rejection::StringRejection;
use axum::http::StatusCode;
use axum::{Json, extract};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sourcemap::{DecodedMap, SourceMap};

use super::error::{Answer, ApiError};
use super::params::Params;
use super::write::Writer;
use crate::admin::state::State;
use crate::store::read::SourceMapFile;

pub(super) const MAX_BYTES: usize = 64 << 20;

pub(super) fn decode(content: &str) -> Result<SourceMap, sourcemap::Error> {
    match sourcemap::decode_slice(content.as_bytes())? {
        DecodedMap::Regular(map) => Ok(map),
        DecodedMap::Index(index) => index.flatten(),
        DecodedMap::Hermes(_) => Err(sourcemap::Error::IncompatibleSourceMap),
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct OfRelease {
    app: String,
    release: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SourceMapList {
    sourcemaps: Vec<SourceMapFile>,
}

pub(super) async fn list(
    extract::State(state): extract::State<State>,
    Params(OfRelease { app, release }): Params<OfRelease>,
) -> Answer<SourceMapList> {
    Ok(Json(SourceMapList { sourcemaps: state.store.source_maps(&app, &release).await? }))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct OfFile {
    app: String,
    release: String,
    /// The path of the built script that the map describes.
    file: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Uploaded {
    file: String,
    mappings: u32,
}

pub(super) async fn upload(
    extract::State(state): extract::State<State>,
    writer: Writer,
    Params(OfFile { app, release, file }): Params<OfFile>,
    body: Result<String, StringRejection>,
) -> Answer<Uploaded> {
    let token = writer.token_for(&app)?;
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
    state.store.put_source_map(&app, &release, &file, &content, token.as_deref()).await?;
    Ok(Json(Uploaded { file, mappings }))
}
