//! What to check, and how.

use url::Url;

use crate::browser::{Launch, Settings};
use crate::lint::Ignored;
use crate::scenario::Scenario;

pub(crate) struct Options {
    /// The page to open.
    pub(crate) url: Url,
    pub(crate) launch: Launch,
    pub(crate) settings: Settings,
    /// Tools that may get derived inputs although they are not marked read-only.
    pub(crate) named_tools: Vec<String>,
    pub(crate) ignored: Vec<Ignored>,
    /// Steps to run before the derived inputs.
    pub(crate) scenario: Scenario,
    /// The collector that gets the scenario's calls.
    pub(crate) destination: Option<Destination>,
}

/// A collector, and the app that the calls belong to.
pub(crate) struct Destination {
    /// The address of the ingest listener.
    pub(crate) endpoint: Url,
    /// Overrides the app that the page names.
    pub(crate) app: Option<String>,
    /// The app's ingest key.
    pub(crate) key: Option<String>,
}
