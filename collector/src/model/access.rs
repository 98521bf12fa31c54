//! What a caller of the admin listener may do, and to which apps.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::Display;

/// One kind of thing that a token may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Right {
    /// Use the console, the API's answers and `/mcp`.
    Read,
    /// Make and end silences, and set an error's status.
    Respond,
    /// Upload source maps.
    Upload,
    /// Scrape `/metrics`.
    Metrics,
}

/// The apps that a caller may know of.
#[derive(Clone, Debug, Default)]
pub enum Apps {
    /// Every app, and what concerns the collector itself.
    #[default]
    All,
    /// These alone.
    Only(Arc<[String]>),
}

impl Apps {
    /// Whether `app` is among them.
    pub fn contains(&self, app: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(names) => names.iter().any(|name| name == app),
        }
    }
}

/// A caller. The default may do everything, as anyone does who reaches a collector that has no tokens.
#[derive(Clone, Debug, Default)]
pub struct Grant {
    /// The name of their token.
    pub token: Option<String>,
    /// `None` also allows what no right names.
    pub rights: Option<Vec<Right>>,
    /// Whose data they see and change.
    pub apps: Apps,
}

impl Grant {
    /// A caller who has shown no known token.
    pub fn stranger() -> Self {
        Self { token: None, rights: Some(Vec::new()), apps: Apps::Only([].into()) }
    }

    /// Whether they may do what needs `right`. With none named, only the admin may.
    pub fn allows(&self, right: Option<Right>) -> bool {
        self.rights.as_ref().is_none_or(|rights| right.is_some_and(|right| rights.contains(&right)))
    }
}
