//! The name of a release.

use serde::Deserialize;

/// A release of an app in one environment.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[allow(missing_docs, reason = "the names are their own description")]
pub struct ReleaseId {
    pub app: String,
    pub environment: String,
    pub release: String,
}
