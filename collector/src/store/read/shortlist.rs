//! Which tools and releases an answer covers, when anyone with the public key can invent more.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bounded::{Bounded, first_rows};
use super::scope::Scope;
use crate::store::{Error, Store};

const TOOLS_PER_APP: usize = 500;
/// Their ids travel in a query's URL.
const TOOLS_IN_ALL: usize = 2000;

/// The tools of a range that get a place in an answer.
#[derive(Debug)]
pub struct Shortlist {
    /// The apps that have more tools than places.
    pub omitted: Vec<Omitted>,
    /// Whether any tool has no place.
    pub truncated: bool,
    ids: Vec<u64>,
    doubtful: HashSet<(String, String)>,
}

/// How many of an app's tools an answer leaves out.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Omitted {
    app: String,
    tools: u64,
}

impl Shortlist {
    /// `scope`, held to the tools that have a place.
    pub fn narrow(&self, scope: &Scope) -> Scope {
        Scope { tool_ids: self.truncated.then(|| self.ids.clone()), ..scope.clone() }
    }

    /// Whether the tool's counts say too little to rank it by: see `sql/doubtful.sql`.
    pub fn doubts(&self, app: &str, tool: &str) -> bool {
        self.doubtful.contains(&(app.to_owned(), tool.to_owned()))
    }
}

impl Store {
    /// Chooses among the tools of the range. Those named `wanted` and the `pinned` ones, by app and name, come first.
    pub async fn shortlist(&self, scope: &Scope, wanted: &str, pinned: &[(&str, &str)]) -> Result<Shortlist, Error> {
        #[derive(Deserialize)]
        struct Row {
            app: String,
            tool: String,
            id: u64,
            is_doubtful: bool,
            of_app: u64,
        }
        let query = self.named_by("tool", include_str!("sql/tool_shortlist.sql"), scope);
        let query = query.param("wanted", wanted).param("pinned", pinned).param("per_app", TOOLS_PER_APP);
        let found = first_rows::<Row>(query, TOOLS_IN_ALL).await?;
        let mut left = BTreeMap::new();
        for row in &found.items {
            *left.entry(row.app.clone()).or_insert(row.of_app) -= 1;
        }
        let omitted: Vec<_> =
            left.into_iter().filter(|(_, tools)| *tools > 0).map(|(app, tools)| Omitted { app, tools }).collect();
        Ok(Shortlist {
            truncated: found.truncated || !omitted.is_empty(),
            omitted,
            ids: found.items.iter().map(|row| row.id).collect(),
            doubtful: found.items.into_iter().filter(|row| row.is_doubtful).map(|row| (row.app, row.tool)).collect(),
        })
    }

    /// The releases of the range from which the most spans came.
    pub async fn busiest_releases(&self, scope: &Scope, limit: usize) -> Result<Bounded<String>, Error> {
        #[derive(Deserialize)]
        struct Row {
            name: String,
        }
        let found =
            first_rows::<Row>(self.named_by("release", include_str!("sql/busiest_releases.sql"), scope), limit).await?;
        Ok(Bounded { items: found.items.into_iter().map(|row| row.name).collect(), truncated: found.truncated })
    }
}
