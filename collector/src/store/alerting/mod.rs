//! What the built-in alert evaluator reads. A row counts from when it arrived, as it does in the metrics,
//! and late rows never count.

use clickhouse::Row;
use serde::Deserialize;

use super::{Error, Store};

/// What `{age}` stands for: the seconds since a row of `calls` or `spans` arrived.
const AGE: &str = include_str!("age.sql");

/// One tool's weighted counts that fall in `window` and in no shorter window that was asked for.
#[derive(Debug, Clone, Default, Row, Deserialize)]
pub(crate) struct Slice {
    pub(crate) app: String,
    pub(crate) environment: String,
    pub(crate) tool: String,
    pub(crate) window: u32,
    pub(crate) calls: f64,
    pub(crate) failures: f64,
    pub(crate) misses: f64,
    pub(crate) timed: f64,
    pub(crate) near_deadline: f64,
    pub(crate) validation_failures: f64,
    pub(crate) invalid_input: f64,
    pub(crate) stale: f64,
    pub(crate) handled: f64,
    pub(crate) registrations: f64,
    pub(crate) failed_registrations: f64,
}

/// What the calls behind an alert have in common.
#[derive(Debug, Row, Deserialize)]
pub(crate) struct Evidence {
    pub(crate) release: String,
    pub(crate) error_type: String,
    pub(crate) error_message: String,
    pub(crate) sessions: u64,
}

impl Store {
    /// Counts for every tool. `windows` are seconds before now, in ascending order.
    pub(crate) async fn alert_slices(&self, windows: &[u32]) -> Result<Vec<Slice>, Error> {
        self.query(&include_str!("slices.sql").replace("{age}", AGE)).param("windows", windows).fetch_all().await
    }

    /// The leading release and error among a tool's rows that count towards `signal`, a field name of [`Slice`].
    pub(crate) async fn alert_evidence(
        &self,
        [app, environment, tool]: [&str; 3],
        signal: &str,
        window: u32,
    ) -> Result<Option<Evidence>, Error> {
        self.query(&include_str!("evidence.sql").replace("{age}", AGE))
            .param("app", app)
            .param("environment", environment)
            .param("tool", tool)
            .param("signal", signal)
            .param("window", window)
            .fetch_optional()
            .await
    }
}
