//! Setting an error's status.

use axum::Json;
use axum::extract::{self, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::{Answer, ApiError};
use super::errors::GroupPath;
use super::params::Params;
use super::write::{Body, Writer};
use crate::admin::state::State;
use crate::model::ErrorStatus;
use crate::store::read::Standing;

#[derive(Deserialize, JsonSchema)]
pub(super) struct OfApp {
    /// Needed only where several apps have an error with this id.
    app: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewStatus {
    status: Choice,
}

/// Nobody sets `regressed`: a resolved error becomes so by coming back.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Choice {
    Open,
    Resolved,
    Ignored,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SavedStatus {
    group: String,
    app: String,
    #[serde(flatten)]
    standing: Standing,
}

pub(super) async fn set(
    extract::State(state): extract::State<State>,
    writer: Writer,
    Path(path): Path<GroupPath>,
    Params(OfApp { app }): Params<OfApp>,
    Body(NewStatus { status }): Body<NewStatus>,
) -> Answer<SavedStatus> {
    let id = path.id()?;
    let group = format!("{id:016x}");
    if let Some(app) = &app {
        writer.token_for(app)?;
    }
    let owners = state.store.error_owners(&app.unwrap_or_default(), id).await?;
    let owner = match &owners[..] {
        [owner] => owner,
        [] => return Err(ApiError::NotFound(format!("there is no error group {group}"))),
        several => {
            let apps = Vec::from_iter(several.iter().map(|owner| &owner.app));
            return Err(ApiError::BadRequest(format!("app: required, since {apps:?} each have this error")));
        }
    };
    let status = match status {
        Choice::Open => ErrorStatus::Open,
        Choice::Resolved => ErrorStatus::Resolved,
        Choice::Ignored => ErrorStatus::Ignored,
    };
    let (app, token) = (owner.app.clone(), writer.token_for(&owner.app)?);
    state.store.set_status(owner, status, token.as_deref()).await?;
    tracing::info!(group, app, %status, token, "an error's status was set");
    let standing = state.store.standings(&app, &[id]).await?.of(&app, id);
    Ok(Json(SavedStatus { group, app, standing }))
}
