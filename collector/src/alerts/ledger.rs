//! What a collector knows of incidents, receipts and silences: its copy of what all collectors share through ClickHouse.
//!
//! - Each change gives a record a higher version, and the highest holds everywhere.
//! - A change counts at once, and waits here until ClickHouse has taken it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::incident::Incident;
use super::receipt::Receipt;
use super::silence::Silence;
use crate::rules::Subject;
use crate::store::alerting::{Record, RecordKind, StoredRecord};

/// What has ended stays in the ledger this long. ClickHouse keeps it longer.
pub(super) const REMEMBERED: SignedDuration = SignedDuration::from_hours(48);
/// Tool names come from devices, so only this many of an app's ended incidents stay: the latest.
const MOST_ENDED: usize = 2500;

/// Something that collectors share.
pub(super) trait Recorded: Serialize + DeserializeOwned {
    const KIND: RecordKind;

    fn id(&self) -> String;

    /// The id that it is filed under, what it is about, its start, and its end if it has one.
    fn filing(&self) -> (&str, Subject, Timestamp, Option<Timestamp>);
}

impl Recorded for Incident {
    const KIND: RecordKind = RecordKind::Incident;

    fn id(&self) -> String {
        self.id.clone()
    }

    fn filing(&self) -> (&str, Subject, Timestamp, Option<Timestamp>) {
        (&self.id, self.subject.clone(), self.since, self.ended.map(|end| end.at))
    }
}

impl Recorded for Receipt {
    const KIND: RecordKind = RecordKind::Receipt;

    fn id(&self) -> String {
        Self::id_of(&self.incident, &self.destination)
    }

    fn filing(&self) -> (&str, Subject, Timestamp, Option<Timestamp>) {
        (&self.incident, Subject { app: self.app.clone(), ..Subject::default() }, Timestamp::UNIX_EPOCH, None)
    }
}

impl Recorded for Silence {
    const KIND: RecordKind = RecordKind::Silence;

    fn id(&self) -> String {
        self.id.clone()
    }

    fn filing(&self) -> (&str, Subject, Timestamp, Option<Timestamp>) {
        (&self.id, self.subject(), self.since, Some(self.until))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Entry<T> {
    value: T,
    /// The Unix millisecond of the change, or more if that would not exceed the version before.
    version: u64,
    is_stored: bool,
}

/// The records of one kind, by id.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Book<T>(BTreeMap<String, Entry<T>>);

impl<T> Default for Book<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Recorded> Book<T> {
    pub(super) fn get(&self, id: &str) -> Option<&T> {
        self.0.get(id).map(|entry| &entry.value)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.values().map(|entry| &entry.value)
    }

    /// Those whose ids begin with `prefix`.
    pub(super) fn under(&self, prefix: String) -> impl Iterator<Item = &T> {
        self.0.range(prefix.clone()..).take_while(move |(id, _)| id.starts_with(&prefix)).map(|(_, entry)| &entry.value)
    }

    /// Makes a change that every collector must learn of.
    pub(super) fn put(&mut self, value: T, now: Timestamp) {
        let version = self.0.get(&value.id()).map_or(0, |entry| entry.version + 1).max(now.as_millisecond() as u64);
        self.0.insert(value.id(), Entry { value, version, is_stored: false });
    }

    /// Makes a change that is not worth a write.
    pub(super) fn refresh(&mut self, value: T) {
        if let Some(entry) = self.0.get_mut(&value.id()) {
            entry.value = value;
        }
    }

    /// When a record was last [`put`](Self::put).
    pub(super) fn changed(&self, id: &str) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.0.get(id)?.version as i64).ok()
    }

    fn merge(&mut self, stored: &StoredRecord) -> bool {
        let value = match serde_json::from_str::<T>(&stored.record) {
            Ok(value) => value,
            Err(error) => {
                tracing::warn!(%error, kind = ?T::KIND, "passing over a record that this release cannot read");
                return false;
            }
        };
        let is_newer = self.0.get(&value.id()).is_none_or(|entry| entry.version < stored.version);
        if is_newer {
            self.0.insert(value.id(), Entry { value, version: stored.version, is_stored: true });
        }
        is_newer
    }

    fn unstored(&self) -> impl Iterator<Item = Record> {
        self.0.iter().filter(|(_, entry)| !entry.is_stored).map(|(id, Entry { value, version, .. })| {
            let (parent, subject, since, until) = value.filing();
            Record {
                kind: T::KIND,
                id: id.clone(),
                parent: parent.to_owned(),
                version: *version,
                record: serde_json::to_string(value).unwrap_or_default(),
                subject,
                since: since.as_second(),
                until: until.map_or(0, Timestamp::as_second),
            }
        })
    }

    fn mark_stored(&mut self, record: &Record) {
        if let Some(entry) = self.0.get_mut(&record.id) {
            entry.is_stored |= entry.version == record.version;
        }
    }

    /// Drops what ended long ago. With `listed`, also what ClickHouse once had and no longer lists.
    fn prune(&mut self, now: Timestamp, listed: Option<&BTreeSet<&str>>) {
        self.0.retain(|id, entry| {
            let is_lost = entry.is_stored && listed.is_some_and(|listed| !listed.contains(id.as_str()));
            !is_lost && entry.value.filing().3.is_none_or(|end| now.duration_since(end) < REMEMBERED)
        });
    }
}

/// All three books.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    pub(super) incidents: Book<Incident>,
    pub(super) receipts: Book<Receipt>,
    pub(super) silences: Book<Silence>,
}

impl Ledger {
    /// Takes in what ClickHouse holds, and says whether any of it was news.
    pub(super) fn merge(&mut self, records: &[StoredRecord]) -> bool {
        let merge = |record: &StoredRecord| match record.kind {
            RecordKind::Incident => self.incidents.merge(record),
            RecordKind::Receipt => self.receipts.merge(record),
            RecordKind::Silence => self.silences.merge(record),
        };
        records.iter().map(merge).filter(|was_news| *was_news).count() > 0
    }

    /// The same for a whole reading: what it lacks has ended while this collector was away.
    pub(super) fn renew(&mut self, records: &[StoredRecord], now: Timestamp) {
        let mut whole = Self::default();
        whole.merge(records);
        let listed = BTreeSet::from_iter(whole.incidents.0.keys().chain(whole.silences.0.keys()).map(String::as_str));
        self.incidents.prune(now, Some(&listed));
        self.silences.prune(now, Some(&listed));
        self.merge(records);
    }

    /// Forgets what ended long ago.
    pub(super) fn prune(&mut self, now: Timestamp) {
        self.incidents.prune(now, None);
        self.silences.prune(now, None);
        let ended = self.incidents.iter().filter_map(|it| Some((it.subject.app.clone(), it.ended?.at, it.id.clone())));
        let mut ended = Vec::from_iter(ended);
        ended.sort_unstable();
        for (.., id) in ended.chunk_by(|a, b| a.0 == b.0).flat_map(|of_app| of_app.iter().rev().skip(MOST_ENDED)) {
            self.incidents.0.remove(id);
        }
        self.receipts.0.retain(|_, entry| self.incidents.0.contains_key(&entry.value.incident));
    }

    /// The changes that ClickHouse has yet to take.
    pub(super) fn unstored(&self) -> Vec<Record> {
        self.incidents.unstored().chain(self.receipts.unstored()).chain(self.silences.unstored()).collect()
    }

    /// Notes that it has taken these.
    pub(super) fn mark_stored(&mut self, records: &[Record]) {
        for record in records {
            match record.kind {
                RecordKind::Incident => self.incidents.mark_stored(record),
                RecordKind::Receipt => self.receipts.mark_stored(record),
                RecordKind::Silence => self.silences.mark_stored(record),
            }
        }
    }

    /// The silence that covers `subject` for longest, whether or not it has run out.
    pub(super) fn last_silence(&self, subject: &Subject) -> Option<&Silence> {
        self.silences.iter().filter(|silence| silence.covers(subject)).max_by_key(|silence| silence.until)
    }

    /// The one that covers it now.
    pub(super) fn silence(&self, subject: &Subject, now: Timestamp) -> Option<&Silence> {
        self.last_silence(subject).filter(|silence| silence.lasts_until(now))
    }

    /// The incidents that are open and not silenced.
    pub(super) fn firing(&self, now: Timestamp) -> impl Iterator<Item = &Incident> {
        self.incidents.iter().filter(move |it| it.is_open() && self.silence(&it.subject, now).is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::alerts::incident::{End, Trip};
    use crate::alerts::verdict::{Ending, Finding};
    use crate::rules::Rule;

    #[test]
    fn a_flood_of_ended_incidents_pushes_out_only_its_own_apps_oldest() {
        let (mut ledger, at) = (Ledger::default(), |second| Timestamp::from_second(second).unwrap());
        for (app, second) in (1..=3000).map(|second| ("junk", second)).chain([("shop", 0)]) {
            let subject = Subject { app: app.into(), ..Subject::default() };
            let trips = vec![Trip::new(Rule::ToolDown, Finding::default(), at(second))];
            let open = Incident::open(subject, trips, &second.to_string()).unwrap();
            let ended = Some(End { at: at(second), reason: Ending::Recovered });
            ledger.incidents.put(Incident { ended, ..open }, at(second));
        }
        ledger.prune(at(3000));
        let kept = BTreeSet::from_iter(ledger.incidents.iter().map(|incident| incident.since.as_second()));
        assert_eq!(kept, (501..=3000).chain([0]).collect());
    }
}
