//! Visits as sequences of calls, for what only their order can tell.
//!
//! No rollup holds an order, so these come from the raw rows. To bound the work, a range with very many
//! calls is read for a fixed share of its sessions, which then stand for the rest.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bounded::rows;
use super::scope::{Scope, nanos};
use crate::model::{Device, Outcome};
use crate::store::{Error, Store};

/// About how many calls one question reads.
const MOST_CALLS: u64 = 200_000;
/// A session with more calls is no visit, but a program that keeps one id.
const LONGEST_VISIT: usize = 10_000;
/// What a visit is taken to hold, to tell whether finding a few sessions first saves work.
const CALLS_OF_A_VISIT: u64 = 8;

/// The column `drawn` holds one visit in this many.
const DRAWN_ONE_IN: u64 = 32;
/// With more calls in the range, even passing over most of them takes too long.
const MOST_SCANNED: u64 = 2_000_000;

/// Which calls of a scope make their visit worth reading.
#[derive(Clone, Copy, Debug)]
pub enum Sought {
    /// All.
    Any,
    /// Those that are not `ok`.
    Errors,
    /// Those of one error group.
    Group(u64),
}

/// One session's calls in one app and environment.
#[derive(Debug)]
#[expect(missing_docs)]
pub struct Visit<'a> {
    pub app: &'a str,
    pub environment: &'a str,
    pub session: &'a str,
    /// How many visits it stands for.
    pub weight: f64,
    /// Oldest first.
    pub steps: Vec<Step<'a>>,
}

/// One call of a visit.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs)]
pub struct Step<'a> {
    /// When it began, in Unix nanoseconds.
    pub time: i64,
    pub tool: &'a str,
    pub outcome: Outcome,
    /// Whether its result held nothing.
    pub empty: bool,
    /// 0 unless all errors are sought.
    pub error_group: u64,
    pub release: &'a str,
    pub device: Device,
    pub client: &'a str,
    pub language: &'a str,
    /// Whether it is in the range and passes the filters, but for those of tool and user.
    pub in_scope: bool,
    /// Whether it passes those too, and is [`Sought`].
    pub is_sought: bool,
}

/// What figures about visits rest on.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Coverage {
    /// Over 1 if the range held too many calls: the figures are then estimated from one visit in this many.
    pub one_visit_in: u64,
    /// Calls that are left out because they have no session.
    pub calls_without_session: u64,
    /// Visits that are left out because sampling may have taken calls from them, or they have over 10,000.
    pub visits_left_out: u64,
}

#[derive(Deserialize)]
struct Counts {
    #[serde(rename = "near")]
    calls: u64,
    sought: u64,
    sampled_by_call: Vec<String>,
}

#[derive(clickhouse::Row, Deserialize)]
struct StoredVisit {
    app: String,
    environment: String,
    session: String,
    stands_for: f64,
    sought: f64,
    steps: Vec<StoredStep>,
}

type StoredStep = (i64, String, String, bool, u64, String, String, String, String, bool, bool);

fn step(stored: &StoredStep) -> Step<'_> {
    let (time, tool, outcome, empty, error_group, release, device, client, language, in_scope, is_sought) = stored;
    Step {
        time: *time,
        tool,
        outcome: outcome.parse().unwrap_or(Outcome::Thrown),
        empty: *empty,
        error_group: *error_group,
        release,
        device: device.parse().unwrap_or(Device::Other),
        client,
        language,
        in_scope: *in_scope,
        is_sought: *is_sought,
    }
}

impl Sought {
    fn condition(self) -> &'static str {
        match self {
            Self::Any => "true",
            Self::Errors => "outcome != 'ok'",
            Self::Group(_) => "(error_group = {group:UInt64} OR error_group_v1 = {group:UInt64})",
        }
    }

    /// Where the visits are read from, which of them, and one in how many that is.
    fn plan(self, counts: &Counts, scope: &Scope) -> (String, &'static str, u64) {
        let to_read = counts.calls.min(counts.sought * CALLS_OF_A_VISIT);
        // An error's four shares need fewer visits than a goal's chart.
        let enough = DRAWN_ONE_IN * if matches!(self, Self::Group(_)) { 100 } else { 3000 };
        if counts.calls > MOST_SCANNED && counts.sought >= enough && scope.user.is_empty() {
            let one_in = DRAWN_ONE_IN * (counts.calls / (DRAWN_ONE_IN * MOST_CALLS)).max(1);
            return (format!("({})", include_str!("sql/drawn_calls.sql")), "true", one_in);
        }
        let is_few = to_read < counts.calls && counts.calls > MOST_CALLS;
        let shortlist = "session GLOBAL IN (SELECT session FROM calls WHERE $sought AND $drawn)";
        ("calls".to_owned(), if is_few { shortlist } else { "true" }, to_read.div_ceil(MOST_CALLS).max(1))
    }
}

impl Store {
    /// Hands over each whole visit that has a sought call, with its calls from `before` the range to `after` it.
    pub async fn each_visit(
        &self,
        scope: &Scope,
        sought: Sought,
        [before, after]: [Duration; 2],
        mut take: impl FnMut(&Visit),
    ) -> Result<Coverage, Error> {
        // Earlier pieces may use later ones.
        let pieces = [
            (
                "$drawn",
                "if(session = '', cityHash64(toUnixTimestamp64Nano(time)), cityHash64(session)) % {one_in:UInt64} = 0",
            ),
            ("$near", "$app AND $environment AND $timely"),
            (
                "$timely",
                "time >= fromUnixTimestamp64Nano({first:Int64}, 'UTC') AND time < fromUnixTimestamp64Nano({last:Int64}, 'UTC')",
            ),
            ("$sought", "$in_scope AND $tool AND $user AND $kind"),
            (
                "$in_scope",
                "$filters AND time >= fromUnixTimestamp64Nano({from:Int64}, 'UTC') AND time < fromUnixTimestamp64Nano({to:Int64}, 'UTC')",
            ),
            ("$kind", sought.condition()),
            ("$error_group", if matches!(sought, Sought::Errors) { "error_group" } else { "toUInt64(0)" }),
        ];
        let query = |sql: &str| {
            self.scoped(&pieces.iter().fold(sql.to_owned(), |sql, (name, text)| sql.replace(name, text)), scope)
                .param("group", if let Sought::Group(group) = sought { group } else { 0 })
                .param("first", (nanos(scope.since) - before.as_nanos() as i64).max(0))
                .param("last", scope.end_nanos() + after.as_nanos() as i64)
        };
        let counts = rows::<Counts>(query(include_str!("sql/step_counts.sql"))).await?.pop();
        let Some(counts) = counts.filter(|counts| counts.sought > 0) else {
            return Ok(Coverage { one_visit_in: 1, ..Coverage::default() });
        };
        let (source, shortlist, one_in) = sought.plan(&counts, scope);
        let sql = include_str!("sql/steps.sql").replace("$calls", &source).replace("$shortlisted", shortlist);
        let query = query(&sql.replace("$longest", &LONGEST_VISIT.to_string()));
        let mut visits =
            query.param("one_in", one_in).param("sampled_by_call", counts.sampled_by_call).fetch::<StoredVisit>()?;

        let mut coverage = Coverage { one_visit_in: one_in, ..Coverage::default() };
        while let Some(StoredVisit { app, environment, session, stands_for, sought, steps }) = visits.next().await? {
            if session.is_empty() {
                coverage.calls_without_session += sought.round() as u64 * one_in;
            } else if stands_for == 0.0 {
                coverage.visits_left_out += one_in;
            } else {
                let mut steps: Vec<_> = steps.iter().map(step).collect();
                // A coarse clock gives calls one time. Any fixed order will do, and a failure comes before its retry.
                steps.sort_unstable_by_key(|step| (step.time, step.outcome == Outcome::Ok, step.tool));
                let weight = stands_for * one_in as f64;
                take(&Visit { app: &app, environment: &environment, session: &session, weight, steps });
            }
        }
        Ok(coverage)
    }
}
