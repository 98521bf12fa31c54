//! Feeds the lint rules from stored descriptors and traffic, and says of each finding where it was and
//! whether it is still live.

mod declared;
mod evidence;
mod live;
mod screens;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

pub(super) use self::declared::parse;
pub(super) use self::evidence::Evidence;
use self::live::Live;
use super::activity::{Activity, enforces_deadline, unheard_successes, whole};
use crate::config::Config;
use crate::lint::{self, Finding, Rule, Severity, Traffic};
use crate::store::read::{Sighting, Sign, ToolEvents, Totals};

/// A finding in stored data.
#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "StoredFinding")]
pub(super) struct Found {
    pub(super) app: String,
    #[serde(flatten)]
    pub(super) finding: Finding,
    /// Whether what is live in some environment has it, at the end of the range.
    pub(super) current: bool,
    /// Those environments.
    environments: BTreeSet<String>,
    /// The releases that had it in the range, by name.
    releases: BTreeSet<String>,
    #[schemars(with = "String")]
    last_seen: Timestamp,
}

pub(super) struct Judged {
    pub(super) findings: Vec<Found>,
    /// The descriptors in use, by tool and fingerprint.
    pub(super) live: BTreeSet<(String, String)>,
}

/// Findings in the order in which they came, each once.
#[derive(Default)]
struct Ledger {
    findings: Vec<Found>,
    places: HashMap<(String, String, Rule, String), usize>,
}

impl Ledger {
    fn enter(&mut self, finding: &Finding, seen: &Sighting, is_live: bool) {
        // A finding stays the same one when a length or a count in it changes.
        let wording = finding.message.split(' ').filter(|word| word.parse::<u64>().is_err()).collect();
        let place = *self
            .places
            .entry((seen.app.clone(), finding.tool.clone(), finding.rule, wording))
            .or_insert(self.findings.len());
        if place == self.findings.len() {
            self.findings.push(Found {
                app: seen.app.clone(),
                finding: finding.clone(),
                current: false,
                environments: BTreeSet::new(),
                releases: BTreeSet::new(),
                last_seen: seen.until,
            });
        }
        let found = &mut self.findings[place];
        if is_live && !found.current {
            (found.finding, found.current) = (finding.clone(), true);
        }
        found.environments.extend((is_live && !seen.environment.is_empty()).then(|| seen.environment.clone()));
        found.releases.extend((!seen.release.is_empty()).then(|| seen.release.clone()));
        found.last_seen = found.last_seen.max(seen.until);
    }
}

pub(super) fn judge(config: &Config, activity: &Activity, evidence: &Evidence) -> Judged {
    let mut ledger = Ledger::default();
    let live = judge_descriptors(evidence, &mut ledger);
    let mut by_tool = HashMap::<_, Vec<_>>::new();
    for seen in &evidence.sightings {
        by_tool.entry((&seen.app, &seen.tool)).or_default().push(seen);
    }
    for ((app, tool), (totals, events)) in activity {
        let sightings = by_tool.get(&(app, tool)).map_or(&[][..], Vec::as_slice);
        for finding in lint::traffic(&traffic(config, tool, totals, events)) {
            for seen in sightings.iter().filter(|seen| shows(config, seen, &finding)) {
                // A tool that was renamed or removed within a release takes its findings along.
                let descriptors =
                    sightings.iter().filter(|other| other.sign == Sign::Descriptor && other.release == seen.release);
                let mut in_use =
                    descriptors.map(|other| live.contains(&(tool.clone(), other.fingerprint.clone()))).peekable();
                let is_offered = !seen.release.is_empty() || in_use.peek().is_none() || in_use.any(|in_use| in_use);
                ledger.enter(&finding, seen, is_offered && live_at(evidence, seen).runs(&seen.release, seen.until));
            }
        }
    }
    ledger.findings.retain(|found| !config.ignores(&found.app, &found.finding));
    Judged { findings: ledger.findings, live }
}

fn live_at<'a>(evidence: &'a Evidence, seen: &Sighting) -> &'a Live {
    &evidence.live[&(seen.app.clone(), seen.environment.clone())]
}

/// Judges each release in each environment by itself, and gives the descriptors that are in use.
fn judge_descriptors(evidence: &Evidence, ledger: &mut Ledger) -> BTreeSet<(String, String)> {
    let texts: HashMap<_, _> = evidence.versions.iter().map(|it| ((&it.app, &it.tool, &it.fingerprint), it)).collect();
    let of_sign = |sign| evidence.sightings.iter().filter(move |seen| seen.sign == sign);
    let called: BTreeSet<_> =
        of_sign(Sign::Called).map(|it| (&it.app, &it.environment, &it.release, &it.tool)).collect();
    let (mut releases, mut in_use) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for seen in of_sign(Sign::Descriptor) {
        // A page may have registered the tool before the range, and call it within.
        if seen.until < evidence.since && !called.contains(&(&seen.app, &seen.environment, &seen.release, &seen.tool)) {
            continue;
        }
        match texts.get(&(&seen.app, &seen.tool, &seen.fingerprint)) {
            Some(version) => {
                releases.entry((&seen.app, &seen.environment, &seen.release)).or_default().push((seen, *version))
            }
            None if live_at(evidence, seen).runs(&seen.release, seen.until) => {
                in_use.insert((seen.tool.clone(), seen.fingerprint.clone()));
            }
            None => {}
        }
    }
    for ((_, _, release), all) in releases {
        let live = live_at(evidence, all[0].0);
        let kept = Vec::from_iter(all.iter().copied().filter(|(seen, old)| {
            live.runs(release, seen.until) && !all.iter().any(|(_, new)| live.replaces(release, new, old))
        }));
        in_use.extend(kept.iter().map(|(seen, _)| (seen.tool.clone(), seen.fingerprint.clone())));
        let past = if kept.len() < all.len() { &all[..] } else { &[] };
        for (tools, is_live) in [(&kept[..], true), (past, false)] {
            let versions = Vec::from_iter(tools.iter().map(|(_, version)| *version));
            for (index, finding) in declared::judge(&versions, &live.screens) {
                ledger.enter(&finding, tools[index.unwrap_or(0)].0, is_live);
            }
        }
    }
    in_use
}

/// Whether a sighting is one of those that a finding from traffic counted.
fn shows(config: &Config, seen: &Sighting, finding: &Finding) -> bool {
    match (finding.rule, seen.sign) {
        (Rule::LateSuccess, Sign::LateSuccess) => {
            seen.device.is_some_and(|device| enforces_deadline(config, &seen.app, device))
                == (finding.severity == Severity::Error)
        }
        (Rule::IsErrorIgnored, Sign::IsError)
        | (Rule::ContentIgnored, Sign::NonText)
        | (Rule::NeverCalled, Sign::Registered)
        | (Rule::Unmonitored, Sign::Unmonitored)
        | (Rule::RegistrationCaptured, Sign::Unlisted)
        | (Rule::AcceptsInvalidInput, Sign::AcceptedInvalid)
        | (Rule::SuspectedStale, Sign::FailedAway) => true,
        _ => false,
    }
}

fn traffic(config: &Config, tool: &str, totals: &Totals, events: &ToolEvents) -> Traffic {
    let unheard = unheard_successes(config, events);
    Traffic {
        tool: tool.to_owned(),
        calls: whole(totals.calls),
        registrations: events.registrations,
        unmonitored_registrations: events.unmonitored_registrations,
        unlisted_registrations: events.unlisted_registrations,
        glasses_is_error: whole(totals.glasses_is_error),
        glasses_non_text: whole(totals.glasses_non_text),
        accepted_invalid: whole(totals.accepted_invalid),
        late_successes: unheard,
        slow_successes: events.late_successes.values().sum::<u64>() - unheard,
        home_calls: whole(totals.home),
        home_failures: whole(totals.home_failures),
        away_calls: whole(totals.away),
        away_failures: whole(totals.away_failures),
        scoped: events.scoped,
    }
}
