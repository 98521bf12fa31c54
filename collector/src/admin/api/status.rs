//! What this collector knows without ClickHouse: whether it stores spans, and whom it turns away.

use std::sync::Arc;

use axum::{Extension, Json, extract};
use schemars::JsonSchema;
use serde::Serialize;

use super::error::Answer;
use crate::admin::state::State;
use crate::metrics::{Metrics, Misnamed, Refused};
use crate::pipeline::Readiness;
use crate::spool::Spool;

/// The parts of the collector that know how it is doing.
pub(in crate::admin) type Vitals = (Arc<Metrics>, Readiness, Spool);

/// What a page needs in order to send data.
#[derive(Serialize, JsonSchema)]
pub(super) struct Connection {
    configured: Vec<ConfiguredApp>,
    script_url: String,
}

#[derive(Serialize, JsonSchema)]
struct ConfiguredApp {
    app: String,
    key: Option<String>,
    origins: Vec<String>,
}

impl Connection {
    pub(super) fn of(state: &State) -> Self {
        let configured = state.config.apps.iter().map(|(name, app)| ConfiguredApp {
            app: name.clone(),
            key: app.keys.first().cloned(),
            origins: app.origins.clone(),
        });
        let script_url = format!("{}/sdk.js", state.ingest_url.as_str().trim_end_matches('/'));
        Self { configured: configured.collect(), script_url }
    }
}

/// How the collector is doing, and what a page needs in order to send data.
#[derive(Serialize, JsonSchema)]
pub(super) struct Status {
    /// Whether ClickHouse answered when it was last tried.
    clickhouse_up: bool,
    /// What waits on this collector's disk for ClickHouse.
    waiting_bytes: u64,
    /// How long the oldest of it has waited.
    waiting_seconds: f64,
    /// Whether there is no room for more, so that spans are refused.
    spool_full: bool,
    /// Since this collector started.
    refusals: Vec<Refused>,
    misnamed: Vec<Misnamed>,
    #[serde(flatten)]
    connection: Connection,
}

pub(super) async fn status(
    extract::State(state): extract::State<State>,
    Extension((metrics, readiness, spool)): Extension<Vitals>,
) -> Answer<Status> {
    let clickhouse_up = readiness.borrow().is_ok();
    let (mut refusals, mut misnamed) = (metrics.refusals(), metrics.misnamings());
    refusals.retain(|it| state.grant.apps.contains(&it.app));
    misnamed.retain(|it| state.grant.apps.contains(&it.app));
    Ok(Json(Status {
        clickhouse_up,
        waiting_bytes: spool.backlog_bytes(),
        waiting_seconds: spool.oldest_age_seconds(),
        spool_full: spool.is_full(),
        refusals,
        misnamed,
        connection: Connection::of(&state),
    }))
}
