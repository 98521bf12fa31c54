//! Which browser to start, and which host a page should take it for.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Which browser to start.
pub(crate) struct Launch {
    /// Found on `PATH` if unset.
    pub(crate) executable: Option<PathBuf>,
    /// A temporary one if unset.
    pub(crate) user_data_dir: Option<PathBuf>,
}

/// The host whose rules apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Profile {
    /// Meta Ray-Ban Display, emulated from Meta's documents
    Meta,
    /// Desktop Chrome: no deadline, and none of Meta's limits
    Chrome,
}

impl Profile {
    /// An input as this host hands it to a tool. Meta AI sends arrays and objects as JSON text.
    pub(crate) fn deliver(self, input: &serde_json::Map<String, Value>) -> serde_json::Map<String, Value> {
        let encode = |value: &Value| match value {
            Value::Array(_) | Value::Object(_) if self == Self::Meta => Value::String(value.to_string()),
            other => other.clone(),
        };
        input.iter().map(|(name, value)| (name.clone(), encode(value))).collect()
    }
}

/// How one page is set up.
#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) profile: Profile,
    /// A tag such as `de-DE`; the browser's own language if unset.
    pub(crate) language: Option<String>,
    /// Whether to throttle the CPU and the network to the glasses' budget.
    pub(crate) slow: bool,
    /// How long a page may take to load, and a call where the profile has no deadline.
    pub(crate) timeout: Duration,
    /// How long a tool may take to appear or to go.
    pub(crate) wait: Duration,
}

/// A language as browsers write it: `pt_br` gives `pt-BR`.
pub(crate) fn language_tag(text: &str) -> Result<String, String> {
    let mut parts = text.trim().split(['-', '_']);
    let language =
        parts.next().filter(|part| matches!(part.len(), 2 | 3) && part.chars().all(|c| c.is_ascii_alphabetic()));
    let subtag = |part: &str| match part.len() {
        _ if !part.chars().all(|c| c.is_ascii_alphanumeric()) => None,
        2 | 3 => Some(part.to_uppercase()),
        4 => Some(part[..1].to_uppercase() + &part[1..].to_lowercase()),
        5..=8 => Some(part.to_lowercase()),
        _ => None,
    };
    let parts: Option<Vec<_>> = [language.map(str::to_lowercase)].into_iter().chain(parts.map(subtag)).collect();
    parts.map(|parts| parts.join("-")).ok_or_else(|| format!("{text:?} is not a language tag, such as de or pt-BR"))
}
