//! Which batch stores a span that several have.
//!
//! A batch first writes a claim on each of its spans to `seen`, and then reads the other claims on them.
//! So of two batches that have the same span, at least one sees the other. A claim alone proves
//! nothing. But a batch with a row in `calls` or `spans` is pinned in its spool, and will be finished.

use foldhash::HashMap;

use super::rows::Row;
use super::write::{BatchId, number_list, packed_set};
use super::{Error, Store};

const TARGET: &str = "seen (second, id, writer, batch)";

/// What has become of a batch that holds a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Its spans are stored, or are sure to be.
    Stored,
    /// It may be about to insert them, or its collector may have died.
    Undecided,
}

/// Another batch's claim on a span.
pub struct Claim {
    /// The span's identity.
    pub identity: u64,
    /// The batch.
    pub by: BatchId,
    /// What has become of that batch.
    pub standing: Standing,
}

impl Store {
    /// Claims these spans for a batch.
    pub async fn claim(&self, rows: &[Row<'_>], id: BatchId) -> Result<(), Error> {
        let claim =
            |row: &Row| row.second.to_le_bytes().into_iter().chain(row.identity.to_le_bytes()).chain(id.bytes());
        self.send(self.writer(), TARGET, &[&rows.iter().flat_map(claim).collect::<Vec<u8>>()]).await
    }

    /// Takes back all of a batch's claims, by a row whose second and identity are 0.
    pub async fn withdraw(&self, id: BatchId) -> Result<(), Error> {
        self.send(self.writer(), TARGET, &[&[0; 12], &id.bytes()]).await
    }

    /// The claims of other batches on these spans, but for those that were withdrawn.
    pub async fn rival_claims(&self, rows: &[Row<'_>], id: BatchId) -> Result<Vec<Claim>, Error> {
        // Only numbers go into the text.
        let sql = include_str!("sql/rival_claims.sql")
            .replace("{seconds}", &number_list(rows.iter().map(|row| row.second)))
            .replace("{writer}", &id.writer.to_string())
            .replace("{batch}", &id.number.to_string())
            .replace("{ids}", &packed_set(rows.iter().map(|row| row.identity.to_le_bytes())));
        let claims: Vec<(u64, u32, u32)> = self.fresh(&sql).with_setting("max_threads", "1").fetch_all().await?;

        let numbers = number_list(claims.iter().filter(|(_, writer, _)| *writer != 0).map(|(.., number)| *number));
        let mut is_stored: HashMap<(u32, u32), bool> = HashMap::default();
        if !numbers.is_empty() {
            let query = self.fresh(&include_str!("sql/batch_standings.sql").replace("{batches}", &numbers));
            let standings = query.fetch_all::<(u32, u32, bool)>().await?;
            is_stored.extend(standings.into_iter().map(|(writer, number, stored)| ((writer, number), stored)));
        }
        // Release 0.1.0 names no batch, and writes to `seen` only what it has stored.
        is_stored.insert((0, 0), true);
        let claim = |(identity, writer, number)| {
            let standing = match is_stored.get(&(writer, number)) {
                Some(true) => Standing::Stored,
                Some(false) => return None,
                None => Standing::Undecided,
            };
            Some(Claim { identity, by: BatchId { writer, number }, standing })
        };
        Ok(claims.into_iter().filter_map(claim).collect())
    }
}
