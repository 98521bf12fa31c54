//! What the admin routes share.

use std::sync::Arc;

use url::Url;

use crate::alerts::Alerts;
use crate::config::Config;
use crate::store::Store;

/// What the API reads from.
#[derive(Clone)]
pub struct State {
    /// The stored data.
    pub store: Store,
    /// The built-in evaluator.
    pub alerts: Alerts,
    /// The settings.
    pub config: Arc<Config>,
    /// Where pages reach the public listener.
    pub ingest_url: Url,
}
