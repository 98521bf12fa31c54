//! Heartbeats. Their times are on ClickHouse's clock, so that collectors need not agree on theirs.

use jiff::Timestamp;

use super::queries::time;
use crate::store::{Error, Store};

/// A collector's latest sign of life.
#[derive(Debug)]
pub struct Heartbeat {
    /// The collector's id.
    pub id: String,
    /// Since when its heartbeats have had no gap.
    pub member_since: Timestamp,
    /// When it was last heard.
    pub last_beat: Timestamp,
    /// What it said, as JSON.
    pub report: String,
}

/// The state of the database at a glance.
#[derive(Debug)]
pub struct Pulse {
    /// ClickHouse's time.
    pub now: Timestamp,
    /// Changes whenever calls or registrations are stored.
    pub traffic: u64,
    /// Changes whenever a record is written.
    pub records: u64,
    /// How often an error's status has been set.
    pub statuses: u64,
    /// Every collector that was heard in the last two days.
    pub collectors: Vec<Heartbeat>,
}

impl Store {
    /// Records that a collector is alive. With no `member_since`, it joins now.
    pub async fn beat(&self, id: &str, member_since: Option<Timestamp>, report: &str) -> Result<(), Error> {
        let sql = "INSERT INTO heartbeats (id, joined, report, beat) SELECT {id:String}, \
            if({joined:Int64} = 0, now64(3), fromUnixTimestamp64Milli({joined:Int64})), {report:String}, now64(3)";
        let query = self.writer().query_raw(sql).param("id", id).param("report", report);
        query.param("joined", member_since.unwrap_or_default().as_millisecond()).execute().await
    }

    /// Reads the heartbeats.
    pub async fn pulse(&self) -> Result<Pulse, Error> {
        type Beat = (String, i64, i64, String);
        #[derive(clickhouse::Row, serde::Deserialize)]
        struct Row {
            now: i64,
            traffic: u64,
            records: u64,
            statuses: u64,
            collectors: Vec<Beat>,
        }
        let Row { now, traffic, records, statuses, collectors: beats } =
            self.query(include_str!("sql/pulse.sql")).fetch_one().await?;
        let heartbeat = |(id, since, last, report): Beat| Heartbeat {
            id,
            member_since: time(since),
            last_beat: time(last),
            report,
        };
        Ok(Pulse { now: time(now), traffic, records, statuses, collectors: beats.into_iter().map(heartbeat).collect() })
    }
}
