//! Failed calls, grouped by the fingerprint that was given to them on arrival.

use std::collections::HashMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::calls::names;
use super::scope::nanos;
use super::{Release, Scope, rows};
use crate::model::Outcome;
use crate::store::{Error, Store};

/// Calls that failed in the same way.
#[derive(Debug, Serialize, JsonSchema)]
#[expect(missing_docs)]
pub struct ErrorGroup {
    pub group: String,
    pub app: String,
    pub tool: String,
    pub outcome: Outcome,
    pub error_type: String,
    /// That of its latest call; null once that call is no longer stored.
    pub message: Option<String>,
    /// Within the range.
    pub calls: u64,
    /// Calls in each step of the range.
    pub trend: Vec<u64>,
    #[schemars(with = "String")]
    pub first_seen: Timestamp,
    #[schemars(with = "String")]
    pub last_seen: Timestamp,
    pub first_release: Option<String>,
    pub last_release: Option<String>,
    pub releases: Vec<ErrorRelease>,
}

/// A group's calls in one release, over all stored history.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ErrorRelease {
    release: String,
    calls: u64,
}

#[derive(Deserialize)]
struct Found {
    app: String,
    tool: String,
    id: String,
    last_outcome: Outcome,
    last_type: String,
    total: u64,
    until: Timestamp,
    by_second: HashMap<i64, f64>,
}

#[derive(Deserialize)]
struct History {
    app: String,
    id: String,
    release: String,
    total: u64,
    since: Timestamp,
}

#[derive(Deserialize)]
struct Message {
    app: String,
    id: String,
    message: String,
}

impl Store {
    /// The worst groups with one of `outcomes`, or the one `group` unless that is 0.
    pub async fn error_groups(
        &self,
        scope: &Scope,
        outcomes: &[Outcome],
        group: u64,
        limit: usize,
    ) -> Result<Vec<ErrorGroup>, Error> {
        let query = scope
            .bind_steps(self.scoped(include_str!("sql/errors.sql"), scope))
            .param("outcomes", names(outcomes))
            .param("error_group", group)
            .param("limit", limit);
        let (found, releases) = tokio::try_join!(rows::<Found>(query), self.releases(scope))?;
        if found.is_empty() {
            return Ok(Vec::new());
        }

        let groups: Vec<u64> = found.iter().filter_map(|row| u64::from_str_radix(&row.id, 16).ok()).collect();
        let keys: Vec<_> = found.iter().map(|row| (&row.app, &row.tool, nanos(row.until))).collect();
        let every_release = Scope { release: String::new(), ..scope.clone() };
        let history = self.scoped(include_str!("sql/error_history.sql"), &every_release).param("groups", &groups);
        let messages = self.query(include_str!("sql/error_messages.sql")).param("groups", &groups).param("keys", keys);
        let (history, messages) = tokio::try_join!(rows(history), rows(messages))?;
        Ok(found.into_iter().map(|row| assemble(row, scope, &history, &messages, &releases)).collect())
    }
}

fn assemble(row: Found, scope: &Scope, history: &[History], messages: &[Message], order: &[Release]) -> ErrorGroup {
    let history: Vec<_> = history.iter().filter(|past| past.id == row.id && past.app == row.app).collect();
    // In the order of release, since an old release may well be the last to fail.
    let releases: Vec<_> = order
        .iter()
        .filter(|release| release.app == row.app)
        .filter_map(|release| history.iter().find(|past| past.release == release.release))
        .map(|past| ErrorRelease { release: past.release.clone(), calls: past.total })
        .collect();
    ErrorGroup {
        message: messages
            .iter()
            .find(|found| found.id == row.id && found.app == row.app)
            .map(|found| found.message.clone()),
        trend: scope.steps().map(|second| row.by_second.get(&second).map_or(0, |calls| calls.round() as u64)).collect(),
        first_seen: history.first().map_or(row.until, |past| past.since),
        last_seen: row.until,
        first_release: releases.last().map(|oldest| oldest.release.clone()),
        last_release: releases.first().map(|newest| newest.release.clone()),
        releases,
        group: row.id,
        app: row.app,
        tool: row.tool,
        outcome: row.last_outcome,
        error_type: row.last_type,
        calls: row.total,
    }
}
