//! Incidents, receipts and silences. To the store, each is a JSON text with an id.

use clickhouse::query::Query;
use jiff::Timestamp;
use serde::Serialize;
use strum::{EnumString, IntoStaticStr};

use crate::rules::Subject;
use crate::store::{Error, Store};

/// What a record is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "the names are their own description")]
pub enum RecordKind {
    Incident,
    Receipt,
    Silence,
}

/// One state of a record, to be written. `alert_records` in schema/alerts.sql describes the fields.
#[derive(Debug, Serialize)]
#[allow(missing_docs, reason = "the table describes them")]
pub struct Record {
    pub kind: RecordKind,
    pub id: String,
    pub parent: String,
    pub version: u64,
    pub record: String,
    #[serde(flatten)]
    pub subject: Subject,
    pub since: i64,
    pub until: i64,
}

/// The latest state of a record, as it was read.
#[derive(Debug)]
#[allow(missing_docs, reason = "the fields are those of `Record`")]
pub struct StoredRecord {
    pub kind: RecordKind,
    pub version: u64,
    pub record: String,
}

/// Which records to read: those that lasted into the range, and their receipts.
#[derive(Debug)]
pub struct RecordFilter {
    /// Incidents or silences.
    pub kind: RecordKind,
    /// An empty name matches any.
    pub subject: Subject,
    /// The range's start.
    pub since: Timestamp,
    /// Its end.
    pub until: Option<Timestamp>,
    /// Open incidents are taken first, then the newest.
    pub limit: usize,
}

impl Store {
    /// Stores new states in one insert, so that nobody sees an incident without what was sent about it.
    pub async fn write_records(&self, records: &[Record]) -> Result<(), Error> {
        let mut lines = Vec::new();
        for record in records {
            serde_json::to_writer(&mut lines, record).map_err(|error| Error::Other(error.into()))?;
            lines.push(b'\n');
        }
        let mut insert = self.writer().insert_formatted_with("INSERT INTO alert_records FORMAT JSONEachRow");
        insert.send(lines.into()).await?;
        insert.end().await
    }

    /// The records that `filter` selects.
    pub async fn records(&self, filter: &RecordFilter) -> Result<Vec<StoredRecord>, Error> {
        let second = |time: Timestamp| time.as_second().clamp(1, u32::MAX.into());
        let query = self
            .query(include_str!("sql/records.sql"))
            .param("kind", <&str>::from(filter.kind))
            .param("app", &filter.subject.app)
            .param("environment", &filter.subject.environment)
            .param("tool", &filter.subject.tool)
            .param("since", second(filter.since))
            .param("until", second(filter.until.unwrap_or(Timestamp::MAX)))
            .param("limit", filter.limit);
        read(query).await
    }

    /// Whatever was written at or after `since`, on ClickHouse's clock.
    pub async fn changed_records(&self, since: Timestamp) -> Result<Vec<StoredRecord>, Error> {
        read(self.query(include_str!("sql/changed_records.sql")).param("since", since.as_millisecond())).await
    }
}

/// A kind that only a newer release knows is passed over.
async fn read(query: Query) -> Result<Vec<StoredRecord>, Error> {
    let rows: Vec<(String, u64, String)> = query.fetch_all().await?;
    let record =
        |(kind, version, record): (String, _, _)| Some(StoredRecord { kind: kind.parse().ok()?, version, record });
    Ok(rows.into_iter().filter_map(record).collect())
}
