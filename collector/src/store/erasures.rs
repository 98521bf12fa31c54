//! What has been erased, so that the drain can drop copies that were still on their way.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::rows::{Column, Row};
use super::{Error, Store};
use crate::model::Device;

/// Which rows an erasure covers. Its number is the seed of a stored hash.
#[derive(Clone, Copy)]
pub(super) enum Cover {
    /// Those of a session.
    Session = 1,
    /// Those of a user.
    User = 2,
    /// Those of a session that name no user, such as the ones from before its user signed in.
    Anonymous = 3,
    /// A backend's in a trace, if they name no user.
    Trace = 4,
    /// A backend's in a trace, whichever user they name.
    WholeTrace = 5,
}

impl Cover {
    pub(super) fn key(self, value: &[u8]) -> u64 {
        xxh3_64_with_seed(value, self as u64)
    }
}

/// A copy of the `erased` table.
#[derive(Default)]
pub struct Erasures {
    until: HashMap<u64, u32>,
    /// When an entry was last read, in Unix seconds on ClickHouse's clock.
    read: u32,
}

impl Erasures {
    /// Whether the row is covered. Its trace then is too, for the backend spans that follow it.
    pub fn cover(&mut self, row: &Row) -> bool {
        if self.until.is_empty() {
            return false;
        }
        let [trace, session, user] = [Column::TraceId, Column::Session, Column::User].map(|column| row.value(column));
        let is_backends = session.is_empty() || row.value(Column::Device) == [Device::Server as u8];
        let until =
            |cover: Cover, value| self.until.get(&cover.key(value)).copied().filter(|it| row.start_second() <= *it);
        if until(Cover::Session, session).is_some() {
            self.until.insert(Cover::WholeTrace.key(trace), u32::MAX);
        } else if let Some(until) =
            if user.is_empty() { until(Cover::Anonymous, session) } else { until(Cover::User, user) }
        {
            self.until.extend((!session.is_empty()).then(|| (Cover::Anonymous.key(session), until)));
            self.until.insert(Cover::Trace.key(trace), u32::MAX);
        } else {
            let in_trace = until(Cover::WholeTrace, trace).or(until(Cover::Trace, trace).filter(|_| user.is_empty()));
            return is_backends && in_trace.is_some();
        }
        true
    }
}

impl Store {
    /// Adds the erasures that have been recorded since `erasures` was last brought up to date.
    pub async fn follow_erasures(&self, erasures: &mut Erasures) -> Result<(), Error> {
        // Another entry may have been on its way to the table, or to this replica, when that one was read.
        let sql = "SELECT key, until, toUInt32(now()) FROM erased WHERE recorded >= {since:UInt32}";
        let query = self.fresh(sql).param("since", erasures.read.saturating_sub(60));
        for (key, until, now) in query.fetch_all::<(u64, u32, u32)>().await? {
            let known = erasures.until.entry(key).or_default();
            *known = until.max(*known);
            erasures.read = now;
        }
        Ok(())
    }

    pub(super) async fn record_erasures(&self, keys: &[u64], until: u32) -> Result<(), Error> {
        let rows = keys.iter().flat_map(|key| key.to_le_bytes().into_iter().chain(until.to_le_bytes()));
        self.send(self.writer(), "erased (key, until)", &[&rows.collect::<Vec<u8>>()]).await
    }
}
