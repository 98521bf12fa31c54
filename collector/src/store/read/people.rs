//! Who was hit: the visits and users behind an error, and the visits of one user.
//!
//! No rollup holds a session or a user, so all of this comes from the stored calls, and goes with an erasure.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bounded::{Bounded, first_rows, rows};
use super::scope::Scope;
use crate::model::Device;
use crate::store::{Error, Store};

const MOST_USERS: usize = 100;

/// How many visits and users had an error.
#[derive(Deserialize)]
pub(super) struct Reach {
    pub(super) app: String,
    pub(super) id: u64,
    pub(super) visits: u64,
    pub(super) users: u64,
}

/// Someone who had an error.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct AffectedUser {
    /// The id that the app gave `setUser`.
    user: String,
    calls: u64,
    visits: u64,
    #[schemars(with = "String")]
    last_seen: Timestamp,
}

/// The part of a visit that bears one user's id. Its environment, release, device and client are those of its last span.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct UserVisit {
    session: String,
    app: String,
    #[schemars(with = "String")]
    first_seen: Timestamp,
    #[schemars(with = "String")]
    last_seen: Timestamp,
    #[serde(alias = "last_environment")]
    environment: String,
    #[serde(alias = "last_release")]
    release: String,
    #[serde(alias = "last_device")]
    device: Device,
    #[serde(alias = "last_client")]
    client: String,
    /// Stored calls, not weighted.
    calls: u64,
    /// Those that spent the error budget.
    failures: u64,
}

impl Store {
    pub(super) async fn error_reach(&self, scope: &Scope, groups: &[u64], tools: &[&str]) -> Result<Vec<Reach>, Error> {
        rows(self.scoped(include_str!("sql/error_reach.sql"), scope).param("groups", groups).param("tools", tools))
            .await
    }

    /// The users who had an error most often.
    pub async fn affected_users(&self, scope: &Scope, group: u64) -> Result<Bounded<AffectedUser>, Error> {
        let query = self.scoped(include_str!("sql/error_users.sql"), scope);
        first_rows(query.param("error_group", group), MOST_USERS).await
    }

    /// The visits of the user that `scope` names, newest first.
    pub async fn user_visits(&self, scope: &Scope, limit: usize) -> Result<Bounded<UserVisit>, Error> {
        first_rows(self.scoped(include_str!("sql/user_visits.sql"), scope), limit).await
    }
}
