//! What the admin routes share.

use std::sync::Arc;

use url::Url;

use crate::alerts::Alerts;
use crate::config::Config;
use crate::model::{Apps, Grant};
use crate::store::Store;

/// What the API reads from. Each token has its own, which holds nothing of an app that the token may not see.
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
    /// Who is asking.
    pub grant: Grant,
}

impl State {
    /// What is left of it for `grant`.
    pub(super) fn granted(&self, grant: Grant) -> Self {
        let mut config = self.config.clone();
        if let Apps::Only(_) = grant.apps {
            Arc::make_mut(&mut config).apps.retain(|app, _| grant.apps.contains(app));
        }
        let (store, alerts) = (self.store.confined_to(&grant.apps), self.alerts.confined_to(&grant.apps));
        Self { store, alerts, config, ingest_url: self.ingest_url.clone(), grant }
    }
}
