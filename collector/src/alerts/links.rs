//! Links into the console. They name the incident's own time, so that they show the same calls a day later.

use jiff::{SignedDuration, Timestamp};
use url::Url;
use url::form_urlencoded::Serializer;

use super::incident::Incident;
use crate::rules::{Level, Rule, Signal, Subject};

/// A link to an open incident shows this much of what follows its news.
const AFTERMATH: SignedDuration = SignedDuration::from_mins(15);

/// The console's address with no final slash, to which each path here can be added.
pub(super) fn base(console: &Url) -> &str {
    console.as_str().trim_end_matches('/')
}

fn path(page: &str, query: &[(&str, &str)]) -> String {
    let pairs = query.iter().filter(|(_, value)| !value.is_empty());
    format!("/{page}?{}", Serializer::new(String::new()).extend_pairs(pairs).finish())
}

pub(super) fn runbook(rule: Rule) -> String {
    format!("/runbooks#{}", rule.name())
}

fn names(Subject { app, environment, tool }: &Subject) -> [(&str, &str); 3] {
    [("app", app), ("environment", environment), ("tool", tool)]
}

/// The Alerts page, which says why each incident since that time ended, and what was sent.
pub(super) fn alerts(subject: &Subject, since: Timestamp) -> String {
    path("alerts", &[&names(subject)[..], &[("since", &to_the_second(since))]].concat())
}

/// The same page, with a silence filled in.
pub(super) fn silence(subject: &Subject) -> String {
    path("alerts", &[&names(subject)[..], &[("silence", "1h")]].concat())
}

/// The calls that the incident's lead rule counted. A collector has none, and a refused registration is no call.
pub(super) fn calls(incident: &Incident) -> Option<String> {
    let calls = incident.lead.finding.calls.as_ref();
    let outcome = match calls.map(|calls| calls.signal) {
        Some(Signal::Misses) => "deadline_missed",
        Some(Signal::InvalidInput) => "invalid_input",
        Some(Signal::Stale) => "stale",
        Some(Signal::Handled) => "handled",
        Some(Signal::FailedRegistrations) => return None,
        _ => "",
    };
    let only = match calls.map(|calls| calls.signal) {
        Some(Signal::Failures) => "failed",
        Some(Signal::NearDeadline) => "near_deadline",
        _ => "",
    };
    let validation = calls.filter(|calls| calls.signal == Signal::ValidationFailures).map_or("", |_| "failed");
    let group = calls.filter(|calls| calls.error_group != 0).map(|calls| format!("{:016x}", calls.error_group));
    let filters = [
        ("outcome", outcome),
        ("only", only),
        ("validation", validation),
        ("error_group", group.as_deref().unwrap_or_default()),
        ("release", calls.map_or("", |calls| &calls.release)),
    ];
    (incident.subject.level() != Level::Collector).then(|| traffic("calls", incident, &filters))
}

/// The Goals page, from a day before a goal fell.
pub(super) fn goals(incident: &Incident) -> Option<String> {
    let trip = incident.trip(Rule::GoalDropped)?;
    let since = to_the_second(trip.finding.began.unwrap_or(trip.since) - SignedDuration::from_hours(24));
    Some(path("goals", &[&names(&incident.subject)[..], &[("since", &since)]].concat()))
}

pub(super) fn tool(incident: &Incident) -> Option<String> {
    (incident.subject.level() == Level::Tool).then(|| traffic("tool", incident, &[]))
}

fn traffic(page: &str, incident: &Incident, more: &[(&str, &str)]) -> String {
    let lead = &incident.lead;
    let window_start = lead.since.min(incident.since) - lead.rule.definition().kind.evidence_window().length();
    let first_call = incident.cause.as_ref().and_then(|cause| cause.first_call);
    let since = first_call.or(lead.finding.calls.as_ref().map(|calls| calls.from)).unwrap_or(window_start);
    let until = incident.ended.map_or(lead.since + AFTERMATH, |end| end.at.max(since) + SignedDuration::from_secs(1));
    let (since, until) = (to_the_second(since), to_the_second(until));
    path(page, &[&names(&incident.subject)[..], more, &[("since", &since), ("until", &until)]].concat())
}

fn to_the_second(time: Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}
