//! Silences: make one, list them, end one.

use std::time::Duration;

use axum::Json;
use axum::extract::{self, Path};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::{Answer, ApiError};
use super::params::Params;
use super::write::{Body, Writer};
use crate::admin::state::State;
use crate::alerts::Silence;

const LONGEST: Duration = Duration::from_secs(90 * 86_400);
const MOST_AT_ONCE: usize = 1000;
const MOST_CHARACTERS: usize = 1000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewSilence {
    app: String,
    /// Every environment by default.
    environment: Option<String>,
    /// By default every tool, and the app itself.
    tool: Option<String>,
    /// How long it lasts, such as `1h`; up to 90 days.
    #[serde(rename = "for", with = "crate::duration")]
    #[schemars(with = "String")]
    length: Duration,
    comment: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SavedSilence {
    #[serde(flatten)]
    silence: Silence,
    /// False if ClickHouse is away. The change then holds on this collector, and reaches the others once it is back.
    shared: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SilenceList {
    /// Those that have not run out, the soonest to do so first.
    silences: Vec<Silence>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListParams {
    app: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SilenceId {
    id: String,
}

pub(super) async fn list(
    extract::State(state): extract::State<State>,
    Params(ListParams { app }): Params<ListParams>,
) -> Answer<SilenceList> {
    state.alerts.catch_up().await;
    let mut silences = state.alerts.silences();
    silences.retain(|silence| app.as_ref().is_none_or(|app| *app == silence.app));
    Ok(Json(SilenceList { silences }))
}

pub(super) async fn create(
    extract::State(state): extract::State<State>,
    writer: Writer,
    Body(new): Body<NewSilence>,
) -> Answer<SavedSilence> {
    let NewSilence { app, environment, tool, length, comment } = new;
    let refuse = |fault: String| Err(ApiError::BadRequest(fault));
    let texts = [
        ("app", Some(&app)),
        ("environment", environment.as_ref()),
        ("tool", tool.as_ref()),
        ("comment", comment.as_ref()),
    ];
    if let Some((name, _)) =
        texts.iter().find(|(_, text)| text.is_some_and(|text| text.chars().count() > MOST_CHARACTERS))
    {
        return refuse(format!("{name}: is over {MOST_CHARACTERS} characters"));
    }
    let apps = Vec::from_iter(state.config.apps.keys().map(String::as_str));
    if app.is_empty() {
        return refuse("app: name the app to silence".into());
    }
    let created_by = writer.token_for(&app)?;
    if !apps.is_empty() && !apps.contains(&app.as_str()) {
        return refuse(format!("app: {app:?} is not under [apps], so this would silence nothing"));
    } else if length.is_zero() || length > LONGEST {
        return refuse("for: must be above 0 and at most 90 days; for longer, use `mute` in the config".into());
    } else if state.alerts.silences().len() >= MOST_AT_ONCE {
        return refuse(format!("there are {MOST_AT_ONCE} silences already; end some, or silence a whole app"));
    }
    let (now, given) = (Timestamp::now(), |name: Option<String>| name.filter(|name| !name.is_empty()));
    let silence = Silence {
        id: format!("{:016x}", fastrand::u64(..)),
        app,
        environment: given(environment),
        tool: given(tool),
        since: now,
        until: now + length,
        comment: comment.unwrap_or_default(),
        created_by,
        ended_by: None,
    };
    save(&state, silence).await
}

pub(super) async fn end(
    extract::State(state): extract::State<State>,
    writer: Writer,
    Path(SilenceId { id }): Path<SilenceId>,
) -> Answer<SavedSilence> {
    state.alerts.catch_up().await;
    let found = state.alerts.silences().into_iter().find(|silence| silence.id == id);
    let silence =
        found.ok_or_else(|| ApiError::NotFound(format!("there is no silence {id:?}, or it is already over")))?;
    save(&state, Silence { until: Timestamp::now(), ended_by: writer.token_for(&silence.app)?, ..silence }).await
}

async fn save(state: &State, silence: Silence) -> Answer<SavedSilence> {
    let Silence { id, app, environment, tool, until, created_by, ended_by, .. } = &silence;
    tracing::info!(id, app, environment, tool, %until, created_by, ended_by, "a silence was set");
    Ok(Json(SavedSilence { shared: state.alerts.put_silence(silence.clone()).await, silence }))
}
