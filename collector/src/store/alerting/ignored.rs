//! Errors that someone has set to ignored. Their calls count as calls, and towards no rule.

use std::collections::BTreeMap;

use jiff::Timestamp;
use strum::IntoEnumIterator;

use super::queries::time;
use crate::rules::{Signal, Subject};
use crate::store::read::{ReleaseFigures, ReleaseId};
use crate::store::signals::with_signals;
use crate::store::{Error, Store};

impl Store {
    /// When an error of each tool was last set to ignored. The subjects name no environment.
    pub async fn ignored_tools(&self) -> Result<BTreeMap<Subject, Timestamp>, Error> {
        let sql = "SELECT app, its_tool, toUnixTimestamp64Milli(max(at)) FROM ($ignored) GROUP BY app, its_tool";
        let entry = |(app, tool, at)| (Subject { app, environment: String::new(), tool }, time(at));
        Ok(self.of_statuses(sql).fetch_all::<(String, String, i64)>().await?.into_iter().map(entry).collect())
    }

    /// Takes them out of the figures of some of `app`'s releases.
    pub async fn discount_ignored(
        &self,
        app: &str,
        figures: &mut BTreeMap<ReleaseId, ReleaseFigures>,
    ) -> Result<(), Error> {
        let sql =
            with_signals(include_str!("sql/ignored_amounts.sql"), Signal::iter().filter(|it| *it != Signal::Calls));
        let releases = Vec::from_iter(figures.keys().map(|id| &id.release));
        let query = self.of_statuses(&sql).param("app", app).param("releases", releases);
        for (environment, release, tool, signal, amount) in
            query.fetch_all::<(String, String, String, u8, f64)>().await?
        {
            let tools = figures.get_mut(&ReleaseId { app: app.to_owned(), environment, release });
            if let Some(count) =
                tools.and_then(|tools| tools.get_mut(&tool)?.counts.get_mut(&Signal::from_repr(signal)?))
            {
                for figure in [&mut count.amount, &mut count.squared, &mut count.timely] {
                    *figure = (*figure - amount).max(0.0);
                }
            }
        }
        Ok(())
    }
}
