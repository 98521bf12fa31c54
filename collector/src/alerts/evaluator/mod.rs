//! The loop that keeps a collector's verdicts current.
//!
//! - The longest-running live collector judges apps and tools, and writes down what it finds. The others read that.
//! - Every collector judges its own health, with or without ClickHouse.
//! - While nothing arrives, a pass asks ClickHouse nothing beyond the heartbeat.

mod causes;
mod goals;
mod liveness;
mod peers;
mod reader;
mod releases;
mod review;
mod vitals;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use self::liveness::Liveness;
use self::peers::{BEAT_EVERY, LEASE, Peers, Report};
use self::reader::Reader;
use self::vitals::Vitals;
use super::desk::Desk;
use super::incident::{End, Incident};
use super::judge::{Facts, judge_collector, judge_traffic};
use super::ledger::{Ledger, REMEMBERED};
use super::verdict::Ending;
use crate::metrics::Metrics;
use crate::rules::Subject;
use crate::store::alerting::{Pulse, RecordFilter, RecordKind};

/// Heartbeats and the collector's own health are seen to at least this often, whatever the interval.
const LONGEST_TICK: Duration = Duration::from_secs(5);
const PASS_TIMEOUT: Duration = Duration::from_secs(20);
/// A write may show later than one that began after it, so each reading goes back this much further than the last.
const OVERLAP: SignedDuration = SignedDuration::from_secs(30);
/// Other collectors learn of a new figure this often at most, and of an unchanged one that often.
const REWRITE: [SignedDuration; 2] = [SignedDuration::from_mins(1), SignedDuration::from_hours(1)];

pub(super) struct Evaluator {
    desk: Arc<Desk>,
    id: String,
    liveness: Liveness,
    vitals: Vitals,
    /// `None` until ClickHouse has answered, and after it has failed.
    member: Option<Member>,
    cut_off: Option<Timestamp>,
}

/// What holds while this collector's heartbeats have no gap.
struct Member {
    beat_at: Instant,
    report: Report,
    pulse: Pulse,
    peers: Peers,
    /// How many spans it had stored when it took that pulse.
    stored: u64,
    reader: Reader,
    judged_at: Option<Instant>,
}

impl Evaluator {
    pub(super) fn new(desk: Arc<Desk>, metrics: Arc<Metrics>, data_dir: &Path) -> Result<Self> {
        let liveness = Liveness::new(data_dir, &desk.settings)?;
        Ok(Self { id: desk.collector(), desk, liveness, vitals: Vitals::new(metrics), member: None, cut_off: None })
    }

    pub(super) async fn run(mut self, shutdown: CancellationToken) {
        self.desk.save().await;
        self.judge_itself(self.liveness.crashed()).await;
        shutdown.run_until_cancelled(self.watch()).await;
        self.liveness.stop();
        // Another collector need not wait for the lease to run out.
        if let Some(Member { report, peers, .. }) = self.member {
            let report = Report { has_left: true, ..report }.to_json();
            _ = self.desk.share().await;
            _ = self.desk.store.beat(&self.id, peers.member_since, &report).await;
        }
    }

    async fn watch(&mut self) {
        loop {
            let next = tokio::time::Instant::now() + self.desk.settings.interval.min(LONGEST_TICK);
            self.liveness.beat();
            self.pass().await;
            self.judge_itself(None).await;
            loop {
                if self.member.is_some() {
                    // The next pass tries again, and reports the cause.
                    _ = self.desk.share().await;
                }
                if tokio::time::timeout_at(next, self.desk.changed.notified()).await.is_err() {
                    break;
                }
            }
        }
    }

    /// A collector whose pass fails joins anew, and so leaves judging and delivering to any that works.
    async fn pass(&mut self) {
        let began = Timestamp::now();
        let member = self.member.take().filter(|member| member.beat_at.elapsed() < LEASE);
        match timeout(PASS_TIMEOUT, self.take_part(member)).await.context("ClickHouse did not answer in time").flatten()
        {
            Ok(member) => (self.member, self.cut_off) = (Some(member), None),
            Err(error) => {
                if self.cut_off.is_none() {
                    tracing::warn!(
                        "alerts cannot use ClickHouse; until they can, only the collector is watched: {error:#}"
                    );
                }
                self.cut_off.get_or_insert(began);
                self.desk.standing.send_modify(|standing| {
                    standing.is_cut_off = true;
                    standing
                        .delivers
                        .get_or_insert_with(|| self.desk.destinations.iter().map(|it| it.name.clone()).collect());
                });
            }
        }
    }

    async fn take_part(&mut self, member: Option<Member>) -> Result<Member> {
        self.desk.share().await?;
        let report = self.vitals.report(&self.desk);
        let mut member = match member {
            Some(member) => self.keep_up(member, &report).await?,
            None => self.join(&report).await?,
        };
        let is_behind = report.is_behind || member.peers.others.iter().any(|other| other.is_behind);
        if !member.peers.is_judge {
            member.reader = Reader::default();
        } else if member.judged_at.is_none_or(|at| at.elapsed() + LONGEST_TICK > self.desk.settings.interval) {
            member.judged_at = Some(Instant::now());
            self.judge(&mut member, &report, is_behind).await?;
        }
        self.desk.standing.send_modify(|standing| {
            (standing.delivers, standing.is_cut_off) = (Some(member.peers.delivers.clone()), false);
            standing.has_company = !member.peers.others.is_empty();
            standing.current_at = if report.is_behind { standing.current_at } else { Some(Instant::now()) };
        });
        Ok(member)
    }

    async fn join(&self, report: &Report) -> Result<Member> {
        let (store, stored, beat_at, now) = (&self.desk.store, self.vitals.stored(), Instant::now(), Timestamp::now());
        store.beat(&self.id, None, &report.to_json()).await?;
        let pulse = store.pulse().await?;
        // Apart, so that a flood of incidents cannot push a silence past the limit.
        let (mut records, since) = (Vec::new(), now - REMEMBERED);
        for kind in [RecordKind::Incident, RecordKind::Silence] {
            let all = RecordFilter { kind, subject: Subject::default(), since, until: None, limit: 100_000 };
            records.extend(store.records(&all).await?);
        }
        let renew = |ledger: &mut Ledger| {
            ledger.renew(&records, now);
            true
        };
        self.desk.change(renew).await;
        let peers = Peers::of(&self.id, report, &pulse);
        Ok(Member { beat_at, report: report.clone(), pulse, peers, stored, reader: Reader::default(), judged_at: None })
    }

    async fn keep_up(&self, mut member: Member, report: &Report) -> Result<Member> {
        let (store, stored) = (&self.desk.store, self.vitals.stored());
        let is_due = member.beat_at.elapsed() + LONGEST_TICK / 10 >= BEAT_EVERY;
        if is_due {
            (member.beat_at, member.report) = (Instant::now(), report.clone());
            store.beat(&self.id, member.peers.member_since, &report.to_json()).await?;
        }
        if is_due || stored != member.stored || !member.peers.others.is_empty() {
            let pulse = store.pulse().await?;
            if pulse.records != member.pulse.records {
                let records = store.changed_records(member.pulse.now - OVERLAP).await?;
                self.desk.change(|ledger| ledger.merge(&records)).await;
            }
            member.peers = Peers::of(&self.id, report, &pulse);
            (member.pulse, member.stored) = (pulse, stored);
        }
        Ok(member)
    }

    async fn judge(&self, member: &mut Member, own: &Report, is_behind: bool) -> Result<()> {
        member.reader.update(&self.desk, &member.pulse).await?;
        let (now, reports) = (Timestamp::now(), || member.peers.others.iter().chain([own]));
        let refusals = Vec::from_iter(reports().flat_map(|report| report.refusals.clone()));
        let listening = SignedDuration::from_secs(reports().map(|report| report.listening).max().unwrap_or(0));
        let Reader { recent, review, ignored, .. } = &member.reader;
        let facts = Facts { now, recent, review, ignored, refusals: &refusals, listening, is_behind };
        let mut incidents = self.desk.read(|ledger| {
            let mut incidents = judge_traffic(&self.desk.settings, &facts, ledger.incidents.iter());
            let is_orphan =
                |it: &&Incident| it.is_open() && it.collector.as_ref().is_some_and(|id| member.peers.is_gone(id));
            let ended = Some(End { at: now, reason: Ending::CollectorGone });
            incidents.extend(ledger.incidents.iter().filter(is_orphan).map(|it| Incident { ended, ..it.clone() }));
            incidents
        });
        causes::look_up(&self.desk, &mut incidents).await;
        self.record(incidents, now).await;
        Ok(())
    }

    async fn judge_itself(&mut self, crashed: Option<Timestamp>) {
        let failing = self.desk.standing.borrow().failing.values().cloned().collect();
        let unreviewed = self.member.as_ref().and_then(|member| member.reader.failing_since);
        let health = self.vitals.health(crashed, self.cut_off, unreviewed, failing);
        let now = Timestamp::now();
        let incident = self
            .desk
            .read(|ledger| judge_collector(&self.desk.settings, &self.id, &health, ledger.incidents.iter(), now));
        self.record(Vec::from_iter(incident), now).await;
    }

    async fn record(&self, incidents: Vec<Incident>, now: Timestamp) {
        let record = |ledger: &mut Ledger| {
            ledger.prune(now);
            incidents.into_iter().map(|incident| enter(ledger, incident, now)).filter(|is_change| *is_change).count()
                > 0
        };
        self.desk.change(record).await;
    }
}

/// Enters an incident's new state, and says whether that is worth a write.
fn enter(ledger: &mut Ledger, incident: Incident, now: Timestamp) -> bool {
    let Subject { app, environment, tool } = &incident.subject;
    let before = ledger.incidents.get(&incident.id);
    match incident.ended {
        Some(end) => tracing::info!(app, environment, tool, reason = ?end.reason, "alert ended"),
        None if before.is_none_or(|before| before.escalations < incident.escalations) => {
            tracing::warn!(app, environment, tool, summary = incident.lead.opening, "alert firing");
        }
        None => {}
    }
    let age = now.duration_since(ledger.incidents.changed(&incident.id).unwrap_or_default());
    let is_change = before.is_none_or(|before| {
        let same_figures =
            before.trips.iter().zip(&incident.trips).all(|(a, b)| a.finding.summary == b.finding.summary);
        incident.differs_from(before) || (*before != incident && age >= REWRITE[usize::from(same_figures)])
    });
    if is_change {
        ledger.incidents.put(incident, now);
    } else {
        ledger.incidents.refresh(incident);
    }
    is_change
}
