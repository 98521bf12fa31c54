//! How long data is kept. The tables' TTLs are the one record of it, so every collector on a database
//! follows the same periods, and only an explicit setting changes them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use anyhow::ensure;
use clickhouse::Client;
use serde::{Deserialize, Serialize};

use super::schema::Migration;
use super::statement::Statement;
use super::{Error, Store};

/// The longest period. A table with no TTL, or with one written by hand, is taken to have this one.
const MAX_DAYS: u32 = 7300;

/// `[retention]`: the periods that were asked for. One that is left out stays as the database has it.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    /// Days to keep single calls and other spans.
    pub calls_days: Option<u32>,
    /// Days to keep rollups.
    pub rollups_days: Option<u32>,
}

/// The periods that a database has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Periods {
    /// See [`Retention::calls_days`].
    pub calls_days: u32,
    /// See [`Retention::rollups_days`].
    pub rollups_days: u32,
}

impl Periods {
    /// Those of a new database.
    pub const DEFAULT: Self = Self { calls_days: 30, rollups_days: 400 };
}

impl Retention {
    /// The periods of a database that has `current`, once these settings are applied to it.
    pub fn applied_to(self, current: Periods) -> anyhow::Result<Periods> {
        for (key, days) in [("calls_days", self.calls_days), ("rollups_days", self.rollups_days)] {
            let days = days.unwrap_or(1);
            ensure!((1..=MAX_DAYS).contains(&days), "retention.{key} is {days}; it must be from 1 to {MAX_DAYS}");
        }
        let calls_days = self.calls_days.unwrap_or(current.calls_days);
        let rollups_days = self.rollups_days.unwrap_or(current.rollups_days.max(self.calls_days.unwrap_or(0)));
        ensure!(
            self.rollups_days.is_none() || rollups_days >= calls_days,
            "retention.rollups_days is {rollups_days}, below the {calls_days} of retention.calls_days, so totals \
             would fall below the calls that are listed; raise the one or lower the other"
        );
        Ok(Periods { calls_days, rollups_days })
    }
}

/// For how many days the database keeps calls, as last read from it. Until then, nothing is too old.
#[derive(Clone)]
pub struct CallsKept(Arc<AtomicU32>);

impl Default for CallsKept {
    fn default() -> Self {
        Self(Arc::new(MAX_DAYS.into()))
    }
}

impl CallsKept {
    /// The number of days.
    pub fn days(&self) -> u32 {
        self.0.load(Relaxed)
    }

    /// Notes a number of days, and says whether it is another than before.
    pub fn set(&self, days: u32) -> bool {
        self.0.swap(days, Relaxed) != days
    }
}

/// One server's tables, each with the days of its TTL.
struct Ttls(BTreeMap<String, u32>);

impl Ttls {
    async fn of(node: &Client, database: &str) -> Result<Self, Error> {
        let query = node.clone().with_database("system").query_raw(include_str!("sql/ttls.sql"));
        let tables: Vec<(String, u32)> = query.param("database", database).fetch_all().await?;
        let entry = |(table, days): (String, u32)| (table, if days == 0 { MAX_DAYS } else { days });
        Ok(Self(tables.into_iter().map(entry).collect()))
    }

    fn periods(&self) -> Periods {
        let days = |table| self.0.get(table).copied().unwrap_or(MAX_DAYS);
        Periods { calls_days: days("calls"), rollups_days: days("calls_hourly") }
    }
}

impl Store {
    /// The periods that the database has now.
    pub async fn periods(&self) -> Result<Periods, Error> {
        self.periods_on(&self.client).await
    }

    pub(super) async fn periods_on(&self, node: &Client) -> Result<Periods, Error> {
        Ok(Ttls::of(node, &self.topology.database).await?.periods())
    }

    /// Reads those periods again for [`Self::calls_kept`], which also shows that ClickHouse answers.
    pub async fn follow_retention(&self) -> Result<(), Error> {
        let periods = self.periods().await?;
        if self.calls_kept.set(periods.calls_days) {
            tracing::info!(periods.calls_days, periods.rollups_days, "following the database's retention");
        }
        Ok(())
    }

    /// The statements that give the tables of a new migration their TTLs.
    pub(super) fn first_ttls(&self, migration: &Migration, periods: Periods) -> Vec<String> {
        migration.statements().filter_map(|statement| Some(self.ttl(&statement, periods)?.1)).collect()
    }

    /// The statements that apply explicit settings to the tables that exist. Changing a TTL
    /// starts a mutation, so there is one only where the TTL differs.
    pub(super) async fn changed_ttls(
        &self,
        migrations: &[Migration],
        asked: Retention,
        periods: Periods,
    ) -> Result<Vec<String>, Error> {
        let mut nodes = Vec::new();
        for node in self.nodes.iter() {
            nodes.push(Ttls::of(node, &self.topology.database).await?);
        }
        let changes = migrations.iter().flat_map(Migration::statements).filter_map(|statement| {
            let ((days, alter), table) = (self.ttl(&statement, periods)?, statement.table()?);
            let is_rollup = statement.retain?.0 == "rollups";
            let is_asked = if is_rollup { asked.rollups_days } else { asked.calls_days }.is_some();
            // Rollups that are not asked about are only ever lengthened, to keep up with the calls.
            let must_change = |has: u32| if is_asked { has != days } else { is_rollup && Some(has) < asked.calls_days };
            nodes.iter().filter_map(|ttls| ttls.0.get(table).copied()).any(must_change).then_some(alter)
        });
        Ok(changes.collect())
    }

    fn ttl(&self, statement: &Statement, periods: Periods) -> Option<(u32, String)> {
        let (table, (setting, column)) = (statement.table()?, statement.retain?);
        let days = if setting == "rollups" { periods.rollups_days } else { periods.calls_days };
        let sooner = statement.expire.map(|rule| format!(", {rule}")).unwrap_or_default();
        let alter = format!(
            "ALTER TABLE {table}{{local}} {{on_cluster}} MODIFY TTL toDateTime({column}) + toIntervalDay({days}){sooner}"
        );
        Some((days, self.topology.fill(&alter)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_asked_for_changes_and_rollups_never_end_before_calls() {
        let current = Periods { calls_days: 90, rollups_days: 400 };
        for (calls_days, rollups_days, expected) in [
            (None, None, Some((90, 400))),
            (Some(7), None, Some((7, 400))),
            (Some(500), None, Some((500, 500))),
            (None, Some(90), Some((90, 90))),
            (None, Some(60), None),
            (Some(30), Some(7), None),
            (Some(0), None, None),
        ] {
            let periods = Retention { calls_days, rollups_days }.applied_to(current).ok();
            assert_eq!(periods.map(|periods| (periods.calls_days, periods.rollups_days)), expected);
        }
    }
}
