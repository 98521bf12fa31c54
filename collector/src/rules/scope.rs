//! What an incident is about, and sets of such things as mutes, overrides and destinations name them.

use serde::{Deserialize, Serialize};

use super::catalogue::Level;

/// A tool in an environment, an app (no tool), or a collector (no names).
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Subject {
    /// Empty for a collector.
    pub app: String,
    /// Empty where the app sets none.
    pub environment: String,
    /// Empty for an app or a collector.
    pub tool: String,
}

impl Subject {
    /// Which kind of thing it is.
    pub fn level(&self) -> Level {
        match (self.app.is_empty(), self.tool.is_empty()) {
            (_, false) => Level::Tool,
            (false, true) => Level::App,
            (true, true) => Level::Collector,
        }
    }

    /// The app and environment that it belongs to.
    pub fn without_tool(&self) -> Self {
        Self { app: self.app.clone(), environment: self.environment.clone(), tool: String::new() }
    }
}

/// A set of subjects. A name that is left out matches any.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are those of a subject")]
pub struct Scope {
    pub app: Option<String>,
    pub environment: Option<String>,
    pub tool: Option<String>,
}

impl Scope {
    /// The app, the environment and the tool.
    pub fn names(&self) -> [Option<&str>; 3] {
        [self.app.as_deref(), self.environment.as_deref(), self.tool.as_deref()]
    }

    /// Whether all of `other` lies within it.
    pub fn contains(&self, other: &Self) -> bool {
        self.names().into_iter().zip(other.names()).all(|(ours, theirs)| ours.is_none() || ours == theirs)
    }

    /// Whether it can hold a subject of this kind.
    pub fn reaches(&self, level: Level) -> bool {
        match level {
            Level::Tool => true,
            Level::App => self.tool.is_none(),
            Level::Collector => false,
        }
    }
}

impl From<&Subject> for Scope {
    fn from(Subject { app, environment, tool }: &Subject) -> Self {
        let name = |name: &String| (!name.is_empty()).then(|| name.clone());
        Self { app: name(app), environment: (!app.is_empty()).then(|| environment.clone()), tool: name(tool) }
    }
}
