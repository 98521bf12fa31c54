//! Deletes one session's or one user's data.
//!
//! ClickHouse keeps the text of a deletion, so deletions name hashes, and never an id.

use std::time::Duration;

use clickhouse::query::Query;

use super::erasures::Cover;
use super::rows::Table;
use super::write::{long_query, number_list};
use super::{Error, Store};

/// A batch that had passed the check for erasures is stored within this time.
const BATCH_IN_FLIGHT: Duration = Duration::from_secs(2);

/// Whose data to erase.
pub enum Subject {
    /// A browser session, for good.
    Session(String),
    /// A user, with what their sessions sent before they signed in. Their later calls are stored again.
    User(String),
}

impl Store {
    /// Deletes the subject's spans, the backend spans of their traces, and text that only they sent.
    /// Says how many spans went.
    pub async fn erase(&self, subject: &Subject) -> Result<u64, Error> {
        let now = jiff::Timestamp::now().as_second() as u32;
        let (column, id, key, until) = match subject {
            Subject::Session(id) => ("session", id, Cover::Session.key(id.as_bytes()), u32::MAX),
            Subject::User(id) => ("user", id, Cover::User.key(id.as_bytes()), now),
        };
        self.record_erasures(&[key], until).await?;
        let hash: u64 = self.fresh("SELECT sipHash64({id:String})").param("id", id).fetch_one().await?;
        let named = format!("sipHash64({column}) = {hash}");
        // Once for the batches that begin meanwhile, and again for what those in flight have brought.
        self.follow_leads(subject, &named, until).await?;
        tokio::time::sleep(BATCH_IN_FLIGHT).await;
        let (own, traces) = self.follow_leads(subject, &named, until).await?;

        // The subject's own rows go last: once they are gone, nothing leads to the rest.
        self.erase_text(&own).await?;
        let backend = traces.chunks(5000).map(|traces| {
            let others_stay = if let Subject::User(_) = subject { "user = ''" } else { "true" };
            let traces = number_list(traces);
            format!("(session = '' OR device = 'server') AND {others_stay} AND sipHash64(trace_id) IN ({traces})")
        });
        let mut erased = 0;
        for filter in backend.collect::<Vec<_>>().into_iter().chain([own]) {
            for table in Table::ALL.map(Table::name) {
                let count =
                    self.fresh(&format!("SELECT count() FROM {table} WHERE {filter}")).fetch_one::<u64>().await?;
                if count > 0 {
                    self.delete(table, &filter).await?;
                    erased += count;
                }
            }
        }
        Ok(erased)
    }

    /// Records the erasure of the sessions and traces that the `named` rows lead to.
    /// Gives the condition for the subject's own rows, and the hashes of their traces.
    async fn follow_leads(&self, subject: &Subject, named: &str, until: u32) -> Result<(String, Vec<u64>), Error> {
        let (mut own, mut cover) = (named.to_owned(), Cover::WholeTrace);
        if let Subject::User(_) = subject {
            let sessions = self.of_both("session, sipHash64(session)", &format!("{named} AND session != ''"));
            let sessions: Vec<(String, u64)> = sessions.fetch_all().await?;
            let keys: Vec<u64> = sessions.iter().map(|(session, _)| Cover::Anonymous.key(session.as_bytes())).collect();
            self.record_erasures(&keys, until).await?;
            let hashes = number_list(sessions.iter().map(|(_, hash)| *hash).chain([0]));
            (own, cover) = (format!("({named} OR (user = '' AND sipHash64(session) IN ({hashes})))"), Cover::Trace);
        }
        let traces: Vec<(String, u64)> = self.of_both("hex(trace_id), sipHash64(trace_id)", &own).fetch_all().await?;
        let keys: Vec<u64> =
            traces.iter().map(|(trace, _)| cover.key(&hex::decode(trace).unwrap_or_default())).collect();
        self.record_erasures(&keys, u32::MAX).await?;
        Ok((own, traces.into_iter().map(|(_, hash)| hash).collect()))
    }

    fn of_both(&self, columns: &str, filter: &str) -> Query {
        let [calls, spans] =
            Table::ALL.map(|table| format!("SELECT DISTINCT {columns} FROM {} WHERE {filter}", table.name()));
        self.fresh(&format!("{calls} UNION DISTINCT {spans}"))
    }

    /// Deletes the descriptors and the names of bad fields that no other stored span has.
    async fn erase_text(&self, own: &str) -> Result<(), Error> {
        for (table, key, sql) in [
            ("descriptors", "app, tool, fingerprint", include_str!("sql/own_descriptors.sql")),
            ("problems_hourly", "app, tool, field, hour", include_str!("sql/own_fields.sql")),
        ] {
            let hashes: Vec<u64> = self.fresh(&sql.replace("{own}", own)).fetch_all().await?;
            for hashes in hashes.chunks(5000) {
                self.delete(table, &format!("sipHash64({key}) IN ({})", number_list(hashes))).await?;
            }
        }
        Ok(())
    }

    /// A lightweight `DELETE` would only hide the rows.
    async fn delete(&self, table: &str, filter: &str) -> Result<(), Error> {
        let sql = self.topology.fill(&format!("ALTER TABLE {table}{{local}} {{on_cluster}} DELETE WHERE {filter}"));
        for node in self.nodes.iter() {
            long_query(node, &sql).with_setting("mutations_sync", "2").execute().await?;
        }
        Ok(())
    }
}
