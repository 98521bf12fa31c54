//! What a collector knows of itself, from its own counters.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;

use super::peers::Report;
use crate::alerts::desk::Desk;
use crate::alerts::judge::{FailingDestination, Health, Refusal};
use crate::metrics::{Metrics, Refused};
use crate::rules::{Fault, Window};

/// With a longer backlog in the spool, the store no longer shows the present.
const TRUSTED_LAG_SECONDS: f64 = 30.0;

/// A counter's recent rises.
#[derive(Default)]
struct Rises {
    total: u64,
    rises: VecDeque<(Instant, u64)>,
}

impl Rises {
    /// Takes the counter's value, and says by how much it has risen within `window`.
    fn within(&mut self, window: Window, total: u64) -> u64 {
        self.rises.extend((total > self.total).then(|| (Instant::now(), total - self.total)));
        self.total = total;
        self.rises.retain(|(at, _)| at.elapsed() < window.length().unsigned_abs());
        self.rises.iter().map(|(_, rise)| rise).sum()
    }
}

pub(super) struct Vitals {
    metrics: Arc<Metrics>,
    host: String,
    lost: Rises,
    damaged: Rises,
    stored: Rises,
    /// By app and reason.
    refused: BTreeMap<(String, &'static str), Rises>,
}

impl Vitals {
    pub(super) fn new(metrics: Arc<Metrics>) -> Self {
        let host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default().trim().to_owned();
        let [lost, damaged, stored] = Default::default();
        Self { metrics, host, lost, damaged, stored, refused: BTreeMap::new() }
    }

    /// How many spans it has stored since it started.
    pub(super) fn stored(&self) -> u64 {
        self.metrics.health().spans_stored
    }

    fn refusals(&mut self) -> Vec<Refusal> {
        let lately = |Refused { app, reason, requests, .. }| {
            let reason: &'static str = reason.into();
            let requests = self.refused.entry((app.clone(), reason)).or_default().within(Window::TenMinutes, requests);
            Refusal { app, reason: reason.to_owned(), requests }
        };
        self.metrics.refusals().into_iter().map(lately).filter(|refusal| refusal.requests > 0).collect()
    }

    pub(super) fn report(&mut self, desk: &Desk) -> Report {
        Report {
            destinations: desk.destinations.iter().map(|destination| destination.name.clone()).collect(),
            listening: desk.started.elapsed().as_secs().cast_signed(),
            is_behind: self.metrics.health().spool_oldest_age_seconds > TRUSTED_LAG_SECONDS,
            refusals: self.refusals(),
            has_left: false,
        }
    }

    pub(super) fn health(
        &mut self,
        crashed: Option<Timestamp>,
        cut_off: Option<Timestamp>,
        unreviewed: Option<Timestamp>,
        failing: Vec<FailingDestination>,
    ) -> Health {
        let counters = self.metrics.health();
        Health {
            host: self.host.clone(),
            crashed,
            cut_off,
            unreviewed,
            backlog: counters.spool_oldest_age_seconds,
            lost: self.lost.within(Fault::LOSS_WINDOW, counters.spans_lost),
            may_be_more_lost: self.damaged.within(Fault::LOSS_WINDOW, counters.spans_damaged) > 0,
            failing,
            refusals_of_no_app: self.refusals().into_iter().filter(|refusal| refusal.app.is_empty()).collect(),
            stored: self.stored.within(Window::TenMinutes, counters.spans_stored),
        }
    }
}
