//! One message, in words that suit every service. It tells one thing of one or more incidents of one app.

use url::Url;

use crate::alerts::incident::Incident;
use crate::alerts::links;
use crate::alerts::receipt::Event;
use crate::alerts::silence::Silence;
use crate::alerts::verdict::Ending;
use crate::alerts::words::{counted, lasting, one_line, place};
use crate::rules::{Level, Severity, Subject};

/// A message names this many incidents with their figures, and as many more by name alone.
const LISTED: usize = 20;

pub(super) struct Message {
    pub(super) event: Event,
    /// At least one. Those of the longest known tools come first.
    pub(super) incidents: Vec<Incident>,
    /// Names the alarm that it raises. A repeat of the message has the same key.
    pub(super) key: String,
    /// The keys of the alarms that it calls off.
    pub(super) called_off: Vec<String>,
    /// The silence that it tells of.
    pub(super) silence: Option<Silence>,
    /// The commonest error message among the first incident's calls.
    pub(super) error: Option<String>,
}

impl Message {
    pub(super) fn first(&self) -> &Incident {
        &self.incidents[0]
    }

    pub(super) fn severity(&self) -> Severity {
        self.incidents.iter().map(Incident::news_severity).max().unwrap_or_default()
    }

    /// What all its incidents have in common.
    pub(super) fn subject(&self) -> Subject {
        let first = &self.first().subject;
        let shared = |name: fn(&Subject) -> &String| {
            let is_shared = self.incidents.iter().all(|incident| name(&incident.subject) == name(first));
            if is_shared { name(first).clone() } else { String::new() }
        };
        Subject { app: first.app.clone(), environment: shared(|it| &it.environment), tool: shared(|it| &it.tool) }
    }

    pub(super) fn title(&self) -> String {
        let reasons = || self.incidents.iter().filter_map(|incident| incident.ended).map(|end| end.reason);
        let worst = self.incidents.iter().map(|incident| incident.headline()).min().unwrap_or(self.first().lead.rule);
        let what = match self.event {
            Event::Firing | Event::Escalated => worst.definition().title,
            Event::Silenced => "Silenced",
            Event::Eased => "No longer critical",
            Event::Ended if reasons().all(|reason| reason == Ending::Recovered) => "Resolved",
            Event::Ended if reasons().all(|reason| reason == Ending::Muted) => "Muted",
            Event::Ended => "Ended",
        };
        match &self.incidents[..] {
            [only] => format!("{what}: {}", place(&only.subject)),
            all => {
                let are_tools = all.iter().all(|incident| incident.subject.level() == Level::Tool);
                let count = counted(all.len() as f64, if are_tools { "tool" } else { "incident" });
                format!("{what}: {count} in {}", place(&self.subject().without_tool()))
            }
        }
    }

    /// What there is to say of one incident, a line each.
    fn news(&self, incident: &Incident) -> Vec<String> {
        let mut lines = match (self.event, incident.ended) {
            (Event::Silenced, _) => {
                vec!["It is not known to be mended. If it still fails then, you will hear again.".into()]
            }
            (Event::Ended, Some(end)) => {
                vec![format!(
                    "{} It lasted {}.",
                    end.reason.explained(),
                    lasting(end.at.duration_since(incident.since))
                )]
            }
            _ => incident.trips.iter().map(|trip| one_line(&trip.finding.summary)).collect(),
        };
        if self.event.is_alarm() && incident.trip(incident.headline()).is_none() {
            lines.insert(0, one_line(&incident.lead.opening));
        }
        lines
    }

    /// The body, as paragraphs of lines. No text from a device can start a line.
    pub(super) fn paragraphs(&self) -> Vec<Vec<String>> {
        let mut paragraphs = Vec::from_iter(self.silence.iter().map(|silence| {
            let by = silence.created_by.as_ref().map(|name| format!(" by {name}")).unwrap_or_default();
            let comment = if silence.comment.is_empty() { String::new() } else { format!(" {}", silence.comment) };
            vec![one_line(&format!("Silenced{by} until {}.{comment}", silence.until.strftime("%Y-%m-%d %H:%M UTC")))]
        }));
        let first = self.first();
        if let [_, _, ..] = self.incidents[..] {
            paragraphs.extend(self.list());
        } else {
            // A title may be too short for long names.
            let Subject { app, environment, tool } = &first.subject;
            let names = [("App", app), ("Environment", environment), ("Tool", tool), ("Host", &first.host)];
            let named = names.iter().filter(|(_, name)| !name.is_empty() && self.event.is_alarm());
            paragraphs.push(named.map(|(label, name)| format!("{label}: {}", one_line(name))).collect());
            paragraphs.push(self.news(first));
        }
        if let Some(cause) = first.cause.as_ref().filter(|cause| self.event.is_alarm() && cause.visits > 0) {
            let or_unset = |name: &str| if name.is_empty() { "not set".to_owned() } else { one_line(name) };
            let mut facts =
                Vec::from_iter((self.incidents.len() > 1).then(|| format!("For {}:", place(&first.subject))));
            facts.push(format!("Leading release: {}", or_unset(&cause.release)));
            facts.push(format!("Leading error type: {}", or_unset(&cause.error_type)));
            facts.push(format!("Visits hit: {}", cause.visits));
            facts.extend(self.error.iter().map(|error| format!("Error: {}", shortened(&one_line(error), 400))));
            paragraphs.push(facts);
        }
        paragraphs.retain(|lines| !lines.is_empty());
        paragraphs
    }

    fn list(&self) -> Vec<Vec<String>> {
        let shared = self.subject();
        let name = |Incident { subject, .. }: &Incident| {
            let name = if subject.tool.is_empty() { &subject.app } else { &subject.tool };
            let is_plain = subject.environment == shared.environment;
            shortened(&one_line(&if is_plain { name.clone() } else { format!("{name} ({})", subject.environment) }), 64)
        };
        let (listed, rest) = self.incidents.split_at(self.incidents.len().min(LISTED));
        let line =
            |incident| format!("• {}: {}", name(incident), self.news(incident).first().map_or("", String::as_str));
        let mut paragraphs = Vec::from_iter(listed.chunks(LISTED / 2).map(|some| some.iter().map(line).collect()));
        if !rest.is_empty() {
            let names = Vec::from_iter(rest.iter().take(LISTED).map(name)).join(", ");
            paragraphs.push(vec![format!(
                "And {} more: {names}{}",
                rest.len(),
                if rest.len() > LISTED { ", …" } else { "" }
            )]);
        }
        paragraphs
    }

    /// Its links into the console, each with its label.
    pub(super) fn links(&self, console: &Url) -> Vec<(&'static str, String)> {
        let (first, subject, is_alarm) = (self.first(), self.subject(), self.event.is_alarm());
        let since = self.incidents.iter().map(|incident| incident.since).min().unwrap_or(first.since);
        let paths = [
            ("Goals", links::goals(first)),
            ("Calls", links::calls(first)),
            ("Tool", links::tool(first)),
            ("Alerts", Some(links::alerts(&subject, since))),
            ("Runbook", is_alarm.then(|| links::runbook(first.headline()))),
            ("Silence", (is_alarm && !subject.app.is_empty()).then(|| links::silence(&subject))),
        ];
        paths
            .into_iter()
            .filter_map(|(label, path)| Some((label, format!("{}{}", links::base(console), path?))))
            .collect()
    }
}

/// At most `limit` characters of `text`.
pub(super) fn shortened(text: &str, limit: usize) -> String {
    if text.chars().count() <= limit { text.to_owned() } else { text.chars().take(limit - 1).chain(['…']).collect() }
}
