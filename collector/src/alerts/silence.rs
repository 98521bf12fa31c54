//! A silence: for a time, nobody is told about some tools. They are still judged, so that what is broken when it ends
//! pages then.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::rules::Subject;

/// A silence, as it is stored and as the API gives it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Silence {
    /// Random.
    pub id: String,
    /// The app that it covers.
    pub app: String,
    /// Null for every environment.
    pub environment: Option<String>,
    /// Null for every tool, and the app itself.
    pub tool: Option<String>,
    /// When it was made.
    #[schemars(with = "String")]
    pub since: Timestamp,
    /// When it runs out, or was ended.
    #[schemars(with = "String")]
    pub until: Timestamp,
    /// Why it was made.
    pub comment: String,
    /// The name of the token that made it.
    pub created_by: Option<String>,
    /// The name of the token that ended it early.
    pub ended_by: Option<String>,
}

impl Silence {
    /// Whether it has not run out by `time`. Its start is not asked, as another collector's clock may have set it.
    pub fn lasts_until(&self, time: Timestamp) -> bool {
        time < self.until
    }

    /// Whether `subject` lies within it.
    pub fn covers(&self, subject: &Subject) -> bool {
        let fits = |ours: &Option<String>, theirs: &String| ours.as_ref().is_none_or(|name| name == theirs);
        self.app == subject.app && fits(&self.environment, &subject.environment) && fits(&self.tool, &subject.tool)
    }

    /// Its names, with an empty one where it covers any.
    pub fn subject(&self) -> Subject {
        let [environment, tool] = [&self.environment, &self.tool].map(|name| name.clone().unwrap_or_default());
        Subject { app: self.app.clone(), environment, tool }
    }
}
