//! `alerts.json`, which keeps the ledger across a restart, so that nothing is forgotten while ClickHouse is away.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::incident::{End, Incident, Trip};
use super::ledger::Ledger;
use super::receipt::{Delivery, Event, Receipt};
use super::verdict::{Ending, Finding};
use crate::config::SLACK_WEBHOOK_NAME;
use crate::rules::{Level, Rule, Subject};
use crate::spool::private_file;

const FORMAT: u64 = 2;

/// The file's content.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Saved {
    version: u64,
    /// This collector's id.
    pub(super) collector: String,
    /// Since when it has had each destination.
    pub(super) destinations: BTreeMap<String, Timestamp>,
    #[serde(flatten)]
    pub(super) ledger: Ledger,
}

impl Saved {
    fn new() -> Self {
        let collector = format!("{:016x}", fastrand::u64(..));
        Self { version: FORMAT, collector, destinations: BTreeMap::new(), ledger: Ledger::default() }
    }

    /// Reads the file. One that cannot be understood costs a repeated message at worst, so it is set aside.
    pub(super) fn load(path: &Path) -> Result<Self> {
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::new()),
            other => other.with_context(|| format!("cannot read {}", path.display()))?,
        };
        Self::parse(&bytes).or_else(|error| {
            let aside = path.with_extension("json.set-aside");
            std::fs::rename(path, &aside).with_context(|| format!("cannot set aside {}", path.display()))?;
            tracing::warn!(kept = %aside.display(), "the alert state is damaged, so a message may be repeated: {error:#}");
            Ok(Self::new())
        })
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let json: serde_json::Value = serde_json::from_slice(bytes)?;
        match json["version"].as_u64() {
            Some(1) => Ok(Self::from_format_1(Deserialize::deserialize(&json["incidents"])?)),
            Some(FORMAT) => Ok(serde_json::from_slice(bytes)?),
            _ => bail!("its version is {}, and this release knows 1 and {FORMAT}", json["version"]),
        }
    }

    fn from_format_1(incidents: Vec<Incident1>) -> Self {
        let (mut saved, now) = (Self::new(), Timestamp::now());
        for Incident1 { subject, since, rules, eased_at, quiet_since, closed, announced } in incidents {
            let trip = |(rule, summary)| Trip { confirmed: now, ..Trip::new(rule, Finding::new(0.0, summary), since) };
            let trips = rules.into_iter().map(trip).map(|trip| Trip { healthy_since: quiet_since, ..trip }).collect();
            let collector = (subject.level() == Level::Collector).then(|| saved.collector.clone());
            // Collectors that share a database each had the open incident, and now have the same one.
            let salt = format!("{collector:?} {:?}", closed.then_some(since));
            let Some(opened) = Incident::open(subject, trips, &salt) else { continue };
            let ended = closed.then(|| End { at: quiet_since.unwrap_or(since), reason: Ending::Recovered });
            let mut receipt = Receipt::new(&opened, SLACK_WEBHOOK_NAME);
            if announced {
                receipt.note(
                    Delivery {
                        event: Event::Firing,
                        round: 0,
                        severity: opened.severity(),
                        attempts: 0,
                        at: since,
                        error: None,
                    },
                    &opened.id,
                );
            }
            saved.ledger.receipts.put(receipt, since);
            saved.ledger.incidents.put(Incident { collector, ended, eased: eased_at, ..opened }, since);
        }
        saved
    }
}

/// An incident as release 0.1.0 stored it.
#[derive(Deserialize)]
struct Incident1 {
    #[serde(flatten)]
    subject: Subject,
    since: Timestamp,
    rules: BTreeMap<Rule, String>,
    eased_at: Option<Timestamp>,
    quiet_since: Option<Timestamp>,
    closed: bool,
    announced: bool,
}

/// Replaces the file, whole or not at all.
pub(super) fn write(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let draft = path.with_extension("new");
    let mut file = private_file().truncate(true).open(&draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    std::fs::rename(draft, path)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RELEASED: &str = include_str!("../../tests/alerts/fixtures/alerts-0.1.0.json");

    #[test]
    fn what_is_written_is_read_back_and_damage_of_any_kind_is_set_aside() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("alerts.json");
        let load = |text: &str| {
            write(&path, text.as_bytes()).unwrap();
            Saved::load(&path).unwrap()
        };
        let current = serde_json::to_string(&load(RELEASED)).unwrap();
        assert_eq!(serde_json::to_string(&load(&current)).unwrap(), current);
        assert_eq!(load(&current).ledger.incidents.iter().count(), 3);

        let versions = ["7", "0", "\"x\"", "-1", "2"].map(|version| RELEASED.replace(": 1,", &format!(": {version},")));
        for damaged in versions.iter().map(String::as_str).chain(["", "[]", &RELEASED[..200]]) {
            assert_eq!(load(damaged).ledger.incidents.iter().count(), 0);
            assert_eq!(std::fs::read_to_string(dir.path().join("alerts.json.set-aside")).unwrap(), damaged);
        }
    }
}
