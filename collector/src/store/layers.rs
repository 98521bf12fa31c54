//! What other collectors have stored of a call that several spans report.

use super::{Error, Store};

#[derive(clickhouse::Row, serde::Deserialize)]
struct Parent {
    trace_id: [u8; 16],
    parent: [u8; 8],
}

impl Store {
    /// The trace id and the parent's id of each call in these traces that began in the last hour.
    pub async fn parents_of_calls(&self, traces: &[[u8; 16]]) -> Result<Vec<([u8; 16], [u8; 8])>, Error> {
        let traces: Vec<_> = traces.iter().map(hex::encode).collect();
        let query = self.query(include_str!("sql/parents_of_calls.sql")).param("traces", traces);
        Ok(query.fetch_all::<Parent>().await?.into_iter().map(|row| (row.trace_id, row.parent)).collect())
    }
}
