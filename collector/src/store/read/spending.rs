//! The calls and failures from which error budgets are worked out.

use serde::Deserialize;

use super::bounded::{Bounded, first_rows};
use super::scope::Scope;
use crate::store::{Error, Store};

const MOST_TOOLS: usize = 10_000;

/// The weighted calls of one tool in one environment.
#[derive(Debug, Deserialize)]
pub struct Spending {
    /// The tool's app.
    pub app: String,
    /// Empty where the app sets none.
    pub environment: String,
    /// The tool's name.
    pub tool: String,
    /// All of them.
    #[serde(rename = "total")]
    pub calls: f64,
    /// Those that spent the error budget.
    pub failures: f64,
}

impl Store {
    /// A row for each tool and environment that had calls.
    pub async fn spending(&self, scope: &Scope) -> Result<Bounded<Spending>, Error> {
        first_rows(self.scoped(include_str!("sql/spending.sql"), scope), MOST_TOOLS).await
    }
}
