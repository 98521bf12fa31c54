//! How much of each tool's error budget is left.

use axum::{Json, extract};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::Answer;
use super::filters::Filtered;
use super::params::Limit;
use crate::admin::state::State;
use crate::rules::{self, Subject};
use crate::store::read::{Bounded, Spending};

const PERIOD: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListParams {
    /// The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default 30 days before the end.
    since: Option<String>,
    #[serde(default)]
    limit: Limit<1000, 10_000>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct BudgetList {
    /// Those with least left first.
    budgets: Vec<Budget>,
    /// Whether more tools had calls.
    truncated: bool,
}

/// The failures that one tool may have in one environment, and those that it had.
#[derive(Serialize, JsonSchema)]
struct Budget {
    app: String,
    environment: String,
    tool: String,
    /// The share of calls that should not fail, from `[alerts]`.
    target: f64,
    calls: u64,
    /// Calls that spent the budget, those of ignored errors included.
    failures: u64,
    /// The share of the budget that is left: 1 with no failure, 0 at the target, and negative below it.
    remaining: f64,
}

fn remaining(target: f64, calls: f64, failures: f64) -> f64 {
    let share = 1.0 - failures / ((1.0 - target) * calls);
    // 1 - 0.99 is not quite 0.01, and a budget that is exactly spent must not read as overspent, or as -0.
    (share * 1e9).round() / 1e9 + 0.0
}

pub(super) async fn list(
    extract::State(state): extract::State<State>,
    Filtered(mut scope, ListParams { since, limit: Limit(limit) }): Filtered<ListParams>,
) -> Answer<BudgetList> {
    if since.is_none() {
        scope.since = scope.until.unwrap_or_else(Timestamp::now).checked_sub(PERIOD).unwrap_or(Timestamp::MIN);
    }
    let Bounded { items, truncated } = state.store.spending(&scope).await?;
    let budget = |Spending { app, environment, tool, calls, failures }| {
        let subject = Subject { app, environment, tool };
        let target = state.config.alerts.target(&rules::Scope::from(&subject));
        let (Subject { app, environment, tool }, remaining) = (subject, remaining(target, calls, failures));
        Budget {
            app,
            environment,
            tool,
            target,
            calls: calls.round() as u64,
            failures: failures.round() as u64,
            remaining,
        }
    };
    let mut budgets = Vec::from_iter(items.into_iter().map(budget));
    budgets.sort_by(|a, b| a.remaining.total_cmp(&b.remaining).then(b.calls.cmp(&a.calls)));
    let truncated = truncated || budgets.len() > limit;
    budgets.truncate(limit);
    Ok(Json(BudgetList { budgets, truncated }))
}
