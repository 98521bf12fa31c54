//! What one destination has been told of one incident, and so what it is owed.
//!
//! Nothing is queued. The next message follows from the incident and the receipt alone, so any collector that has both
//! can carry on where another stopped.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::incident::Incident;
use super::verdict::Ending;
use crate::rules::Severity;

/// For this long after an incident has ended, its messages are still tried.
pub(super) const GIVE_UP_AFTER: SignedDuration = SignedDuration::from_hours(24);
const DELIVERIES_KEPT: usize = 20;

/// What a message says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Event {
    /// An incident has opened, or a silence has ended while it was open.
    Firing,
    /// It has become worse.
    Escalated,
    /// A silence now covers it.
    Silenced,
    /// It is no longer as severe as the destination asks.
    Eased,
    /// It is over.
    Ended,
}

impl Event {
    /// Whether it asks for someone's attention.
    pub(super) fn is_alarm(self) -> bool {
        self <= Self::Escalated
    }
}

/// One message, and what became of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Delivery {
    /// What it said.
    pub(super) event: Event,
    /// The incident's escalations at that time.
    pub(super) round: u32,
    /// And its severity.
    pub(super) severity: Severity,
    /// How often it was tried.
    pub(super) attempts: u32,
    /// The last try.
    pub(super) at: Timestamp,
    /// Why that failed, if it did.
    pub(super) error: Option<String>,
}

/// The messages about one incident to one destination.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Receipt {
    /// The incident's id.
    pub(super) incident: String,
    /// The incident's app, for the tokens that may see only some.
    pub(super) app: String,
    /// The destination's name.
    pub(super) destination: String,
    /// Oldest first. Only the last can have failed.
    pub(super) deliveries: Vec<Delivery>,
    /// The keys of the alarms that have not been called off. Incidents that were announced together share one.
    pub(super) alarms: Vec<String>,
}

/// What decides a message besides the incident and the receipt.
pub(super) struct Audience {
    /// The least that the destination takes.
    pub(super) severity: Severity,
    /// Whether a warning that turns critical is news at all.
    pub(super) hears_of_escalations: bool,
    /// Since when it has been configured.
    pub(super) since: Timestamp,
    /// The end of the last silence that covers the incident, past or present.
    pub(super) silenced_until: Option<Timestamp>,
}

impl Receipt {
    /// One with no message yet.
    pub(super) fn new(incident: &Incident, destination: &str) -> Self {
        let (app, destination) = (incident.subject.app.clone(), destination.to_owned());
        Self { incident: incident.id.clone(), app, destination, ..Self::default() }
    }

    /// Its id in the ledger.
    pub(super) fn id_of(incident: &str, destination: &str) -> String {
        format!("{incident}/{destination}")
    }

    /// How often the message that is owed has failed.
    pub(super) fn failures(&self) -> u32 {
        self.deliveries.last().filter(|last| last.error.is_some()).map_or(0, |last| last.attempts)
    }

    /// Notes a try at a message that had the key `alarm`.
    pub(super) fn note(&mut self, mut delivery: Delivery, alarm: &str) {
        delivery.attempts = self.failures() + 1;
        self.deliveries.retain(|earlier| earlier.error.is_none());
        match (&delivery.error, delivery.event.is_alarm()) {
            (None, true) => self.alarms.push(alarm.to_owned()),
            (None, false) => self.alarms.clear(),
            (Some(_), _) => {}
        }
        self.deliveries.push(delivery);
        self.deliveries.drain(..self.deliveries.len().saturating_sub(DELIVERIES_KEPT));
    }
}

/// The message that a destination is owed now.
pub(super) fn owed(incident: &Incident, receipt: Option<&Receipt>, to: &Audience, now: Timestamp) -> Option<Event> {
    let told = receipt.and_then(|receipt| receipt.deliveries.iter().rfind(|delivery| delivery.error.is_none()));
    let alarm = told.filter(|told| told.event.is_alarm());
    let missed_escalation = alarm.is_some_and(|alarm| alarm.round < incident.escalations);
    // What came and went within a silence stays unsaid.
    let is_silenced = to.silenced_until.is_some_and(|until| incident.troubled_until().unwrap_or(now) < until);
    let was_severe = incident.worst_severity() >= to.severity;
    if let Some(end) = incident.ended {
        let is_worth_telling =
            was_severe && !is_silenced && !matches!(end.reason, Ending::Muted | Ending::RuleOff | Ending::Ignored);
        return match told.map(|told| told.event) {
            _ if now.duration_since(end.at) > GIVE_UP_AFTER => None,
            Some(Event::Ended | Event::Eased) => None,
            Some(_) if missed_escalation && is_worth_telling => Some(Event::Escalated),
            Some(_) => Some(Event::Ended),
            None => (is_worth_telling && (receipt.is_some() || end.at >= to.since)).then_some(Event::Firing),
        };
    }
    match alarm {
        _ if is_silenced => alarm.map(|_| Event::Silenced),
        None if incident.severity() >= to.severity => Some(Event::Firing),
        None => (was_severe && receipt.is_some() && told.is_none()).then_some(Event::Firing),
        Some(_) if incident.severity() < to.severity => Some(Event::Eased),
        // The incident may take this for a flap of an outage that a silence kept from this destination.
        Some(alarm) if alarm.severity < incident.severity() && to.hears_of_escalations => Some(Event::Escalated),
        Some(_) => missed_escalation.then_some(Event::Escalated),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::alerts::incident::Trip;
    use crate::alerts::verdict::{Finding, Verdict};
    use crate::rules::Rule::{self, StaleCalls, ToolDown};
    use crate::rules::Subject;

    /// Runs passes of (second, tripped rules) on an incident that opens as a warning, and lists the messages.
    fn told(severity: Severity, silence: std::ops::Range<i64>, passes: &[(i64, &[Rule])]) -> Vec<(i64, Event)> {
        let at = |second| Timestamp::from_second(second).unwrap();
        let first = Trip::new(StaleCalls, Finding::default(), at(0));
        let mut incident = Incident::open(Subject::default(), vec![first], "").unwrap();
        let (mut receipt, mut sent) = (None::<Receipt>, Vec::new());
        for &(second, tripped) in passes {
            let verdict =
                |rule| if tripped.contains(&rule) { Verdict::Tripped(Finding::default()) } else { Verdict::Healthy };
            let settings = toml::from_str("resolve_after = '10s'").unwrap();
            incident.advance([ToolDown, StaleCalls].map(|rule| (rule, verdict(rule))).into(), at(second), &settings);
            let silenced_until = (second >= silence.start).then(|| at(silence.end));
            let audience = Audience { severity, hears_of_escalations: true, since: at(0), silenced_until };
            while let Some(event) = owed(&incident, receipt.as_ref(), &audience, at(second)) {
                let (round, severity) = (incident.escalations, incident.news_severity());
                let delivery = Delivery { event, round, severity, attempts: 0, at: at(second), error: None };
                receipt.get_or_insert_default().note(delivery, "");
                sent.push((second, event));
            }
        }
        sent
    }

    const WARNING: &[Rule] = &[StaleCalls];
    const DOWN: &[Rule] = &[ToolDown, StaleCalls];

    #[test]
    fn a_pager_hears_of_each_outage_and_a_channel_of_the_whole_incident() {
        use Event::{Eased, Ended, Escalated, Firing};
        let passes = [(0, WARNING), (5, DOWN), (20, WARNING), (30, WARNING), (40, DOWN), (50, &[]), (60, &[])];
        assert_eq!(told(Severity::Warning, 0..0, &passes), [(0, Firing), (5, Escalated), (60, Ended)]);
        assert_eq!(told(Severity::Critical, 0..0, &passes), [(5, Firing), (30, Eased), (40, Firing), (60, Ended)]);
    }

    #[test]
    fn what_is_still_broken_when_a_silence_ends_pages_then_and_nothing_else_does() {
        use Event::{Firing, Silenced};
        let broken = [(0, WARNING), (10, DOWN), (99, DOWN), (100, DOWN)];
        assert_eq!(told(Severity::Warning, 0..100, &broken), [(100, Firing)]);
        assert_eq!(told(Severity::Warning, 10..100, &broken), [(0, Firing), (10, Silenced), (100, Firing)]);
        assert_eq!(told(Severity::Warning, 0..100, &[(0, DOWN), (95, &[]), (100, &[]), (110, &[])]), []);

        let eased_and_back = [(0, DOWN), (50, WARNING), (60, WARNING), (100, WARNING), (200, DOWN), (205, DOWN)];
        assert_eq!(told(Severity::Warning, 0..100, &eased_and_back), [(100, Firing), (200, Event::Escalated)]);
    }
}
