//! What alerts have found: the rules that are firing, and the incidents with their deliveries.

use axum::{Json, extract};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::Answer;
use super::filters::Filtered;
use super::params::Limit;
use crate::admin::state::State;
use crate::alerts::{Firing, IncidentView};
use crate::store::read::Bounded;

#[derive(Serialize, JsonSchema)]
pub(super) struct AlertList {
    alerts: Vec<Firing>,
}

pub(super) async fn alerts(extract::State(state): extract::State<State>) -> Answer<AlertList> {
    Ok(Json(AlertList { alerts: state.alerts.firing() }))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListParams {
    #[serde(default)]
    limit: Limit<100, 5000>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct IncidentList {
    /// Those that were open at some time in the range: the open ones, worst first, then the others, newest first.
    /// An incident has no release, device or visitor, so of the other filters only `app`, `environment` and `tool` apply.
    incidents: Vec<IncidentView>,
    /// Whether there are more than `limit`.
    truncated: bool,
    /// Where this collector sends alerts.
    destinations: Vec<DestinationState>,
}

#[derive(Serialize, JsonSchema)]
struct DestinationState {
    name: String,
    /// Why its last message failed, if this collector sent that and it did.
    error: Option<String>,
}

pub(super) async fn list(
    extract::State(state): extract::State<State>,
    Filtered(scope, ListParams { limit: Limit(limit) }): Filtered<ListParams>,
) -> Answer<IncidentList> {
    let Bounded { items: incidents, truncated } = state.alerts.incidents(&scope, limit).await?;
    let destinations = state.alerts.destinations().into_iter().map(|(name, error)| DestinationState { name, error });
    Ok(Json(IncidentList { incidents, truncated, destinations: destinations.collect() }))
}
