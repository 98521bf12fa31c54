//! How many of a release's visits called each tool.

use std::collections::BTreeMap;

use clickhouse::query::Query;
use jiff::Timestamp;
use serde::Deserialize;

use super::bounded::rows;
use super::release_id::ReleaseId;
use crate::store::{Error, Store};

/// A younger visit may still be on its way to a tool.
const SETTLING_SECONDS: i64 = 1800;
/// A release is judged by its latest hours that hold this many calls, so that a long life costs no more.
const ENOUGH_CALLS: u32 = 50_000;

/// Weighted visits.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct VisitCount {
    /// The sum of their weights.
    pub visits: f64,
    /// The sum of the squares.
    pub squared: f64,
}

#[derive(Deserialize)]
struct Window {
    #[serde(flatten)]
    id: ReleaseId,
    first: i64,
    last: i64,
}

#[derive(Deserialize)]
struct Row {
    #[serde(flatten)]
    id: ReleaseId,
    tool: String,
    #[serde(flatten)]
    count: VisitCount,
    sampled_by_call: bool,
}

impl Store {
    /// The settled visits of each release that called each tool, and under the empty name those that called any.
    /// `choose` makes a query about some releases.
    pub(super) async fn reach(
        &self,
        releases: &[&ReleaseId],
        choose: impl Fn(&str, &[&ReleaseId]) -> Query,
    ) -> Result<BTreeMap<ReleaseId, BTreeMap<String, VisitCount>>, Error> {
        let settled = Timestamp::now().as_second() - SETTLING_SECONDS;
        let query = choose(include_str!("sql/reach_windows.sql"), releases);
        let windows: Vec<Window> = rows(query.param("settled", settled).param("enough", ENOUGH_CALLS)).await?;
        let mut found = BTreeMap::<_, BTreeMap<_, _>>::new();
        if windows.is_empty() {
            return Ok(found);
        }
        // Only numbers go into the text. Spelt out, they let ClickHouse pass over all other hours.
        let condition = |(index, Window { first, last, .. }): (usize, &Window)| {
            let (first, last) = (first - SETTLING_SECONDS, last + SETTLING_SECONDS);
            let is = |column, list| format!("{column} = {{{list}:Array(String)}}[{}]", index + 1);
            let release = [is("app", "apps"), is("environment", "environments"), is("release", "names")].join(" AND ");
            format!("({release} AND time >= {first} AND time < {last})")
        };
        let conditions = Vec::from_iter(windows.iter().enumerate().map(condition)).join(" OR ");
        let ids = Vec::from_iter(windows.iter().map(|window| &window.id));
        let query = choose(&include_str!("sql/reach.sql").replace("$windows", &conditions), &ids);
        let starts = Vec::from_iter(windows.iter().map(|window| window.first));
        let rows: Vec<Row> = rows(query.param("settled", settled).param("starts", starts)).await?;
        for row in rows.into_iter().filter(|row| !row.sampled_by_call) {
            found.entry(row.id).or_default().insert(row.tool, row.count);
        }
        Ok(found)
    }
}
