//! Goals, and the paths that visits take.

use axum::{Json, extract};
use schemars::JsonSchema;
use serde::Serialize;

use super::error::Answer;
use super::filters::Filtered;
use crate::admin::state::State;
use crate::goals::{self, Paths, Report};
use crate::store::read::Scope;

#[derive(Serialize, JsonSchema)]
pub(super) struct GoalList {
    /// By app, and then in the order of the config.
    goals: Vec<Report>,
}

pub(super) async fn list(
    extract::State(state): extract::State<State>,
    Filtered(scope, _): Filtered,
) -> Answer<GoalList> {
    let mut apps = goals::by_app(&state.config.goals);
    apps.retain(|app, _| state.grant.apps.contains(app) && (scope.app.is_empty() || scope.app == *app));
    let mut goals = Vec::new();
    for (app, of_app) in apps {
        goals.extend(goals::reports(&state.store, &of_app, &Scope { app: app.to_owned(), ..scope.clone() }).await?);
    }
    Ok(Json(GoalList { goals }))
}

pub(super) async fn paths(extract::State(state): extract::State<State>, Filtered(scope, _): Filtered) -> Answer<Paths> {
    Ok(Json(goals::paths(&state.store, &scope).await?))
}
