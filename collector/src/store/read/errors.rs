//! Failed calls, grouped by the fingerprint that was given to them on arrival.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bounded::{Bounded, first_rows, rows};
use super::people::Reach;
use super::scope::{Scope, nanos};
use super::selection::names;
use super::statuses::{Standing, Standings};
use crate::grouping;
use crate::model::{ErrorStatus, Outcome};
use crate::store::{Error, Store};

const MOST_RELEASES: usize = 50;
/// Their keys travel in a query's URL.
const MESSAGES_AT_ONCE: usize = 50;

/// Which error groups to list.
#[derive(Debug, Default)]
pub struct ErrorFilter {
    /// Those with one of these outcomes.
    pub outcomes: Vec<Outcome>,
    /// Those with one of these statuses; all when empty.
    pub statuses: Vec<ErrorStatus>,
    /// Unless 0, this group whatever its outcome.
    pub group: u64,
    /// Text that a stored call of the group has in its tool's name or its error, in any case.
    pub text: String,
    /// To rank by: each app and group that ended visits, with their number, most first.
    pub ended: Option<Vec<(String, u64, u64)>>,
    /// How many of the first groups to leave out.
    pub skip: u32,
}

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
    /// The message as one readable line.
    pub title: Option<String>,
    /// The last in that call's chain of causes, as one line.
    pub cause: Option<String>,
    /// Within the range.
    pub calls: u64,
    /// The sessions among those of them that are still stored.
    pub visits: u64,
    /// Likewise, the ids that the app gave `setUser`.
    pub users: u64,
    #[serde(flatten)]
    pub standing: Standing,
    /// The visits whose last call it was. Null unless the list is sorted by this.
    pub visits_ended: Option<u64>,
    /// Calls in each step of the range.
    pub trend: Vec<u64>,
    #[schemars(with = "String")]
    pub first_seen: Timestamp,
    #[schemars(with = "String")]
    pub last_seen: Timestamp,
    pub first_release: Option<String>,
    pub last_release: Option<String>,
    /// Newest first, over all stored history.
    pub releases: Vec<ErrorRelease>,
    /// Whether older releases were left out.
    pub releases_truncated: bool,
}

/// A group's calls in one release, over all stored history.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[expect(missing_docs)]
pub struct ErrorRelease {
    pub release: String,
    pub calls: u64,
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
    rank: u64,
    ended: u64,
}

#[derive(Deserialize)]
struct History {
    app: String,
    id: String,
    since: Timestamp,
    release_count: usize,
    oldest: String,
    newest: Vec<ErrorRelease>,
}

#[derive(Deserialize)]
struct Message {
    app: String,
    id: String,
    message: String,
    causes: String,
}

impl Store {
    /// The worst groups that match.
    pub async fn error_groups(
        &self,
        scope: &Scope,
        filter: &ErrorFilter,
        limit: usize,
    ) -> Result<Bounded<ErrorGroup>, Error> {
        let searched = if filter.text.is_empty() { "true" } else { include_str!("sql/error_search.sql") };
        let has_status = if filter.statuses.is_empty() { "true" } else { include_str!("sql/has_status.sql") };
        let sql = include_str!("sql/errors.sql").replace("$searched", searched).replace("$has_status", has_status);
        let query = scope
            .bind_steps(self.scoped(&sql, scope))
            .param("statuses", Vec::from_iter(filter.statuses.iter().map(|status| status.as_str())))
            .param("groups", Vec::<u64>::new())
            .param("outcomes", names(&filter.outcomes))
            .param("error_group", filter.group)
            .param("text", &filter.text)
            .param("ended", filter.ended.as_deref().unwrap_or_default())
            .param("skip", filter.skip);
        let Bounded { items: mut found, truncated } = first_rows::<Found>(query, limit).await?;
        if found.is_empty() {
            return Ok(Bounded { items: Vec::new(), truncated });
        }
        found.sort_by_key(|row| row.rank);

        let every_release = Scope { release: String::new(), ..scope.clone() };
        let history = self.scoped(include_str!("sql/error_history.sql"), &every_release);
        let groups = ids(&found);
        let tools = Vec::from_iter(BTreeSet::from_iter(found.iter().map(|row| row.tool.as_str())));
        let (history, messages, reach, standings) = tokio::try_join!(
            rows(history.param("groups", &groups).param("most", MOST_RELEASES)),
            self.messages(&found),
            self.error_reach(scope, &groups, &tools),
            self.standings(&scope.app, &groups),
        )?;
        let mut items: Vec<ErrorGroup> =
            found.into_iter().map(|row| assemble(row, scope, &history, &messages, &reach, &standings)).collect();
        if filter.ended.is_none() {
            items.iter_mut().for_each(|group| group.visits_ended = None);
        }
        Ok(Bounded { items, truncated })
    }

    async fn messages(&self, groups: &[Found]) -> Result<Vec<Message>, Error> {
        let mut messages = Vec::new();
        for some in groups.chunks(MESSAGES_AT_ONCE) {
            let keys: Vec<_> = some.iter().map(|row| (&row.app, &row.tool, nanos(row.until))).collect();
            let query = self.query(include_str!("sql/error_messages.sql"));
            messages.append(&mut rows(query.param("groups", ids(some)).param("keys", keys)).await?);
        }
        Ok(messages)
    }
}

fn ids(groups: &[Found]) -> Vec<u64> {
    groups.iter().filter_map(|row| u64::from_str_radix(&row.id, 16).ok()).collect()
}

fn assemble(
    row: Found,
    scope: &Scope,
    history: &[History],
    messages: &[Message],
    reach: &[Reach],
    standings: &Standings,
) -> ErrorGroup {
    let id = u64::from_str_radix(&row.id, 16).unwrap_or_default();
    let reach = reach.iter().find(|it| it.id == id && it.app == row.app);
    let history = history.iter().find(|past| past.id == row.id && past.app == row.app);
    let releases = history.map(|past| past.newest.clone()).unwrap_or_default();
    let latest = messages.iter().find(|found| found.id == row.id && found.app == row.app);
    ErrorGroup {
        message: latest.map(|call| call.message.clone()),
        title: latest.map(|call| grouping::title(&call.message)),
        cause: latest.and_then(|call| call.causes.lines().last()).map(grouping::title),
        trend: scope.steps().map(|second| row.by_second.get(&second).map_or(0, |calls| calls.round() as u64)).collect(),
        first_seen: history.map_or(row.until, |past| past.since),
        last_seen: row.until,
        first_release: history.map(|past| past.oldest.clone()).filter(|oldest| !oldest.is_empty()),
        last_release: releases.first().map(|newest| newest.release.clone()),
        releases_truncated: history.is_some_and(|past| past.release_count > releases.len()),
        releases,
        visits: reach.map_or(0, |reach| reach.visits),
        users: reach.map_or(0, |reach| reach.users),
        standing: standings.of(&row.app, id),
        group: row.id,
        app: row.app,
        tool: row.tool,
        outcome: row.last_outcome,
        error_type: row.last_type,
        calls: row.total,
        visits_ended: Some(row.ended),
    }
}
