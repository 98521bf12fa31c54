//! One tool in depth.

use std::cmp::Reverse;

use axum::{Json, extract};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::activity::whole;
use super::changes::{self, Change};
use super::error::Answer;
use super::filters::Filtered;
use super::findings;
use super::tools::{Summary, Survey, Tool, survey};
use crate::admin::state::State;
use crate::lint;
use crate::store::read::{BadField, DescriptorVersion, GroupBy, LateSuccess, Scope, bucket_end_ms};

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
    /// Five buckets to a power of ten.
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
    Descriptors,
}

#[derive(Serialize, JsonSchema)]
struct Bucket {
    from_ms: f64,
    to_ms: Option<f64>,
    calls: u64,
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

/// One version of a tool's descriptor.
#[derive(Serialize, JsonSchema)]
struct Version {
    fingerprint: String,
    /// Whether it is the one in use.
    current: bool,
    #[schemars(with = "String")]
    first_seen: Timestamp,
    #[schemars(with = "String")]
    last_seen: Timestamp,
    releases: Vec<String>,
    /// Whether there were more than the hundred listed.
    releases_truncated: bool,
    /// As registered; a string where that was not JSON.
    descriptor: Value,
    /// What Meta AI keeps of it; null where it cannot be read.
    meta_receives: Option<Value>,
    /// From the version before.
    changes: Vec<Change>,
}

pub(super) async fn detail(
    extract::State(state): extract::State<State>,
    Filtered(scope, Name { app, tool }): Filtered<Name>,
) -> Answer<ToolDetail> {
    let scope = Scope { app, tool, ..scope };
    let store = &state.store;
    let busiest = store.busiest_releases(&scope, MOST_RELEASES).await?;
    let releases: Vec<_> = busiest.items.iter().filter(|_| busiest.truncated).map(String::as_str).collect();
    let (Survey { tools, totals, .. }, validation, late_successes, mut versions) = tokio::try_join!(
        survey(
            &state,
            &scope,
            &[GroupBy::Tool, GroupBy::Release, GroupBy::Device, GroupBy::Language, GroupBy::Client],
            &releases
        ),
        store.bad_fields(&scope),
        store.late_successes(&scope),
        store.descriptors(&scope, MOST_VERSIONS as u32 + 1),
    )?;

    let grouped = |by| totals.iter().filter(move |row| row.grouped_by == by);
    let cuts = [
        (ToolPart::Validation, validation.truncated),
        (ToolPart::LateSuccesses, late_successes.truncated),
        (ToolPart::Releases, busiest.truncated),
        (ToolPart::Languages, grouped(GroupBy::Language).count() > MOST_LANGUAGES),
        (ToolPart::Descriptors, versions.truncated || versions.items.len() > MOST_VERSIONS),
    ];
    let truncated_lists: Vec<_> = cuts.into_iter().filter_map(|(list, cut)| cut.then_some(list)).collect();
    versions.items.truncate(MOST_VERSIONS);

    Ok(Json(ToolDetail {
        tool: tools.into_iter().next(),
        latency: grouped(GroupBy::Tool).next().map(|row| buckets(&row.buckets)).unwrap_or_default(),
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
        descriptors: history(versions.items),
        truncated: !truncated_lists.is_empty(),
        truncated_lists,
    }))
}

fn buckets(calls: &[f64]) -> Vec<Bucket> {
    let bucket = |(index, count): (usize, &f64)| Bucket {
        from_ms: index.checked_sub(1).map_or(0.0, bucket_end_ms),
        to_ms: (index + 1 < calls.len()).then(|| bucket_end_ms(index)),
        calls: whole(*count),
    };
    calls.iter().enumerate().map(bucket).collect()
}

/// Newest first, each with its changes from the one before.
fn history(mut versions: Vec<DescriptorVersion>) -> Vec<Version> {
    let in_use = versions.first().map(|version| version.fingerprint.clone());
    versions.sort_by_key(|version| Reverse(version.since));
    let entry = |(index, version): (usize, &DescriptorVersion)| Version {
        fingerprint: version.fingerprint.clone(),
        current: in_use.as_ref() == Some(&version.fingerprint),
        first_seen: version.since,
        last_seen: version.until,
        releases: version.releases.clone(),
        releases_truncated: version.releases_truncated,
        descriptor: changes::parse(&version.descriptor),
        meta_receives: findings::parse(version).as_ref().map(lint::as_meta_receives),
        changes: versions
            .get(index + 1)
            .map(|before| changes::between(&before.descriptor, &version.descriptor))
            .unwrap_or_default(),
    };
    versions.iter().enumerate().map(entry).collect()
}
