//! Incidents as the API and webhooks give them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::incident::{Incident, Trip};
use super::ledger::Ledger;
use super::links;
use super::receipt::{Delivery, Event, GIVE_UP_AFTER, Receipt};
use super::verdict::Ending;
use crate::rules::{Rule, Severity, Subject};

/// A rule that is tripped now, and not silenced.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Firing {
    /// The rule's name, which is also its anchor in the runbooks.
    rule: Rule,
    /// Empty for a rule about the collector.
    app: String,
    /// Empty where the app sets none.
    environment: String,
    /// Empty for a rule about a whole app or the collector.
    tool: String,
    /// The measured figure against its threshold.
    summary: String,
    /// When the incident began.
    #[schemars(with = "String")]
    since: Timestamp,
}

impl Firing {
    pub(super) fn all(incident: &Incident) -> impl Iterator<Item = Self> {
        incident.trips.iter().map(|trip| {
            let Subject { app, environment, tool } = incident.subject.clone();
            Self {
                rule: trip.rule,
                app,
                environment,
                tool,
                summary: trip.finding.summary.clone(),
                since: incident.since,
            }
        })
    }
}

/// All that is or was wrong with one tool, one app or one collector.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Incident")]
pub struct IncidentView {
    id: String,
    /// Empty for an incident about a collector.
    app: String,
    environment: String,
    /// Empty for an incident about a whole app or a collector.
    tool: String,
    /// The most serious rule that it has tripped.
    rule: Rule,
    /// Of its most serious rule now or, once it has ended, at its worst.
    severity: Severity,
    #[schemars(with = "String")]
    since: Timestamp,
    /// Null while it is open.
    #[schemars(with = "Option<String>")]
    ended: Option<Timestamp>,
    /// Why it ended. Only `recovered` says that things are well.
    reason: Option<Ending>,
    /// The same as a sentence.
    explanation: Option<&'static str>,
    /// The id of the silence that covers it now.
    silence: Option<String>,
    /// The rules that it trips, or tripped last.
    rules: Vec<TrippedRule>,
    /// The commonest release among the calls that tripped `rule`.
    release: Option<String>,
    /// Their commonest error type.
    error_type: Option<String>,
    /// How many visits they came from.
    visits: Option<u64>,
    /// The console's page with those calls.
    calls_path: Option<String>,
    /// The tool's page at that time.
    tool_path: Option<String>,
    /// The latest twenty messages to each destination, oldest first.
    deliveries: Vec<DeliveryView>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct TrippedRule {
    rule: Rule,
    severity: Severity,
    /// Its figure against its threshold, when it last held.
    summary: String,
    #[schemars(with = "String")]
    since: Timestamp,
}

/// One message to one destination.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Delivery")]
struct DeliveryView {
    destination: String,
    event: Event,
    state: DeliveryState,
    attempts: u32,
    /// The last try.
    #[schemars(with = "String")]
    at: Timestamp,
    /// Why that failed.
    error: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum DeliveryState {
    Delivered,
    Failing,
    GivenUp,
}

impl IncidentView {
    pub(super) fn of(incident: &Incident, ledger: &Ledger, now: Timestamp) -> Self {
        let Subject { app, environment, tool } = incident.subject.clone();
        let (lead, cause, end) = (&incident.lead, incident.cause.as_ref().filter(|it| it.visits > 0), incident.ended);
        let delivery = |receipt: &Receipt, Delivery { event, attempts, at, error, .. }: Delivery| {
            let state = match error {
                None => DeliveryState::Delivered,
                Some(_) if end.is_some_and(|end| now.duration_since(end.at) > GIVE_UP_AFTER) => DeliveryState::GivenUp,
                Some(_) => DeliveryState::Failing,
            };
            DeliveryView { destination: receipt.destination.clone(), event, state, attempts, at, error }
        };
        let receipts = ledger.receipts.under(Receipt::id_of(&incident.id, ""));
        let rule = |trip: &Trip| TrippedRule {
            rule: trip.rule,
            severity: trip.rule.definition().severity,
            summary: trip.finding.summary.clone(),
            since: trip.since,
        };
        let former_lead = (end.is_some() && incident.trip(lead.rule).is_none()).then_some(lead);
        Self {
            id: incident.id.clone(),
            app,
            environment,
            tool,
            rule: lead.rule,
            severity: if end.is_some() { incident.worst_severity() } else { incident.severity() },
            since: incident.since,
            ended: end.map(|end| end.at),
            reason: end.map(|end| end.reason),
            explanation: end.map(|end| end.reason.explained()),
            silence: ledger.silence(&incident.subject, now).filter(|_| end.is_none()).map(|silence| silence.id.clone()),
            rules: former_lead.into_iter().chain(&incident.trips).map(rule).collect(),
            release: cause.map(|cause| cause.release.clone()).filter(|release| !release.is_empty()),
            error_type: cause.map(|cause| cause.error_type.clone()).filter(|name| !name.is_empty()),
            visits: cause.map(|cause| cause.visits),
            calls_path: links::calls(incident),
            tool_path: links::tool(incident),
            deliveries: receipts.flat_map(|it| it.deliveries.iter().map(|one| delivery(it, one.clone()))).collect(),
        }
    }
}
