//! Each tool's signals in the recent past. A call counts from when it arrived, and a late one never.

use std::collections::BTreeMap;

use clickhouse::Row;
use jiff::Timestamp;
use serde::Deserialize;
use strum::IntoEnumIterator;

use super::queries::time;
use crate::rules::{Signal, Spread, Subject, Tally, Window};
use crate::store::signals::with_signals;
use crate::store::{Error, Store};

/// What each tool had. A signal that did not occur in a window has no entry.
pub type Tallies = BTreeMap<Subject, BTreeMap<(Signal, Window), Tally>>;

/// The latest failures of a tool that has had no success since.
#[derive(Debug, Clone, PartialEq)]
pub struct Streak {
    /// When the earliest of them arrived.
    pub first: Timestamp,
    /// How many there are, and from which visits.
    pub spread: Spread,
}

impl Streak {
    /// From the time of the earliest failure, and a number for the visit of each.
    pub fn new(first: Timestamp, visits: impl IntoIterator<Item = u32>) -> Self {
        let mut by_visit = BTreeMap::<u32, f64>::new();
        visits.into_iter().for_each(|visit| *by_visit.entry(visit).or_default() += 1.0);
        let mut busiest = Vec::from_iter(by_visit.into_values());
        busiest.sort_by(|a, b| b.total_cmp(a));
        Self { first, spread: Spread { visits: busiest.len() as u64, busiest } }
    }
}

impl Store {
    /// The tallies of the short windows, or else of the long ones, as of `now`.
    pub async fn tallies(&self, short: bool, now: Timestamp) -> Result<Tallies, Error> {
        #[derive(Row, Deserialize)]
        struct Counted {
            app: String,
            environment: String,
            tool: String,
            window: u8,
            signal: u8,
            total: f64,
            total_sent: f64,
            total_rates: f64,
            visit_count: u64,
            busiest: Vec<f64>,
            first: i64,
            last: i64,
        }
        let windows = Vec::from_iter(Window::iter().filter(|window| window.is_short() == short));
        let (from, to): (Vec<_>, Vec<_>) =
            windows.iter().map(|window| window.starts(now.as_second())).map(|range| (range.start, range.end)).unzip();
        let oldest = from.iter().copied().min().unwrap_or_default();
        let rows: Vec<Counted> = self
            .of_subjects(&with_signals(include_str!("sql/tallies.sql"), Signal::iter()), oldest)
            .param("step", Window::STEPS[usize::from(!short)])
            .param("windows", Vec::from_iter(windows.iter().map(|window| *window as u8)))
            .param("always", vec![Signal::Calls as u8, Signal::Successes as u8])
            .param("from", from)
            .param("to", to)
            .fetch_all()
            .await?;
        let mut tallies = Tallies::new();
        for row in rows {
            let Some(key) = Signal::from_repr(row.signal).zip(Window::from_repr(row.window)) else { continue };
            let tally = Tally {
                amount: row.total,
                sent: row.total_sent,
                sample_rates: row.total_rates,
                spread: Spread { visits: row.visit_count, busiest: row.busiest },
                first: time(row.first),
                last: time(row.last),
            };
            let subject = Subject { app: row.app, environment: row.environment, tool: row.tool };
            tallies.entry(subject).or_default().insert(key, tally);
        }
        Ok(tallies)
    }

    /// The streak of each tool that has failed since its last success, within a day of `now`.
    pub async fn streaks(&self, now: Timestamp) -> Result<BTreeMap<Subject, Streak>, Error> {
        #[derive(Row, Deserialize)]
        struct Failures {
            app: String,
            environment: String,
            tool: String,
            arrivals: Vec<i64>,
            visit_hashes: Vec<u32>,
        }
        let query = self.of_subjects(include_str!("sql/streaks.sql"), Window::Day.starts(now.as_second()).start);
        let streak = |Failures { app, environment, tool, arrivals, visit_hashes: visits }| {
            (Subject { app, environment, tool }, Streak::new(time(arrivals.into_iter().min().unwrap_or(0)), visits))
        };
        Ok(query.fetch_all().await?.into_iter().map(streak).collect())
    }
}
