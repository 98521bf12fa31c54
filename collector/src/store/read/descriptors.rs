//! What has been deployed: apps, releases and the versions of each descriptor.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bounded::{Bounded, first_rows, rows};
use super::scope::Scope;
use crate::store::{Error, Store};

const MOST_DESCRIPTORS: usize = 10_000;
const RELEASES_PER_APP: usize = 1000;
const RELEASES_IN_ALL: usize = 10_000;
const MOST_APPS: usize = 1000;

/// One version of a tool's descriptor.
#[derive(Debug, Deserialize)]
pub struct DescriptorVersion {
    /// The tool's app.
    pub app: String,
    /// The tool's name.
    pub tool: String,
    /// The SDK's hash of the descriptor.
    pub fingerprint: String,
    /// Its first registration.
    pub since: Timestamp,
    /// Its latest registration.
    pub until: Timestamp,
    /// The releases that registered it.
    pub releases: Vec<String>,
    /// Whether there were more than the hundred listed.
    pub releases_truncated: bool,
    /// The text as the device sent it, which need not be JSON.
    pub descriptor: String,
}

/// A release that has registered a tool or had a call.
#[derive(Debug, Deserialize)]
pub struct Release {
    /// The release's app.
    pub app: String,
    /// Its name.
    pub release: String,
    /// When it was first seen, which orders releases.
    pub since: Timestamp,
    /// When it was last seen.
    pub until: Timestamp,
    /// How many releases its app has on record.
    of_app: usize,
}

/// An app that has sent something.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct KnownApp {
    app: String,
    environments: Vec<String>,
    /// Whether it has more than the hundred listed.
    environments_truncated: bool,
    has_calls: bool,
    simulated: bool,
}

/// The values that the filters can take in a range, up to 200 of each.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct Choices {
    /// Newest first.
    releases: Vec<String>,
    /// Commonest first.
    languages: Vec<String>,
    /// Commonest first.
    clients: Vec<String>,
    /// Whether there were more.
    truncated: bool,
}

impl Store {
    /// Of the scope's filters, only the app and the environment apply. Its range is widened to whole days.
    pub async fn choices(&self, scope: &Scope) -> Result<Choices, Error> {
        Ok(rows(self.scoped(include_str!("sql/choices.sql"), scope)).await?.pop().unwrap_or_default())
    }

    /// The paths on which each version of one tool's descriptor was lately registered, by fingerprint.
    pub async fn registered_paths(&self, scope: &Scope) -> Result<BTreeMap<String, Vec<String>>, Error> {
        #[derive(Deserialize)]
        struct Row {
            fingerprint: String,
            paths: Vec<String>,
        }
        let found: Vec<Row> = rows(self.scoped(include_str!("sql/registered_paths.sql"), scope)).await?;
        Ok(found.into_iter().map(|row| (row.fingerprint, row.paths)).collect())
    }

    /// Up to `versions` descriptors of each tool from before the range's end. The one in use comes
    /// first: of those seen in the latest hour, the newest.
    pub async fn descriptors(&self, scope: &Scope, versions: u32) -> Result<Bounded<DescriptorVersion>, Error> {
        let query = self.scoped(include_str!("sql/descriptors.sql"), scope).param("versions", versions);
        let mut found = first_rows::<DescriptorVersion>(query, MOST_DESCRIPTORS).await?;
        let recency = |version: &DescriptorVersion| Reverse((version.until.as_second() / 3600, version.since));
        found.items.sort_by(|a, b| (&a.app, &a.tool, recency(a)).cmp(&(&b.app, &b.tool, recency(b))));
        Ok(found)
    }

    /// Releases whatever the range, by app and then newest first. The one that `scope` names is among them.
    pub async fn releases(&self, scope: &Scope) -> Result<Bounded<Release>, Error> {
        let all = Scope { release: String::new(), tool: String::new(), ..scope.clone() };
        let query = self.named_by("release", include_str!("sql/releases.sql"), &all);
        let query = query.param("pinned", &scope.release).param("per_app", RELEASES_PER_APP);
        let mut found = first_rows::<Release>(query, RELEASES_IN_ALL).await?;
        found.truncated |= found.items.iter().any(|release| release.of_app > RELEASES_PER_APP);
        found.items.sort_by(|a, b| (&a.app, b.since, &b.release).cmp(&(&b.app, a.since, &a.release)));
        Ok(found)
    }

    /// The apps with stored data, by name.
    pub async fn apps(&self) -> Result<Bounded<KnownApp>, Error> {
        let mut found = first_rows::<KnownApp>(self.query(include_str!("sql/apps.sql")), MOST_APPS).await?;
        found.items.sort_by(|a, b| a.app.cmp(&b.app));
        Ok(found)
    }
}
