//! One tool's calls by what was wrong with their input, by duration and by user.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bounded::{Bounded, first_rows, rows};
use super::scope::Scope;
use crate::store::{Error, Store};

const MOST_BAD_FIELDS: usize = 100;
const MOST_USERS: usize = 20;
/// Round numbers that divide a power of ten into nearly equal ratios, in hundredths.
const DECADE: [u32; 10] = [100, 125, 160, 200, 250, 320, 400, 500, 630, 800];

/// Calls whose input broke one keyword of the schema at one field. Both are empty where only the app called it invalid.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct BadField {
    field: String,
    keyword: String,
    /// The tool ran on it and reported success.
    accepted: u64,
    /// The tool turned it down. A crash counts here too once its call is no longer stored.
    refused: u64,
    /// The tool failed on it by accident.
    crashed: u64,
    /// What those calls threw.
    crash_types: Vec<String>,
    /// The call ended in any other way.
    other: u64,
}

/// The calls that took from one duration up to another.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Bucket {
    from_ms: f64,
    to_ms: Option<f64>,
    calls: u64,
    /// Those among them that missed their deadline.
    missed: u64,
}

/// One user's calls.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct UserCalls {
    user: String,
    calls: u64,
    failures: u64,
}

/// Where buckets begin. From half the deadline up to it, each is a twentieth of it.
fn edges(deadline_ms: u32) -> Vec<f64> {
    let deadline = f64::from(deadline_ms);
    let round = (0..6).flat_map(|power| DECADE.map(|step| f64::from(step * 10u32.pow(power)) / 100.0));
    let near = (10..=20).map(|twentieths| deadline * f64::from(twentieths) / 20.0);
    let mut edges = Vec::from_iter(round.filter(|ms| !(0.45 * deadline..1.05 * deadline).contains(ms)).chain(near));
    edges.push(0.0);
    edges.sort_by(f64::total_cmp);
    edges.dedup();
    edges
}

impl Store {
    /// Calls with bad input by field and keyword, commonest first.
    pub async fn bad_fields(&self, scope: &Scope) -> Result<Bounded<BadField>, Error> {
        first_rows(self.scoped(include_str!("sql/validation.sql"), scope), MOST_BAD_FIELDS).await
    }

    /// The stored calls that spanned no page freeze, by duration.
    pub async fn durations(&self, scope: &Scope, deadline_ms: u32) -> Result<Vec<Bucket>, Error> {
        #[derive(Deserialize)]
        struct Row {
            edge: f64,
            calls: u64,
            missed: u64,
        }
        let edges = edges(deadline_ms);
        let found: Vec<Row> =
            rows(self.scoped(include_str!("sql/durations.sql"), scope).param("edges", &edges)).await?;
        let place = |edge: f64| edges.partition_point(|other| *other < edge);
        let counts = BTreeMap::from_iter(found.iter().map(|row| (place(row.edge), (row.calls, row.missed))));
        let bucket = |(index, from_ms): (usize, &f64)| {
            let (calls, missed) = counts.get(&index).copied().unwrap_or_default();
            Bucket { from_ms: *from_ms, to_ms: edges.get(index + 1).copied(), calls, missed }
        };
        Ok(edges.iter().enumerate().map(bucket).collect())
    }

    /// The users with the most failures among the stored calls.
    pub async fn users(&self, scope: &Scope) -> Result<Bounded<UserCalls>, Error> {
        first_rows(self.scoped(include_str!("sql/users.sql"), scope), MOST_USERS).await
    }
}
