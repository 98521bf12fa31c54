//! Reads what findings are judged from.

use std::collections::BTreeMap;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};

use super::live::Live;
use crate::store::read::{DescriptorVersion, Scope, Sighting};
use crate::store::{Error, Store};

const VERSIONS_OF_A_TOOL: u32 = 10;
/// The latest visits are read for this many of the busiest places. In the rest, the newest release is the live one.
const PLACES_LOOKED_AT: usize = 24;
/// A place is searched for its latest visits as far back as holds about this many spans.
const SPANS_SEARCHED: f64 = 50_000.0;

/// An app and one of its environments.
pub(super) type Place = (String, String);

pub(in crate::admin::api) struct Evidence {
    pub(super) since: Timestamp,
    pub(super) sightings: Vec<Sighting>,
    pub(super) versions: Vec<DescriptorVersion>,
    /// For every place of a sighting.
    pub(super) live: BTreeMap<Place, Live>,
    pub(in crate::admin::api) truncated: bool,
}

impl Evidence {
    /// Covers every tool of the scope's apps, since some rules compare a tool with its neighbours.
    /// What is live is judged at the range's end, and no other filter changes it.
    pub(in crate::admin::api) async fn gather(store: &Store, scope: &Scope) -> Result<Self, Error> {
        let scope = Scope { tool: String::new(), ..scope.clone() };
        let (sightings, versions, deployments) = tokio::try_join!(
            store.sightings(&scope),
            store.descriptors(&scope, VERSIONS_OF_A_TOOL),
            store.deployments(&scope.app, &[]),
        )?;
        let mut traffic = BTreeMap::<Place, (f64, Timestamp)>::new();
        for seen in &sightings.items {
            let (spans, until) = traffic.entry((seen.app.clone(), seen.environment.clone())).or_default();
            (*spans, *until) = (*spans + seen.spans, seen.until.max(*until));
        }
        let mut places = Vec::from_iter(traffic);
        places.sort_by(|(_, a), (_, b)| b.0.total_cmp(&a.0));

        let (scope, deployments) = (&scope, &deployments.items);
        let judge = |(rank, ((app, environment), (spans, until))): (usize, (Place, (f64, Timestamp)))| async move {
            let length = until.duration_since(scope.since).max(SignedDuration::ZERO);
            let searched = length.mul_f64((SPANS_SEARCHED / spans).min(1.0));
            let since = until.checked_sub(searched).unwrap_or(scope.since);
            let latest = Scope { app, environment, since, ..scope.clone() };
            let steps = if rank < PLACES_LOOKED_AT { store.latest_steps(&latest).await? } else { Vec::new() };
            let ran = deployments.iter().filter(|release| {
                (&release.id.app, &release.id.environment) == (&latest.app, &latest.environment)
                    && release.until >= scope.since
                    && scope.until.is_none_or(|until| release.since < until)
            });
            let live = Live::new(&Vec::from_iter(ran.map(|release| (&*release.id.release, release.since))), steps);
            Ok::<_, Error>(((latest.app, latest.environment), live))
        };
        let judging = Vec::from_iter(places.into_iter().enumerate().map(judge));
        Ok(Self {
            since: scope.since,
            live: stream::iter(judging).buffer_unordered(4).try_collect().await?,
            truncated: sightings.truncated || versions.truncated,
            sightings: sightings.items,
            versions: versions.items,
        })
    }
}
