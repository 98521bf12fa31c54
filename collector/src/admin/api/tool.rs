//! One tool in depth.

use axum::{Json, extract};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::Answer;
use super::filters::Filtered;
use super::tools::{Summary, Survey, Tool, survey};
use super::versions::{Version, history};
use crate::admin::state::State;
use crate::store::read::{BadField, Bucket, GroupBy, LateSuccess, Scope, UserCalls};

const MOST_VERSIONS: usize = 20;
const MOST_RELEASES: usize = 50;
const MOST_LANGUAGES: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Name {
    app: String,
    tool: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ToolDetail {
    /// Null when it was neither called nor registered in the range.
    tool: Option<Tool>,
    /// The stored calls: ten buckets to a power of ten, and twentieths of the deadline from half of it.
    latency: Vec<Bucket>,
    /// Commonest first. `*` in a field stands for any array index.
    validation: Vec<BadField>,
    /// The latest ten.
    late_successes: Vec<LateSuccess>,
    /// The 50 from which the most spans came.
    releases: Vec<ReleaseSummary>,
    devices: Vec<DeviceSummary>,
    /// The 50 commonest. An empty name stands for the calls that gave none.
    languages: Vec<LanguageSummary>,
    /// An empty name stands for servers.
    clients: Vec<ClientSummary>,
    /// The 20 with the most failures among the stored calls.
    users: Vec<UserCalls>,
    /// Newest first.
    descriptors: Vec<Version>,
    /// Whether any list was cut.
    truncated: bool,
    /// Which ones were.
    truncated_lists: Vec<ToolPart>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ToolPart {
    Validation,
    LateSuccesses,
    Releases,
    Languages,
    Users,
    Descriptors,
}

#[derive(Serialize, JsonSchema)]
struct ReleaseSummary {
    release: String,
    #[serde(flatten)]
    summary: Summary,
}

#[derive(Serialize, JsonSchema)]
struct DeviceSummary {
    device: String,
    #[serde(flatten)]
    summary: Summary,
}

#[derive(Serialize, JsonSchema)]
struct LanguageSummary {
    language: String,
    #[serde(flatten)]
    summary: Summary,
}

#[derive(Serialize, JsonSchema)]
struct ClientSummary {
    client: String,
    #[serde(flatten)]
    summary: Summary,
}

pub(super) async fn detail(
    extract::State(state): extract::State<State>,
    Filtered(scope, Name { app, tool }): Filtered<Name>,
) -> Answer<ToolDetail> {
    let scope = Scope { app, tool, ..scope };
    let store = &state.store;
    let busiest = store.busiest_releases(&scope, MOST_RELEASES).await?;
    let releases: Vec<_> = busiest.items.iter().filter(|_| busiest.truncated).map(String::as_str).collect();
    let (Survey { tools, totals, live, .. }, validation, late_successes, users, paths, mut versions) = tokio::try_join!(
        survey(
            &state,
            &scope,
            &[GroupBy::Tool, GroupBy::Release, GroupBy::Device, GroupBy::Language, GroupBy::Client],
            &releases,
            true
        ),
        store.bad_fields(&scope),
        store.late_successes(&scope),
        store.users(&scope),
        store.registered_paths(&scope),
        store.descriptors(&scope, MOST_VERSIONS as u32 + 1),
    )?;

    let grouped = |by| totals.iter().filter(move |row| row.grouped_by == by);
    let cuts = [
        (ToolPart::Validation, validation.truncated),
        (ToolPart::LateSuccesses, late_successes.truncated),
        (ToolPart::Releases, busiest.truncated),
        (ToolPart::Languages, grouped(GroupBy::Language).count() > MOST_LANGUAGES),
        (ToolPart::Users, users.truncated),
        (ToolPart::Descriptors, versions.truncated || versions.items.len() > MOST_VERSIONS),
    ];
    let truncated_lists: Vec<_> = cuts.into_iter().filter_map(|(list, cut)| cut.then_some(list)).collect();
    versions.items.truncate(MOST_VERSIONS);

    let latency = match grouped(GroupBy::Tool).next() {
        Some(all) => store.durations(&scope, all.deadline_ms).await?,
        None => Vec::new(),
    };
    let live =
        Vec::from_iter(live.iter().filter(|(tool, _)| *tool == scope.tool).map(|(_, fingerprint)| &**fingerprint));

    Ok(Json(ToolDetail {
        tool: tools.into_iter().next(),
        latency,
        validation: validation.items,
        late_successes: late_successes.items,
        releases: grouped(GroupBy::Release)
            .map(|row| ReleaseSummary { release: row.key.clone(), summary: row.into() })
            .collect(),
        devices: grouped(GroupBy::Device)
            .map(|row| DeviceSummary { device: row.key.clone(), summary: row.into() })
            .collect(),
        languages: grouped(GroupBy::Language)
            .take(MOST_LANGUAGES)
            .map(|row| LanguageSummary { language: row.key.clone(), summary: row.into() })
            .collect(),
        clients: grouped(GroupBy::Client)
            .map(|row| ClientSummary { client: row.key.clone(), summary: row.into() })
            .collect(),
        users: users.items,
        descriptors: history(versions.items, &live, &paths),
        truncated: !truncated_lists.is_empty(),
        truncated_lists,
    }))
}
