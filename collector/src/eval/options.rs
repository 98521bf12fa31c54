//! What to evaluate, and how.

use url::Url;

use super::provider::Model;
use super::report::Baseline;
use super::suite::Suite;
use crate::browser::{Launch, Profile, Settings};
use crate::lint::Descriptor;

/// Where the tools are.
pub(crate) enum Target {
    Page(Url, Launch),
    List(Vec<Descriptor>),
}

pub(crate) struct Options {
    pub(crate) suite: Suite,
    pub(crate) target: Target,
    /// For each page, but for its profile and language.
    pub(crate) settings: Settings,
    pub(crate) models: Vec<Model>,
    pub(crate) profiles: Vec<Profile>,
    /// Empty for each case's own.
    pub(crate) languages: Vec<String>,
    pub(crate) trials: usize,
    /// The share of trials that must pass, for each model, profile and language.
    pub(crate) min_pass: f64,
    pub(crate) baseline: Option<Baseline>,
    /// Tools that may run although no case expects them.
    pub(crate) allowed: Vec<String>,
    /// How many trials run side by side.
    pub(crate) jobs: usize,
    /// How many answers a model gets in one turn.
    pub(crate) max_steps: Option<usize>,
}
