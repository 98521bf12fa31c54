//! One user's visits, for whoever answers that user.

use axum::{Json, extract};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::Answer;
use super::filters::Filtered;
use super::params::Limit;
use crate::admin::state::State;
use crate::store::read::{Bounded, Scope, UserVisit};

#[derive(Deserialize, JsonSchema)]
pub(super) struct VisitParams {
    /// The id that the app gave `setUser`.
    user: String,
    #[serde(default)]
    limit: Limit<100, 1000>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct VisitList {
    /// Newest first.
    sessions: Vec<UserVisit>,
    /// Whether there are more than `limit`.
    truncated: bool,
}

pub(super) async fn visits(
    extract::State(state): extract::State<State>,
    Filtered(scope, VisitParams { user, limit: Limit(limit) }): Filtered<VisitParams>,
) -> Answer<VisitList> {
    let Bounded { items: sessions, truncated } = state.store.user_visits(&Scope { user, ..scope }, limit).await?;
    Ok(Json(VisitList { sessions, truncated }))
}
