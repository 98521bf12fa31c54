//! Which release another one replaced.
//!
//! Usually that is the one that came before it in the same environment. After a rollback it is an older one, which
//! shows in the calls made just before the new release came.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::store::read::{Deployment, ReleaseId};
use crate::store::{Error, Store};

/// A release that made this many of the last calls was live. One or two old cached pages make fewer.
const LIVE_CALLS: f64 = 8.0;

/// What `release` replaced. `all` holds the releases of its environment, newest first, and may hold others.
pub async fn replaced_by(
    store: &Store,
    release: &Deployment,
    all: &[Deployment],
    raw_since: Timestamp,
) -> Result<Option<ReleaseId>, Error> {
    let ReleaseId { app, environment, .. } = &release.id;
    let here = all.iter().filter(|other| other.id.app == *app && other.id.environment == *environment);
    let mut older = here.skip_while(|other| other.id != release.id).skip(1);
    let Some(newest) = older.next() else { return Ok(None) };
    if older.all(|other| other.until < newest.since) {
        return Ok(Some(newest.id.clone()));
    }
    let latest_calls = store.releases_before(release, newest.since, raw_since).await?;
    let name = first_live(&latest_calls).unwrap_or(&newest.id.release);
    Ok(Some(ReleaseId { release: name.to_owned(), ..release.id.clone() }))
}

fn first_live(latest_calls: &[(String, f64)]) -> Option<&str> {
    let mut totals = BTreeMap::<&str, f64>::new();
    latest_calls.iter().find_map(|(release, calls)| {
        let total = totals.entry(release).or_default();
        *total += calls;
        (*total >= LIVE_CALLS).then_some(release.as_str())
    })
}
