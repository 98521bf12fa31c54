//! The verdicts as metrics, which the exported rules forward. Only `toolwatch_incident` makes an alert's labels.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use prometheus::proto::MetricFamily;
use prometheus::{GaugeVec, IntCounterVec, Opts, Registry, Result};

use super::desk::Desk;
use super::incident::{Incident, Trip};
use super::links;
use super::words::one_line;
use crate::model::OVERFLOW;
use crate::rules::Subject;

/// Each series is an alert for Prometheus to work out. An app's further incidents share the tool `__overflow__`.
const SUBJECTS_PER_APP: usize = 200;
/// How long an escalation shows, so that every scrape and evaluation can see it.
const ESCALATION_SHOWN: SignedDuration = SignedDuration::from_mins(2);
/// A tool that was seen this long before its incident is not part of a flood.
const ESTABLISHED: SignedDuration = SignedDuration::from_mins(10);
/// Verdicts may be this much older than two intervals and still count as current.
const LEEWAY: Duration = Duration::from_secs(5);

/// The counter of tries at a message.
pub(super) fn delivery_counter() -> Result<IntCounterVec> {
    let name = Opts::new("toolwatch_alert_deliveries_total", "Tries at sending an alert, by their result.");
    IntCounterVec::new(name, &["destination", "result"])
}

/// The metrics as they stand at `now`.
pub(super) fn families(desk: &Desk, deliveries: &IntCounterVec, now: Timestamp) -> Result<Vec<MetricFamily>> {
    let registry = Registry::new();
    registry.register(Box::new(deliveries.clone()))?;
    registry.register(Box::new(desk.reading.clone()))?;
    let gauge = |name: &str, help: &str, labels: &[&str]| {
        let gauge = GaugeVec::new(Opts::new(format!("toolwatch_{name}"), help), labels)?;
        registry.register(Box::new(gauge.clone())).map(|()| gauge)
    };
    let of_subject = |name, help, more: &[&str]| gauge(name, help, &[&["app", "env", "tool"], more].concat());
    let tripped = of_subject("incident", "1 while the rule is tripped and not silenced.", &["rule", "severity"])?;
    let figure =
        of_subject("incident_figure", "The rule's latest figure. Shares are in percent.", &["rule", "summary"])?;
    let start = of_subject("incident_start_time_seconds", "When the incident began.", &[])?;
    let escalated = of_subject("incident_escalated", "1 just after the incident became worse.", &[])?;
    let details = ["rule", "summary", "release", "error_type", "calls_path", "established"];
    let info = of_subject("incident_info", "What a message says of the incident.", &details)?;
    let silenced = of_subject("silence", "1 while a silence lasts. An empty label matches any value.", &[])?;

    desk.read(|ledger| {
        for silence in ledger.silences.iter().filter(|silence| silence.lasts_until(now)) {
            set(&silenced, &silence.subject(), &[], 1.0);
        }
        let mut firing = Vec::from_iter(ledger.firing(now));
        firing.sort_by_key(|incident| desk.rank(incident));
        let (mut counts, mut described) = (BTreeMap::<&str, usize>::new(), BTreeSet::new());
        for incident in firing {
            let count = counts.entry(&incident.subject.app).or_default();
            *count += 1;
            let subject = match *count {
                ..=SUBJECTS_PER_APP => incident.subject.clone(),
                _ => Subject { app: incident.subject.app.clone(), environment: String::new(), tool: OVERFLOW.into() },
            };
            for trip in &incident.trips {
                set(&tripped, &subject, &[trip.rule.name(), trip.rule.definition().severity.into()], 1.0);
            }
            if incident.escalations > 0 && now.duration_since(incident.announced) < ESCALATION_SHOWN {
                set(&escalated, &subject, &[], 1.0);
            }
            // PromQL has its own words for what it judges itself.
            let trips = Vec::from_iter(incident.trips.iter().filter(|trip| !trip.rule.is_judged_by_promql()));
            if !trips.is_empty() && described.insert(subject.clone()) {
                trips.iter().for_each(|it| set(&figure, &subject, &[it.rule.name(), &it.opening], it.finding.figure));
                set(&start, &subject, &[], incident.since.as_second() as f64);
                let is_established = !desk.rank(incident).0 || incident.known_since + ESTABLISHED < incident.since;
                set(&info, &subject, &describe(incident, &trips, is_established).each_ref().map(String::as_str), 1.0);
            }
        }
    });

    let help = "The completed share of the visits that began the goal in the last hour that can be judged.";
    let completion = gauge("goal_completion_ratio", help, &["app", "env", "goal"])?;
    for (Subject { app, environment, .. }, goals) in desk.progress.borrow().iter() {
        for (goal, rate) in goals.iter().filter_map(|it| Some((&it.goal, it.rate?))) {
            completion.with_label_values(&[app, environment, goal]).set(rate);
        }
    }

    let standing = desk.standing.borrow();
    let failing =
        gauge("alert_destination_failing", "1 while the destination's last message has failed.", &["destination"])?;
    for destination in &desk.destinations {
        failing.with_label_values(&[&destination.name]).set(standing.failing.contains_key(&destination.name).into());
    }
    // A collector that has only just started says neither.
    let limit = 2 * desk.settings.interval.max(LEEWAY) + LEEWAY;
    let is_up = standing.current_at.is_some_and(|at| at.elapsed() < limit);
    if is_up || desk.started.elapsed() >= limit {
        let up = gauge("judge_up", "Whether this collector's verdicts are current.", &[])?;
        up.with_label_values::<&str>(&[]).set(is_up.into());
    }
    Ok(registry.gather())
}

fn set(gauge: &GaugeVec, Subject { app, environment, tool }: &Subject, more: &[&str], value: f64) {
    gauge.with_label_values(&[&[app.as_str(), environment, tool], more].concat()).set(value);
}

/// The summaries are those with which the rules tripped, so that the series does not change with every figure.
fn describe(incident: &Incident, trips: &[&Trip], is_established: bool) -> [String; 6] {
    let cause = incident.cause.clone().unwrap_or_default();
    [
        trips[0].rule.name().to_owned(),
        Vec::from_iter(trips.iter().map(|trip| trip.opening.as_str())).join("\n"),
        one_line(&cause.release),
        one_line(&cause.error_type),
        links::calls(incident).unwrap_or_default(),
        if is_established { "true" } else { "" }.to_owned(),
    ]
}
