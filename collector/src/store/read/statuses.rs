//! What people have decided about error groups, and which resolved ones have come back.
//!
//! A change is a new row. `regressed` is never stored: it follows from the latest change and the calls since.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bounded::{Bounded, first_rows, rows};
use super::scope::Scope;
use crate::model::ErrorStatus;
use crate::store::{Error, Store};

const MOST_CHANGES: usize = 50;
const MOST_RELAPSES: usize = 10_000;

/// An error group's status, and how it came by it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Standing {
    /// `open` until someone changes it.
    pub status: ErrorStatus,
    /// When it was last set; null if it never was.
    #[schemars(with = "Option<String>")]
    pub status_at: Option<Timestamp>,
    /// The name of the token that set it; null on a collector with no tokens.
    pub status_by: Option<String>,
    /// The first release that brought a `regressed` error back, if its app has releases.
    pub regressed_in: Option<String>,
}

/// One time that a status was set.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct StatusChange {
    status: ErrorStatus,
    #[schemars(with = "String")]
    time: Timestamp,
    /// The name of the token that set it; null on a collector with no tokens.
    #[serde(alias = "made_by")]
    token: Option<String>,
}

/// A resolved error's return in one environment and release.
#[derive(Clone, Debug, Deserialize)]
pub struct Relapse {
    /// The error's app.
    pub app: String,
    /// Where it came back.
    pub environment: String,
    /// Its tool.
    pub tool: String,
    /// Its id.
    pub error_group: u64,
    /// Empty for an app with no releases.
    pub release: String,
    /// Its calls in that release or, with no release, in the hours since the resolve.
    #[serde(rename = "amount")]
    pub calls: f64,
    /// The first of them.
    pub first: Timestamp,
    /// The last of them.
    pub last: Timestamp,
    /// When it was resolved.
    pub resolved: Timestamp,
}

/// An app that has had an error. Two apps with the same fault in a tool of the same name share its id.
#[derive(Debug, Deserialize)]
pub struct ErrorOwner {
    /// Its name.
    pub app: String,
    #[serde(rename = "its_tool")]
    tool: String,
    groups: Vec<u64>,
}

#[derive(Deserialize)]
struct Choice {
    app: String,
    error_group: u64,
    chosen: ErrorStatus,
    chosen_by: String,
    chosen_at: Timestamp,
}

/// The statuses of some groups.
pub struct Standings {
    choices: Vec<Choice>,
    /// Oldest first.
    relapses: Vec<Relapse>,
}

impl Standings {
    /// That of one of them.
    pub fn of(&self, app: &str, group: u64) -> Standing {
        let choice = self.choices.iter().find(|it| it.error_group == group && it.app == app);
        let relapse = self.relapses.iter().find(|it| it.error_group == group && it.app == app);
        let chosen = choice.map_or(ErrorStatus::Open, |choice| choice.chosen);
        Standing {
            status: if relapse.is_some() { ErrorStatus::Regressed } else { chosen },
            status_at: choice.map(|choice| choice.chosen_at),
            status_by: choice.map(|choice| choice.chosen_by.clone()).filter(|token| !token.is_empty()),
            regressed_in: relapse.map(|relapse| relapse.release.clone()).filter(|release| !release.is_empty()),
        }
    }
}

#[derive(Deserialize)]
struct Past {
    error_group: u64,
    seen_in: Vec<String>,
    newest_shipped: i64,
    seen_until: i64,
}

#[derive(clickhouse::Row, Serialize)]
struct Change<'a> {
    app: &'a str,
    tool: &'a str,
    error_group: u64,
    status: &'a str,
    token: &'a str,
    seen_in: Vec<String>,
    newest_shipped: i64,
    seen_until: i64,
}

fn within(app: &str) -> Scope {
    Scope { app: app.to_owned(), ..Scope::default() }
}

impl Store {
    /// The apps that have had this error: `app` alone, unless that is empty.
    pub async fn error_owners(&self, app: &str, group: u64) -> Result<Vec<ErrorOwner>, Error> {
        rows(self.scoped(include_str!("sql/error_owners.sql"), &within(app)).param("error_group", group)).await
    }

    /// Records a new status, with what is known of the error now.
    pub async fn set_status(&self, owner: &ErrorOwner, status: ErrorStatus, token: Option<&str>) -> Result<(), Error> {
        let ErrorOwner { app, tool, groups } = owner;
        let query = self.scoped(include_str!("sql/error_past.sql"), &Scope { tool: tool.clone(), ..within(app) });
        let known: Vec<Past> = rows(query.param("groups", groups)).await?;
        let (status, token) = (status.as_str(), token.unwrap_or_default());
        let mut insert = self.writer().insert::<Change<'_>>("error_statuses").await?;
        for Past { error_group, seen_in, newest_shipped, seen_until } in known {
            insert
                .write(&Change { app, tool, error_group, status, token, seen_in, newest_shipped, seen_until })
                .await?;
        }
        insert.end().await
    }

    /// The statuses of `groups`, in `app` unless that is empty.
    pub async fn standings(&self, app: &str, groups: &[u64]) -> Result<Standings, Error> {
        let sql = "SELECT app, error_group, chosen, chosen_by, chosen_at FROM ($statuses)";
        let choices: Vec<Choice> = rows(self.scoped(sql, &within(app)).param("groups", groups)).await?;
        let has_resolved = choices.iter().any(|choice| choice.chosen == ErrorStatus::Resolved);
        let relapses = if has_resolved { self.relapses(app, groups).await? } else { Vec::new() };
        Ok(Standings { choices, relapses })
    }

    /// The latest changes of a group's status, newest first.
    pub async fn status_changes(&self, app: &str, group: u64) -> Result<Bounded<StatusChange>, Error> {
        let query = self.query(include_str!("sql/status_changes.sql"));
        first_rows(query.param("app", app).param("error_group", group), MOST_CHANGES).await
    }

    /// The app and the id of each error that is ignored.
    pub async fn ignored_errors(&self) -> Result<Vec<(String, u64)>, Error> {
        let sql = "SELECT toString(app), error_group FROM ($statuses) WHERE chosen = 'ignored'";
        self.scoped(sql, &Scope::default()).param("groups", Vec::<u64>::new()).fetch_all().await
    }

    /// Where each `regressed` error has come back, oldest first.
    pub async fn regressed_errors(&self) -> Result<Vec<Relapse>, Error> {
        let resolves: u64 =
            self.query("SELECT count() FROM error_statuses WHERE status = 'resolved'").fetch_one().await?;
        if resolves == 0 { Ok(Vec::new()) } else { self.relapses("", &[]).await }
    }

    /// A flood of release names cannot crowd out another error: each takes places in turn.
    async fn relapses(&self, app: &str, groups: &[u64]) -> Result<Vec<Relapse>, Error> {
        let sql = "SELECT * FROM ($relapses) \
                   ORDER BY row_number() OVER (PARTITION BY app, error_group ORDER BY first) LIMIT {limit:UInt32}";
        let query = self.scoped(sql, &within(app)).param("groups", groups);
        let mut relapses = first_rows::<Relapse>(query, MOST_RELAPSES).await?.items;
        relapses.sort_by_key(|relapse| relapse.first);
        Ok(relapses)
    }
}
