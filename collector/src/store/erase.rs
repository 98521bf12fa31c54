//! Deletes one browser session's data.

use super::topology::identifier;
use super::{Error, Store};

impl Store {
    /// Deletes a session's spans, with the backend spans of its traces, and says how many went.
    pub async fn erase_session(&self, session: &str) -> Result<u64, Error> {
        let traces: Vec<String> =
            self.query(include_str!("sql/session_traces.sql")).param("session", session).fetch_all().await?;
        // Mutations take no subqueries on a cluster. These ids are hex that ClickHouse printed.
        let ids: Vec<String> = traces.iter().map(|id| format!("toFixedString(unhex('{id}'), 16)")).collect();
        let mut erased = 0;
        let tables: Vec<String> = self.query(include_str!("sql/session_tables.sql")).fetch_all().await?;
        // Backend spans go first: once the session's own are gone, nothing leads to them.
        let mut steps: Vec<(String, String)> = ids
            .chunks(2000)
            .flat_map(|ids| {
                let filter = format!("session = '' AND trace_id IN ({})", ids.join(", "));
                ["calls", "spans"].map(|table| (self.topology.local(table), filter.clone()))
            })
            .collect();
        steps.extend(tables.into_iter().map(|table| (table, "session = {session:String}".to_owned())));
        for (table, filter) in steps {
            let name = table.strip_suffix("_local").unwrap_or(&table);
            if matches!(name, "calls" | "spans") {
                let count = format!("SELECT count() FROM {name} WHERE {filter}");
                erased += self.query(&count).param("session", session).fetch_one::<u64>().await?;
            }
            // A lightweight DELETE would only hide the rows.
            let head = self.topology.fill(&format!("ALTER TABLE {} {{on_cluster}}", identifier(&table)));
            for node in self.nodes.iter() {
                let delete = node.query_raw(&format!("{head} DELETE WHERE {filter}"));
                delete.param("session", session).with_setting("mutations_sync", "2").execute().await?;
            }
        }
        Ok(erased)
    }
}
