//! In which release and environment each thing that findings rest on was seen, and what the latest visits did.

use jiff::Timestamp;
use serde::Deserialize;

use super::bounded::{Bounded, first_rows, rows};
use super::scope::Scope;
use crate::model::Device;
use crate::store::{Error, Store};

const MOST_SIGHTINGS: usize = 30_000;

/// Something about a tool that a rule looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    /// A version of its descriptor, from up to a day before the range.
    Descriptor,
    /// A registration that the host took.
    Registered,
    /// One that the SDK could not wrap.
    Unmonitored,
    /// One that the browser does not list.
    Unlisted,
    /// A change of state after the deadline.
    LateSuccess,
    /// Any call.
    Called,
    /// A result with `isError`, on glasses.
    IsError,
    /// A result with more than text, on glasses.
    NonText,
    /// A success on input that broke the schema.
    AcceptedInvalid,
    /// A failure away from the path that registered it.
    FailedAway,
}

/// One sign of one tool in one release and environment.
#[derive(Debug, Deserialize)]
#[expect(missing_docs)]
pub struct Sighting {
    pub app: String,
    pub environment: String,
    pub release: String,
    pub tool: String,
    pub sign: Sign,
    /// Of a descriptor.
    #[serde(rename = "version")]
    pub fingerprint: String,
    /// Of a late success.
    #[serde(rename = "late_on")]
    pub device: Option<Device>,
    pub until: Timestamp,
    /// About how many spans had it.
    pub spans: f64,
}

/// What a visit did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs)]
pub enum StepKind {
    Page,
    Unregister,
    Register,
    Call,
}

/// One record of a visit. What does not apply to its kind is empty.
#[derive(Debug, Deserialize)]
#[expect(missing_docs)]
pub struct Step {
    pub time: Timestamp,
    #[serde(rename = "step")]
    pub kind: StepKind,
    pub release: String,
    /// Its session. A call with none is a visit of its own.
    pub visit: String,
    pub path: String,
    pub tool: String,
    pub fingerprint: String,
}

impl Store {
    /// The signs in the range. Of too many, each app keeps its latest.
    pub async fn sightings(&self, scope: &Scope) -> Result<Bounded<Sighting>, Error> {
        first_rows(self.scoped(include_str!("sql/sightings.sql"), scope), MOST_SIGHTINGS).await
    }

    /// The last few thousand steps of the range in exactly the scope's app and environment, in no order.
    pub async fn latest_steps(&self, scope: &Scope) -> Result<Vec<Step>, Error> {
        rows(self.scoped(include_str!("sql/latest_steps.sql"), scope)).await
    }
}
