//! What the simulated fleet runs: the apps of `fleet.toml`, and the course of the bad release.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::config::Goal;
use crate::model::Outcome;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scenario {
    pub(super) apps: Vec<App>,
    pub(super) goals: Vec<Goal>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct App {
    pub(super) name: String,
    pub(super) visits_per_second: f64,
    pub(super) release: String,
    pub(super) bad_release: Option<String>,
    pub(super) tools: Vec<Tool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tool {
    pub(super) name: String,
    description: String,
    schema: Value,
    #[serde(default)]
    pub(super) read_only: bool,
    pub(super) path: String,
    pub(super) route: Option<String>,
    pub(super) odds: f64,
    pub(super) median_ms: f64,
    /// The name of the server span that a call causes.
    pub(super) backend: Option<String>,
    #[serde(default)]
    pub(super) faults: Vec<Fault>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fault {
    pub(super) outcome: Outcome,
    pub(super) odds: f64,
    pub(super) release: Option<String>,
    /// The class of the exception, where one is thrown.
    pub(super) error: Option<String>,
    pub(super) message: Option<String>,
    /// The pointer and the keyword at which validation fails.
    pub(super) invalid: Option<(String, String)>,
    #[serde(default)]
    pub(super) coerced: bool,
}

impl Scenario {
    pub(super) fn load() -> Result<Self, toml::de::Error> {
        toml::from_str(include_str!("fleet.toml"))
    }
}

impl Tool {
    pub(super) fn descriptor(&self) -> String {
        json!({
            "name": self.name,
            "description": self.description,
            "inputSchema": self.schema,
            "annotations": { "readOnlyHint": self.read_only },
        })
        .to_string()
    }
}

/// The share of visits that get the bad release, by seconds since the demo started.
///
/// It is already out to half of the fleet at the start, so that an alert fires while the user is
/// still looking, and is rolled back later, so that the alert resolves.
pub(super) fn rollout(second: i64) -> f64 {
    match second {
        -10_800..-3600 => 0.05,
        -3600..-1200 => 0.2,
        -1200..0 => 0.5,
        0..60 => 0.75,
        60..1200 => 0.95,
        _ => 0.0,
    }
}
