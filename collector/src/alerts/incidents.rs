//! Turns breaches into incidents, and remembers what Slack has been told about each.
//!
//! - A subject has at most one open incident, however many rules it trips.
//! - An incident is announced once and resolved once, in that order. It is forgotten only after both.
//!   It is announced again only when it turns critical after `escalate_after` as a mere warning.
//! - A rule that could not be judged neither opens nor closes anything.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Settings;
use super::catalogue::Rule;
use super::judge::{Breaches, Subject};

const FORMAT_VERSION: u32 = 1;

/// How long a closed incident waits for Slack to come back.
const GIVE_UP_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// Tool names come from devices, so the number of incidents needs a bound.
const MAX_INCIDENTS: usize = 1000;

/// Every incident that is open or still owes a message. This is the stored form too.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Incidents {
    version: u32,
    incidents: Vec<Incident>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Incident {
    #[serde(flatten)]
    pub(super) subject: Subject,
    pub(super) since: Timestamp,
    /// The rules that it trips, or tripped last, each with its summary.
    pub(super) rules: BTreeMap<Rule, String>,
    pub(super) critical: bool,
    /// When it last stopped being critical.
    #[serde(skip_serializing_if = "Option::is_none")]
    eased_at: Option<Timestamp>,
    /// Since when it has tripped no rule.
    pub(super) quiet_since: Option<Timestamp>,
    pub(super) closed: bool,
    pub(super) announced: bool,
}

impl Default for Incidents {
    fn default() -> Self {
        Self { version: FORMAT_VERSION, incidents: Vec::new() }
    }
}

impl Incident {
    fn new(subject: Subject, rules: BTreeMap<Rule, String>, since: Timestamp) -> Self {
        Self {
            subject,
            since,
            critical: any_critical(&rules),
            rules,
            eased_at: None,
            quiet_since: None,
            closed: false,
            announced: false,
        }
    }

    fn update(&mut self, mut tripped: BTreeMap<Rule, String>, judged: &[Rule], now: Timestamp, settings: &Settings) {
        if self.quiet_since.is_none() {
            for (rule, summary) in self.rules.iter().filter(|(rule, _)| !judged.contains(rule)) {
                tripped.entry(*rule).or_insert_with(|| summary.clone());
            }
        }
        if tripped.is_empty() {
            let quiet_since = *self.quiet_since.get_or_insert(now);
            self.closed = between(quiet_since, now) >= settings.resolve_after
                && self.rules.keys().all(|rule| judged.contains(rule));
            return;
        }
        let critical = any_critical(&tripped);
        if critical && !self.critical {
            let as_warning = between(self.eased_at.unwrap_or(self.since), now);
            self.announced &= settings.escalate_after.is_none_or(|after| as_warning < after);
        } else if self.critical && !critical {
            self.eased_at = Some(now);
        }
        self.critical = critical;
        self.rules = tripped;
        self.quiet_since = None;
    }
}

impl Incidents {
    /// Reads the stored incidents. A damaged file costs a repeated message at worst, so it does not stop the collector.
    pub(super) fn load(path: &Path) -> Result<Self> {
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            other => other.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let stored = serde_json::from_slice::<serde_json::Value>(&bytes);
        let version = stored.as_ref().ok().and_then(|value| value["version"].as_u64()).unwrap_or_default();
        ensure!(
            version <= u64::from(FORMAT_VERSION),
            "{} was written by a newer Toolwatch (format {version}); upgrade, or delete the file to forget open incidents",
            path.display()
        );
        Ok(stored.and_then(serde_json::from_value).unwrap_or_else(|error| {
            tracing::warn!(%error, path = %path.display(), "the alert state is damaged; open incidents will be announced again");
            Self::default()
        }))
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        let draft = path.with_extension("new");
        let mut file = std::fs::File::create(&draft)?;
        file.write_all(&serde_json::to_vec_pretty(self)?)?;
        file.sync_all()?;
        Ok(std::fs::rename(draft, path)?)
    }

    pub(super) fn open(&self) -> impl Iterator<Item = &Incident> {
        self.incidents.iter().filter(|incident| !incident.closed)
    }

    /// Applies one evaluation, in which only the rules in `judged` were looked at.
    pub(super) fn update(&mut self, mut breaches: Breaches, judged: &[Rule], now: Timestamp, settings: &Settings) {
        for incident in self.incidents.iter_mut().filter(|incident| !incident.closed) {
            incident.update(breaches.remove(&incident.subject).unwrap_or_default(), judged, now, settings);
            if incident.closed {
                let Subject { app, environment, tool } = &incident.subject;
                tracing::info!(app, environment, tool, "alert resolved");
            }
        }
        self.incidents.retain(|incident| {
            !incident.closed || incident.quiet_since.is_some_and(|at| between(at, now) < GIVE_UP_AFTER)
        });
        let room = MAX_INCIDENTS.saturating_sub(self.incidents.len());
        if breaches.len() > room {
            tracing::warn!(waiting = breaches.len() - room, "{MAX_INCIDENTS} incidents are open; further ones wait");
        }
        for (subject, rules) in breaches.into_iter().take(room) {
            let Subject { app, environment, tool } = &subject;
            tracing::warn!(app, environment, tool, rules = ?rules.values(), "alert firing");
            self.incidents.push(Incident::new(subject, rules, now));
        }
    }

    /// Adds an outage of the collector that is over to the collector's incident, or opens one for it.
    pub(super) fn note_outage(&mut self, since: Timestamp, summary: String, now: Timestamp, settings: &Settings) {
        let rules = [(Rule::CollectorDown, summary)].into();
        match self.incidents.iter_mut().find(|incident| !incident.closed && incident.subject == Subject::default()) {
            Some(incident) => incident.update(rules, &[], now, settings),
            None => self.incidents.push(Incident::new(Subject::default(), rules, since)),
        }
    }

    /// The incident whose message is due next: critical ones first, but never ahead of an older one about the same subject.
    pub(super) fn next_due(&self) -> Option<&Incident> {
        let due = || self.incidents.iter().filter(|incident| !incident.announced || incident.closed);
        let urgent = due().min_by_key(|incident| (incident.announced, !incident.critical))?;
        due().find(|incident| incident.subject == urgent.subject)
    }

    /// Records that the message which was due for `sent` is dealt with.
    pub(super) fn mark_sent(&mut self, sent: &Incident) {
        let Some(index) =
            self.incidents.iter().position(|incident| incident.subject == sent.subject && incident.since == sent.since)
        else {
            return;
        };
        if sent.announced {
            self.incidents.remove(index);
        } else {
            self.incidents[index].announced = true;
        }
    }

    /// With Slack off, nobody waits for a "resolved".
    pub(super) fn forget_closed(&mut self) {
        self.incidents.retain(|incident| !incident.closed);
    }
}

fn any_critical(rules: &BTreeMap<Rule, String>) -> bool {
    rules.keys().any(|rule| rule.is_critical())
}

/// The time from `earlier` to `later`, or none if the clock went back.
pub(super) fn between(earlier: Timestamp, later: Timestamp) -> Duration {
    Duration::try_from(later.duration_since(earlier)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;
    use Rule::{FastBurn, StaleCalls, ToolDown};

    /// Runs evaluations of (second, tripped rules) and lists the messages by the second in which they were due.
    fn messages(config: &str, steps: &[(i64, &[Rule])], judged: impl Fn(i64) -> Vec<Rule>) -> Vec<(i64, &'static str)> {
        let (mut incidents, mut sent) = (Incidents::default(), Vec::new());
        let settings = toml::from_str(config).unwrap();
        for &(second, rules) in steps {
            let tripped: BTreeMap<_, _> = rules.iter().map(|&rule| (rule, String::new())).collect();
            let breaches = Breaches::from_iter((!tripped.is_empty()).then(|| (Subject::default(), tripped)));
            incidents.update(breaches, &judged(second), Timestamp::from_second(second).unwrap(), &settings);
            while let Some(due) = incidents.next_due().cloned() {
                sent.push((second, if due.announced { "resolved" } else { "firing" }));
                incidents.mark_sent(&due);
            }
        }
        sent
    }

    fn all(_: i64) -> Vec<Rule> {
        Rule::iter().collect()
    }

    #[test]
    fn rules_that_come_and_go_and_flap_make_one_incident() {
        let steps: &[(i64, &[Rule])] = &[
            (0, &[StaleCalls]),
            (5, &[ToolDown, FastBurn]),
            (200, &[]),
            (230, &[FastBurn]),
            (300, &[]),
            (360, &[]),
            (400, &[]),
        ];
        assert_eq!(messages("", steps, all), [(0, "firing"), (360, "resolved")]);
    }

    #[test]
    fn an_old_warning_that_turns_critical_is_announced_again_unless_that_is_turned_off() {
        let steps: &[(i64, &[Rule])] = &[(0, &[StaleCalls]), (900, &[StaleCalls, ToolDown]), (905, &[ToolDown])];
        assert_eq!(messages("escalate_after = 'never'", steps, all), [(0, "firing")]);
        assert_eq!(messages("escalate_after = '20m'", steps, all), [(0, "firing")]);
        assert_eq!(messages("", steps, all), [(0, "firing"), (900, "firing")]);
    }

    #[test]
    fn each_outage_in_a_lasting_warning_is_news_but_a_relapse_is_not() {
        let steps: &[(i64, &[Rule])] = &[
            (0, &[StaleCalls, FastBurn]),
            (900, &[StaleCalls, FastBurn, ToolDown]),
            (1000, &[StaleCalls]),
            (1599, &[StaleCalls, ToolDown]),
            (1700, &[StaleCalls]),
            (2300, &[StaleCalls, ToolDown]),
            (2400, &[]),
            (2460, &[]),
        ];
        assert_eq!(messages("", steps, all), [(0, "firing"), (2300, "firing"), (2460, "resolved")]);
    }

    #[test]
    fn an_old_warning_about_the_collector_does_not_hide_its_crash() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let mut behind = Incident::new(Subject::default(), [(Rule::CollectorBehind, String::new())].into(), at(0));
        behind.announced = true;
        let mut incidents = Incidents { incidents: vec![behind], ..Incidents::default() };
        incidents.note_outage(at(900), String::new(), at(1000), &Settings::default());
        assert_eq!(incidents.next_due().unwrap().rules.keys().next(), Some(&Rule::CollectorDown));
        assert_eq!(incidents.open().count(), 1);
    }

    #[test]
    fn nothing_resolves_while_its_rule_cannot_be_judged() {
        let steps: &[(i64, &[Rule])] = &[(0, &[ToolDown]), (100, &[]), (500, &[]), (600, &[]), (660, &[])];
        let blind_for_a_while = |second| if (1..600).contains(&second) { Vec::new() } else { all(second) };
        assert_eq!(messages("", steps, blind_for_a_while), [(0, "firing"), (660, "resolved")]);
    }

    #[test]
    fn format_1_stays_readable_damage_is_survived_and_a_newer_format_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let load = |text: &str| {
            std::fs::write(file.path(), text).unwrap();
            Incidents::load(file.path())
        };
        let stored = r#"{"version": 1, "incidents": [{"app": "shop", "environment": "", "tool": "pay", "since": "2026-01-01T00:00:00Z",
            "rules": {"tool_down": "Tool down"}, "critical": true, "quiet_since": null, "closed": false, "announced": true}]}"#;
        assert_eq!(load(stored).unwrap().open().next().unwrap().subject.tool, "pay");
        assert_eq!(load(&stored[..40]).unwrap(), Incidents::default());
        assert!(load(r#"{"version": 2}"#).unwrap_err().to_string().contains("newer Toolwatch"));
    }
}
