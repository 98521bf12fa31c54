//! What the judge needs to know of the longer past: which errors are new, which tools a release has, and what
//! traffic is usual.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::queries::time;
use crate::rules::{Subject, Window};
use crate::store::{Error, Store};

/// An error group's calls since the start of yesterday.
#[derive(Debug, Clone)]
pub struct RecentError {
    /// Its tool.
    pub subject: Subject,
    /// Its id.
    pub error_group: u64,
    /// The sum of their weights.
    pub calls: f64,
    /// The visits that had it.
    pub visits: u64,
    /// When the latest began.
    pub last: Timestamp,
}

/// The start of an error group.
#[derive(Debug, Clone)]
pub struct ErrorHistory {
    /// Its tool.
    pub subject: Subject,
    /// Its id.
    pub error_group: u64,
    /// Its first call in this environment.
    pub first: Timestamp,
    /// The tool's first call within the last month.
    pub watched_since: Timestamp,
    /// Whether it began in a later release than the tool did.
    pub came_with_release: bool,
    /// The tool's calls that are known to have come before it.
    pub calls_before: f64,
    /// The tool's other calls.
    pub calls_since: f64,
}

/// A tool in a release since the day before yesterday, or with no tool, the whole release.
#[derive(Debug, Clone)]
pub struct Presence {
    /// The tool, or the app.
    pub subject: Subject,
    /// The release's name.
    pub release: String,
    /// The visits that registered or called it.
    pub visits: f64,
    /// Those whose spans were not late.
    pub timely_visits: f64,
    /// The first registration or call.
    pub first: Timestamp,
    /// The last one.
    pub last: Timestamp,
}

impl Store {
    /// The errors that spent the budget lately: for each tool, the twenty newest of those that reached most visits.
    pub async fn recent_errors(&self, now: Timestamp) -> Result<Vec<RecentError>, Error> {
        let query = self.of_subjects(include_str!("sql/recent_errors.sql"), Window::Day.starts(now.as_second()).start);
        let error = |(app, environment, tool, error_group, calls, visits, last)| RecentError {
            subject: Subject { app, environment, tool },
            error_group,
            calls,
            visits,
            last: time(last),
        };
        Ok(query.fetch_all::<(String, String, String, u64, f64, u64, i64)>().await?.into_iter().map(error).collect())
    }

    /// The starts of these errors of `app`, in each environment.
    pub async fn error_starts(
        &self,
        app: &str,
        errors: &[RecentError],
        now: Timestamp,
    ) -> Result<Vec<ErrorHistory>, Error> {
        let query = self
            .query(include_str!("sql/error_histories.sql"))
            .param("app", app)
            .param("groups", Vec::from_iter(errors.iter().map(|error| error.error_group)))
            .param("tools", Vec::from_iter(errors.iter().map(|error| &error.subject.tool)))
            .param("now", now.as_second());
        let history =
            |(environment, tool, error_group, first, watched, came_with_release, before, since)| ErrorHistory {
                subject: Subject { app: app.to_owned(), environment, tool },
                error_group,
                first: time(first),
                watched_since: time(watched),
                came_with_release,
                calls_before: before,
                calls_since: since,
            };
        Ok(query
            .fetch_all::<(String, String, u64, i64, i64, bool, f64, f64)>()
            .await?
            .into_iter()
            .map(history)
            .collect())
    }

    /// What each release has shown of itself lately.
    pub async fn presence(&self, now: Timestamp) -> Result<Vec<Presence>, Error> {
        type Row = (String, String, String, String, u64, u64, i64, i64);
        let query = self.of_subjects(include_str!("sql/presence.sql"), Window::Day.starts(now.as_second()).start);
        let presence = |(app, environment, release, tool, visits, timely, first, last): Row| Presence {
            subject: Subject { app, environment, tool },
            release,
            visits: visits as f64,
            timely_visits: timely as f64,
            first: time(first),
            last: time(last),
        };
        Ok(query.fetch_all().await?.into_iter().map(presence).collect())
    }

    /// The calls an hour that are usual at this time, for each app and environment that is over a day old.
    pub async fn usual_calls(&self, now: Timestamp) -> Result<BTreeMap<Subject, f64>, Error> {
        let query = self.query(include_str!("sql/usual_calls.sql")).param("now", now.as_second());
        let entry = |(app, environment, usual)| (Subject { app, environment, tool: String::new() }, usual);
        Ok(query.fetch_all::<(String, String, f64)>().await?.into_iter().map(entry).collect())
    }
}
