//! The built-in evaluator's loop: measure, judge, record.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use jiff::Timestamp;
use strum::IntoEnumIterator;

use super::catalogue::{Fault, HOUR, Kind, Level, Rule, URGENT, Window};
use super::judge::{self, Breaches};
use super::liveness::Liveness;
use super::{Alerts, Settings};
use crate::metrics::{Health, Metrics};
use crate::store::Store;

const QUERY_TIMEOUT: Duration = Duration::from_secs(20);

/// After reading hours of calls, the evaluator reads only minutes for this many times as long.
const REST_FACTOR: u32 = 20;
const LONGEST_REST: Duration = Duration::from_secs(60);

/// With a longer backlog in the spool, the store no longer shows the present.
const TRUSTED_LAG_SECONDS: f64 = 30.0;

pub(super) struct Evaluator {
    alerts: Alerts,
    settings: Settings,
    store: Store,
    metrics: Arc<Metrics>,
    started: Instant,
    next_full_pass: Instant,
    failing_since: Option<Instant>,
    /// When the collector's count of lost spans rose, and by how much.
    losses: VecDeque<(Instant, u64)>,
    lost_so_far: u64,
}

impl Evaluator {
    pub(super) fn new(alerts: Alerts, settings: Settings, store: Store, metrics: Arc<Metrics>) -> Self {
        let now = Instant::now();
        let losses = VecDeque::new();
        Self {
            alerts,
            settings,
            store,
            metrics,
            started: now,
            next_full_pass: now,
            failing_since: None,
            losses,
            lost_so_far: 0,
        }
    }

    pub(super) async fn run(mut self, mut liveness: Liveness) {
        if let Some((since, summary)) = liveness.outage(&self.settings) {
            tracing::warn!("{summary}");
            self.alerts
                .change(|incidents| incidents.note_outage(since, summary, Timestamp::now(), &self.settings))
                .await;
        }
        loop {
            liveness.beat();
            self.pass().await;
            tokio::time::sleep(self.settings.interval).await;
        }
    }

    async fn pass(&mut self) {
        let (mut breaches, mut judged) = match self.judge_traffic().await {
            Ok(verdict) => {
                self.failing_since = None;
                verdict
            }
            Err(error) => {
                if self.failing_since.is_none() {
                    tracing::warn!(
                        "alerts cannot read ClickHouse; until they can, only the collector is watched: {error:#}"
                    );
                    self.failing_since = Some(Instant::now());
                }
                Default::default()
            }
        };
        let health = self.metrics.health();
        if health.spool_oldest_age_seconds > TRUSTED_LAG_SECONDS {
            // Calls that are missing from the store can pass for silence or for recovery. Failures in it are still real.
            judged.clear();
            breaches.retain(|subject, _| !subject.tool.is_empty());
        }
        self.note_losses(&health);
        let own: Vec<_> = Rule::iter().filter(|rule| self.can_judge_itself(*rule)).collect();
        judge::collector(&self.settings, &own, |fault| self.measure(fault, &health), &mut breaches);
        judged.extend(own);
        self.alerts.change(|incidents| incidents.update(breaches, &judged, Timestamp::now(), &self.settings)).await;
    }

    /// The breaches, and the rules that were looked at to find them.
    async fn judge_traffic(&mut self) -> Result<(Breaches, Vec<Rule>)> {
        let urgent: Vec<_> = Rule::iter().filter(|rule| rule.definition().kind.windows() == [URGENT]).collect();
        let began = Instant::now();
        if began < self.next_full_pass {
            return Ok((self.breaches(&urgent).await?, urgent));
        }
        let all: Vec<_> = Rule::iter().filter(|rule| rule.definition().kind.level() != Level::Collector).collect();
        let full = self.breaches(&all).await;
        self.next_full_pass = Instant::now() + (began.elapsed() * REST_FACTOR).min(LONGEST_REST);
        match full {
            Ok(breaches) => Ok((breaches, all)),
            // Hours of calls can be too much for a store that still answers for minutes.
            Err(error) => {
                let breaches = self.breaches(&urgent).await?;
                tracing::warn!("only \"tool down\" was evaluated: {error:#}");
                Ok((breaches, urgent))
            }
        }
    }

    async fn breaches(&self, rules: &[Rule]) -> Result<Breaches> {
        let mut windows: Vec<_> = rules.iter().flat_map(|rule| rule.definition().kind.windows()).collect();
        windows.sort_unstable();
        windows.dedup();
        let query = tokio::time::timeout(QUERY_TIMEOUT, self.store.alert_slices(&windows));
        let slices = query.await.context("ClickHouse did not answer in time")??;
        let mut breaches = Breaches::new();
        judge::traffic(&self.settings, rules, &slices, &mut breaches);
        if let Kind::Silence { window, .. } = Rule::AppSilent.definition().kind
            && self.started.elapsed() < seconds(window)
        {
            // No app could be heard while the collector was off, so only a silence that was known before stands.
            breaches.retain(|subject, _| !subject.tool.is_empty() || self.alerts.is_open(subject));
        }
        Ok(breaches)
    }

    /// A store that has failed only briefly, as after a restart, is neither known to be down nor to be back.
    fn can_judge_itself(&self, rule: Rule) -> bool {
        match rule.definition().kind {
            Kind::Collector(Fault::StoreUnreachable { window }) => {
                self.failing_since.is_none_or(|at| at.elapsed() >= seconds(window))
            }
            kind => kind.level() == Level::Collector,
        }
    }

    fn note_losses(&mut self, health: &Health) {
        if health.spans_lost > self.lost_so_far {
            self.losses.push_back((Instant::now(), health.spans_lost - self.lost_so_far));
            self.lost_so_far = health.spans_lost;
        }
        self.losses.retain(|(at, _)| at.elapsed() < seconds(HOUR));
    }

    fn measure(&self, fault: Fault, health: &Health) -> f64 {
        match fault {
            // It is not down now. liveness.rs does what can be done.
            Fault::Down { .. } => 0.0,
            Fault::Dropping { window } => {
                self.losses.iter().filter(|(at, _)| at.elapsed() < seconds(window)).map(|&(_, lost)| lost as f64).sum()
            }
            Fault::Behind => health.spool_oldest_age_seconds,
            Fault::StoreUnreachable { .. } => f64::from(self.failing_since.is_some()),
        }
    }
}

fn seconds(window: Window) -> Duration {
    Duration::from_secs(window.into())
}
