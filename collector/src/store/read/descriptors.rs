//! What has been deployed: apps, releases and the versions of each descriptor.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Scope, rows};
use crate::store::{Error, Store};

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
}

/// An app that has sent something.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct KnownApp {
    app: String,
    environments: Vec<String>,
    has_calls: bool,
    simulated: bool,
}

impl Store {
    /// Up to `versions` descriptors of each tool from before the range's end, the one in use first.
    pub async fn descriptors(&self, scope: &Scope, versions: u32) -> Result<Vec<DescriptorVersion>, Error> {
        rows(self.scoped(include_str!("sql/descriptors.sql"), scope).param("versions", versions)).await
    }

    /// Every release whatever the range, by app and then newest first.
    pub async fn releases(&self, scope: &Scope) -> Result<Vec<Release>, Error> {
        let scope = Scope { release: String::new(), ..scope.clone() };
        rows(self.scoped(include_str!("sql/releases.sql"), &scope)).await
    }

    /// Every app with stored data.
    pub async fn apps(&self) -> Result<Vec<KnownApp>, Error> {
        rows(self.query(include_str!("sql/apps.sql"))).await
    }
}
