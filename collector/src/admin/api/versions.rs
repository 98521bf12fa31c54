//! The history of a tool's descriptor. Two screens may each have their own tool under one name; those
//! are namesakes, and neither is a change of the other.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::changes::{self, Change};
use super::findings;
use crate::lint;
use crate::store::read::DescriptorVersion;

/// One version of a tool's descriptor.
#[derive(Serialize, JsonSchema)]
pub(super) struct Version {
    fingerprint: String,
    /// Whether it is in use. Several are where environments or screens differ.
    current: bool,
    #[schemars(with = "String")]
    first_seen: Timestamp,
    #[schemars(with = "String")]
    last_seen: Timestamp,
    releases: Vec<String>,
    /// Whether there were more than the hundred listed.
    releases_truncated: bool,
    /// The commonest paths on which it was registered in the range.
    paths: Vec<String>,
    /// As registered; a string where that was not JSON.
    descriptor: Value,
    /// What Meta AI keeps of it; null where it cannot be read.
    meta_receives: Option<Value>,
    /// From the version that it replaced, if there is one.
    changes: Vec<Change>,
}

/// Newest first. `live` holds the fingerprints in use; with none, the first of `versions` is taken to be.
pub(super) fn history(
    mut versions: Vec<DescriptorVersion>,
    live: &[&str],
    paths: &BTreeMap<String, Vec<String>>,
) -> Vec<Version> {
    let last_in_use = versions.first().filter(|_| live.is_empty()).map(|version| version.fingerprint.clone());
    versions.sort_by_key(|version| Reverse(version.since));
    let paths_of = |version: &DescriptorVersion| paths.get(&version.fingerprint).cloned().unwrap_or_default();
    let are_namesakes = |new: &DescriptorVersion, old: &DescriptorVersion| {
        let (here, there) = (paths_of(new), paths_of(old));
        let apart = (!here.is_empty() && !there.is_empty()).then(|| here.iter().all(|path| !there.contains(path)));
        new.releases.iter().any(|release| old.releases.contains(release)) && apart.unwrap_or(old.until >= new.since)
    };
    let entry = |(index, version): (usize, &DescriptorVersion)| {
        let older = Vec::from_iter(versions[index + 1..].iter().filter(|old| !are_namesakes(version, old)));
        // The newest of the others, and its own namesakes.
        let replaced = older.iter().enumerate().filter(|(place, old)| *place == 0 || are_namesakes(older[0], old));
        Version {
            fingerprint: version.fingerprint.clone(),
            current: live.contains(&&*version.fingerprint) || last_in_use.as_ref() == Some(&version.fingerprint),
            first_seen: version.since,
            last_seen: version.until,
            releases: version.releases.clone(),
            releases_truncated: version.releases_truncated,
            paths: paths_of(version),
            descriptor: changes::parse(&version.descriptor),
            meta_receives: findings::parse(version).as_ref().map(lint::as_meta_receives),
            changes: changes::closest(replaced.map(|(_, old)| &*old.descriptor), &version.descriptor)
                .unwrap_or_default(),
        }
    };
    versions.iter().enumerate().map(entry).collect()
}
