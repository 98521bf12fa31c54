//! Each release against the one that it replaced.
//!
//! The range chooses which releases are listed. Their figures cover all their stored calls up to its end, since
//! the one before has often ended by the time that anyone looks.

use std::collections::{BTreeMap, BTreeSet};

use axum::{Json, extract};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::activity::{shortlist, whole};
use super::changes::{self, Change};
use super::error::{Answer, ApiError};
use super::filters::Filtered;
use super::params::Limit;
use crate::admin::state::State;
use crate::releases::{Measure, compare, replaced_by};
use crate::rules::Signal;
use crate::store::read::{
    Bounded, Deployment, DescriptorVersion, ReleaseFigures, ReleaseId, Scope, ToolFigures, first_day,
};

const MOST_VERSIONS: u32 = 100;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListParams {
    #[serde(default)]
    limit: Limit<5, 100>,
    /// The release to compare with, in place of the one that each replaced.
    against: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ReleaseList {
    /// Newest first. A release is listed once for each environment that it ran in.
    releases: Vec<ReleaseComparison>,
    /// Whether the range has more releases than `limit`, or an app more than the 1,000 that are considered.
    truncated: bool,
    /// Whether there were too many tools to compare them all.
    tools_truncated: bool,
}

/// A release against another. The figures cover all stored calls of both in the environment.
#[derive(Serialize, JsonSchema)]
struct ReleaseComparison {
    app: String,
    environment: String,
    release: String,
    /// The release that it replaced in this environment, or the one that `against` names.
    previous: Option<String>,
    #[schemars(with = "String")]
    first_seen: Timestamp,
    #[schemars(with = "String")]
    last_seen: Timestamp,
    calls: u64,
    failures: u64,
    tools: Vec<ToolComparison>,
}

#[derive(Serialize, JsonSchema)]
struct ToolComparison {
    tool: String,
    presence: Presence,
    calls_before: u64,
    calls: u64,
    measures: Vec<Measure>,
    descriptor_changes: Vec<Change>,
}

/// Whether a tool is in both releases, is new, or has not been seen in the new one so far.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Presence {
    Both,
    Added,
    NotSeen,
}

/// By app, release and tool.
type Descriptors<'a> = BTreeMap<[&'a str; 3], Vec<&'a str>>;

pub(super) async fn list(
    extract::State(state): extract::State<State>,
    Filtered(scope, ListParams { limit: Limit(limit), against }): Filtered<ListParams>,
) -> Answer<ReleaseList> {
    let pinned = [&scope.release, against.as_deref().unwrap_or_default()];
    let Bounded { items: all, truncated } = state.store.deployments(&scope.app, &pinned).await?;
    if let Some(name) = against.as_ref().filter(|name| all.iter().all(|other| other.id.release != **name)) {
        return Err(ApiError::NotFound(format!("against: there is no release {name:?}")));
    }
    let listed = all
        .iter()
        .filter(|release| scope.environment.is_empty() || scope.environment == release.id.environment)
        .filter(|release| scope.until.is_none_or(|until| release.since < until))
        .filter(|release| {
            if scope.release.is_empty() { release.until >= scope.since } else { scope.release == release.id.release }
        });
    let truncated = truncated || listed.clone().count() > limit;
    let mut pairs = Vec::new();
    for release in listed.take(limit) {
        let previous = match &against {
            Some(name) => named(name, release, &all),
            None => replaced_by(&state.store, release, &all, scope.raw_since).await?,
        };
        pairs.push((release, previous));
    }
    if pairs.is_empty() {
        return Ok(Json(ReleaseList { releases: Vec::new(), truncated, tools_truncated: false }));
    }

    let ids = Vec::from_iter(pairs.iter().flat_map(|(release, previous)| previous.iter().chain([&release.id])));
    let history =
        Scope { release: String::new(), environment: String::new(), since: first_day(&ids, &all), ..scope.clone() };
    let tools = shortlist(&state, &history).await?;
    let history = tools.narrow(&history);
    let (figures, versions) = tokio::try_join!(
        state.store.release_figures(&history, &ids),
        state.store.descriptors(&history, MOST_VERSIONS),
    )?;
    let tools_truncated = (tools.truncated && scope.tool.is_empty()) || versions.truncated;
    let descriptors = index(&versions.items);
    let releases = pairs.iter().map(|(release, previous)| describe(release, previous.as_ref(), &figures, &descriptors));
    Ok(Json(ReleaseList { releases: releases.collect(), truncated, tools_truncated }))
}

/// The release of this name in `release`'s environment, or else wherever its app ran it last.
fn named(name: &str, release: &Deployment, all: &[Deployment]) -> Option<ReleaseId> {
    let ids = all.iter().map(|other| &other.id).filter(|id| id.app == release.id.app && id.release == name);
    let chosen = ids.min_by_key(|id| id.environment != release.id.environment);
    chosen.filter(|id| **id != release.id).cloned()
}

fn index(versions: &[DescriptorVersion]) -> Descriptors<'_> {
    let mut descriptors = Descriptors::new();
    for version in versions {
        for release in &version.releases {
            descriptors.entry([&version.app, release, &version.tool]).or_default().push(&version.descriptor);
        }
    }
    descriptors
}

fn describe(
    release: &Deployment,
    previous: Option<&ReleaseId>,
    figures: &BTreeMap<ReleaseId, ReleaseFigures>,
    descriptors: &Descriptors<'_>,
) -> ReleaseComparison {
    let none = ReleaseFigures::new();
    let [old, new] = [previous, Some(&release.id)].map(|id| id.and_then(|id| figures.get(id)).unwrap_or(&none));
    let mut measures = compare(old, new);
    let amount = |tool: &ToolFigures, signal| tool.counts.get(&signal).map_or(0.0, |count| count.amount);
    let calls = |tool: Option<&ToolFigures>| whole(tool.map_or(0.0, |tool| amount(tool, Signal::Calls)));
    let tools = BTreeSet::from_iter(old.keys().chain(new.keys())).into_iter().map(|name| {
        let descriptor = |id: &ReleaseId| descriptors.get(&[&*id.app, &id.release, name]).cloned();
        let both = previous.and_then(descriptor).zip(descriptor(&release.id));
        ToolComparison {
            tool: name.clone(),
            presence: match (old.get(name), new.get(name)) {
                (Some(_), Some(_)) => Presence::Both,
                (None, _) => Presence::Added,
                (_, None) => Presence::NotSeen,
            },
            calls_before: calls(old.get(name)),
            calls: calls(new.get(name)),
            measures: measures.remove(name).unwrap_or_default(),
            descriptor_changes: both.map(|(old, new)| changes::between_sets(&old, &new)).unwrap_or_default(),
        }
    });
    let total = |signal| whole(new.values().map(|tool| amount(tool, signal)).sum());
    ReleaseComparison {
        app: release.id.app.clone(),
        environment: release.id.environment.clone(),
        release: release.id.release.clone(),
        previous: previous.map(|previous| previous.release.clone()),
        first_seen: release.since,
        last_seen: release.until,
        calls: total(Signal::Calls),
        failures: total(Signal::Failures),
        tools: tools.collect(),
    }
}
