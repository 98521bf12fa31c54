//! Sends one destination what it is owed.
//!
//! - The incidents of one app that are owed the same news share a message. For a little while after it, further ones
//!   gather for the next.
//! - A message is tried until it is taken, and one that keeps failing lets the others go first.
//! - It is recorded only once it was taken: a repeat is better than a loss.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use prometheus::{IntCounter, IntCounterVec};
use tokio_util::sync::CancellationToken;

use super::message::Message;
use super::post::{Failure, Poster};
use super::{pagerduty, slack, webhook};
use crate::alerts::desk::Desk;
use crate::alerts::file::Saved;
use crate::alerts::incident::Incident;
use crate::alerts::judge::FailingDestination;
use crate::alerts::ledger::Ledger;
use crate::alerts::receipt::{Audience, Delivery, Event, Receipt, owed};
use crate::config::{Destination, Service};
use crate::rules::{Rule, Scope, Severity};

/// Slack takes about one message a second, and PagerDuty two.
const PACE: Duration = Duration::from_secs(1);
/// Incidents gather for four passes of the judge, and never so long that an outage takes over 30 seconds to be told.
const LONGEST_GATHERING: Duration = Duration::from_secs(20);
/// What a service will not take is tried this seldom, in case someone has mended the cause on its side.
const AFTER_REFUSAL: Duration = Duration::from_secs(300);
const ERROR_TEXT_TIMEOUT: Duration = Duration::from_secs(5);

/// What incidents must share to be told in one message, the most urgent first. The text is an app, or a collector.
type Topic = (Event, Reverse<Severity>, String);

pub(in crate::alerts) struct Outbox {
    desk: Arc<Desk>,
    destination: Destination,
    poster: Poster,
    /// The counters of tries that were taken, and that failed.
    tries: [IntCounter; 2],
    held_until: BTreeMap<Topic, Instant>,
    failures: u32,
}

impl Outbox {
    pub(in crate::alerts) fn new(desk: Arc<Desk>, destination: Destination, counter: &IntCounterVec) -> Result<Self> {
        let tries = ["delivered", "failed"].map(|result| counter.with_label_values(&[&destination.name, result]));
        Ok(Self {
            poster: Poster::new(&destination)?,
            desk,
            destination,
            tries,
            held_until: BTreeMap::new(),
            failures: 0,
        })
    }

    /// A shutdown interrupts only the waits, so that a message which went out is also recorded.
    pub(in crate::alerts) async fn run(mut self, shutdown: CancellationToken) {
        let (mut saved, mut standing) = (self.desk.saved.subscribe(), self.desk.standing.subscribe());
        while !shutdown.is_cancelled() {
            if let Some((topic, message)) = self.next() {
                let pause = self.send(topic, message).await;
                shutdown.run_until_cancelled(tokio::time::sleep(pause)).await;
                continue;
            }
            // Silences and holds run out with no change to wake anyone.
            tokio::select! {
                _ = saved.changed() => {}
                _ = standing.changed() => {}
                () = tokio::time::sleep(PACE) => {}
                () = shutdown.cancelled() => {}
            }
        }
    }

    /// Whether it falls to this collector to tell this destination of the incident.
    fn is_ours(&self, incident: &Incident, collector: &str) -> bool {
        let (name, standing) = (&self.destination.name, self.desk.standing.borrow());
        let is_deliverer = standing.delivers.as_ref().is_some_and(|names| names.contains(name));
        let is_own = incident.collector.as_deref() == Some(collector);
        // By the time that a destination could be told that it is failing, it no longer is.
        let is_only_about_itself = incident.lead.rule == Rule::DeliveryFailing && incident.reported.iter().eq([name]);
        (is_deliverer || (is_own && standing.is_cut_off))
            && !is_only_about_itself
            && self.destination.scope.contains(&Scope::from(&incident.subject))
    }

    /// What is owed, by topic. Of a subject's incidents only the oldest is, so that its messages stay in order.
    fn owed<'a>(&self, saved: &'a Saved, now: Timestamp) -> BTreeMap<Topic, Vec<&'a Incident>> {
        let (ledger, Destination { name, severity, .. }) = (&saved.ledger, &self.destination);
        let mut incidents = Vec::from_iter(ledger.incidents.iter().filter(|it| self.is_ours(it, &saved.collector)));
        incidents.sort_by_key(|incident| (incident.is_open(), incident.since));
        let (mut topics, mut subjects) = (BTreeMap::<Topic, Vec<_>>::new(), BTreeSet::new());
        let hears_of_escalations = self.desk.settings.escalate_after.is_some();
        for incident in incidents {
            let silenced_until = ledger.last_silence(&incident.subject).map(|silence| silence.until);
            let audience =
                Audience { severity: *severity, hears_of_escalations, since: saved.destinations[name], silenced_until };
            if let Some(event) = owed(incident, self.receipt(ledger, incident), &audience, now)
                && subjects.insert((&incident.subject, &incident.collector))
            {
                let urgency = if event.is_alarm() { incident.news_severity() } else { Severity::Warning };
                let about = incident.collector.as_ref().unwrap_or(&incident.subject.app);
                topics.entry((event, Reverse(urgency), about.clone())).or_default().push(incident);
            }
        }
        topics
    }

    fn receipt<'a>(&self, ledger: &'a Ledger, incident: &Incident) -> Option<&'a Receipt> {
        ledger.receipts.get(&Receipt::id_of(&incident.id, &self.destination.name))
    }

    fn next(&mut self) -> Option<(Topic, Message)> {
        self.held_until.retain(|_, until| *until > Instant::now());
        let desk = self.desk.clone();
        let (saved, now) = (desk.saved.borrow(), Timestamp::now());
        let (ledger, topics) = (&saved.ledger, self.owed(&saved, now));
        if topics.is_empty() && self.failures > 0 {
            self.note_health(None);
        }
        let failures = |incident: &&Incident| self.receipt(ledger, incident).map_or(0, Receipt::failures);
        let ready = topics.into_iter().filter(|(topic, _)| !self.held_until.contains_key(topic));
        let (topic, mut incidents) = ready
            .min_by_key(|((event, urgency, _), all)| (all.iter().map(failures).min(), !event.is_alarm(), *urgency))?;
        incidents.sort_by_key(|incident| desk.rank(incident));
        if self.destination.service == Service::Webhook {
            incidents.truncate(webhook::MOST_INCIDENTS);
        }

        let first = incidents[0];
        let last_told =
            self.receipt(ledger, first).and_then(|it| it.deliveries.iter().rfind(|one| one.error.is_none()));
        let message = Message {
            event: topic.0,
            key: last_told
                .map_or_else(|| first.id.clone(), |told| format!("{}-{}", first.id, told.at.as_millisecond())),
            called_off: self.called_off(ledger, &incidents),
            silence: ledger.last_silence(&first.subject).filter(|_| topic.0 == Event::Silenced).cloned(),
            error: None,
            incidents: incidents.into_iter().cloned().collect(),
        };
        Some((topic, message))
    }

    /// The alarms that only these incidents still have.
    fn called_off(&self, ledger: &Ledger, incidents: &[&Incident]) -> Vec<String> {
        let ids = BTreeSet::from_iter(incidents.iter().map(|incident| &incident.id));
        let receipts = ledger.receipts.iter().filter(|receipt| receipt.destination == self.destination.name);
        let (ours, others): (Vec<_>, Vec<_>) = receipts.partition(|receipt| ids.contains(&receipt.incident));
        let [ours, others] = [ours, others].map(|all| BTreeSet::from_iter(all.into_iter().flat_map(|it| &it.alarms)));
        ours.difference(&others).map(|key| (*key).clone()).collect()
    }

    /// Tries the message once, records what became of it, and says how long to wait.
    async fn send(&mut self, topic: Topic, mut message: Message) -> Duration {
        message.error = self.error_text(&message).await;
        let (destination, console) = (&self.destination, &self.desk.console);
        let bodies = match destination.service {
            Service::Slack => vec![slack::body(&message, console)],
            Service::PagerDuty => pagerduty::bodies(&message, destination, console),
            Service::Webhook => vec![self.desk.read(|ledger| webhook::body(&message, ledger, console))],
        };
        let failure = self.poster.post(&bodies).await.err();
        self.tries[usize::from(failure.is_some())].inc();
        self.record(&message, failure.as_ref()).await;
        self.note_health(failure.as_ref());

        let Some(failure) = failure else {
            let is_cut =
                self.destination.service == Service::Webhook && message.incidents.len() == webhook::MOST_INCIDENTS;
            let gathering =
                if is_cut { Duration::ZERO } else { LONGEST_GATHERING.min(4 * self.desk.settings.interval) };
            self.held_until.insert(topic, Instant::now() + gathering);
            return PACE;
        };
        let pause = failure.pause(self.failures);
        self.held_until.extend(failure.is_final.then(|| (topic, Instant::now() + AFTER_REFUSAL)));
        tracing::warn!(
            destination = self.destination.name,
            "an alert was not delivered, and will be tried again: {failure}"
        );
        pause
    }

    /// Error messages are not kept with incidents, where an erasure would miss them.
    async fn error_text(&self, message: &Message) -> Option<String> {
        let Incident { subject, lead, .. } = message.first();
        let is_wanted = message.event.is_alarm() && !self.desk.standing.borrow().is_cut_off;
        let (calls, tools) = (lead.finding.calls.as_ref().filter(|_| is_wanted)?, [subject.tool.as_str()]);
        let query = self.desk.store.causes(&subject.app, &tools, calls);
        let causes = tokio::time::timeout(ERROR_TEXT_TIMEOUT, query).await.ok()?.ok()?;
        causes.into_iter().find(|cause| cause.is_of(subject)).map(|cause| cause.message).filter(|text| !text.is_empty())
    }

    async fn record(&self, message: &Message, failure: Option<&Failure>) {
        let (at, error) = (Timestamp::now(), failure.map(Failure::to_string));
        let note = |ledger: &mut Ledger| {
            for incident in &message.incidents {
                let fresh = || Receipt::new(incident, &self.destination.name);
                let mut receipt = self.receipt(ledger, incident).cloned().unwrap_or_else(fresh);
                let delivery = Delivery {
                    event: message.event,
                    round: incident.escalations,
                    severity: incident.news_severity(),
                    attempts: 0,
                    at,
                    error: error.clone(),
                };
                receipt.note(delivery, &message.key);
                ledger.receipts.put(receipt, at);
            }
            true
        };
        self.desk.change(note).await;
        self.desk.changed.notify_one();
    }

    fn note_health(&mut self, failure: Option<&Failure>) {
        self.failures = failure.map_or(0, |_| self.failures + 1);
        let (name, attempts) = (self.destination.name.clone(), self.failures);
        self.desk.standing.send_modify(|standing| {
            standing.failing.remove(&name);
            standing.failing.extend(failure.map(|failure| {
                (
                    name.clone(),
                    FailingDestination { name, attempts, is_refused: failure.is_final, error: failure.to_string() },
                )
            }));
        });
    }
}
