//! The `/metrics` page: the tools' series and the collector's own health.

mod capped;
mod families;
mod refusals;
mod sample;
mod tools;

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use prometheus::core::Collector;
use prometheus::proto::MetricFamily;
use prometheus::{Gauge, Histogram, IntCounter, IntCounterVec, IntGauge, Opts, Registry, histogram_opts};
use strum::IntoEnumIterator;

use refusals::Refusals;
pub use refusals::{Example, Misnamed, RefusalReason, Refused};
use sample::Fact;
pub use sample::Sample;
use tools::ToolSeries;
pub use tools::{Caps, Known};

use crate::model::DropReason;
use crate::spool::Spool;

/// The drops that are the collector's own fault.
pub const LOSSES: [DropReason; 3] =
    [DropReason::CorruptRecord, DropReason::RejectedByClickhouse, DropReason::SpoolFull];

/// What the built-in alerts need to know about the collector itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Health {
    /// How long the oldest spooled span has waited for ClickHouse.
    pub spool_oldest_age_seconds: f64,
    /// Spans set aside, or refused for want of room, since the start.
    pub spans_lost: u64,
    /// Those among them that were damaged in the spool.
    pub spans_damaged: u64,
    /// Spans that it has put into ClickHouse since the start.
    pub spans_stored: u64,
}

/// Every metric of one collector.
pub struct Metrics {
    registry: Registry,
    tools: Mutex<ToolSeries>,
    spool: Spool,
    spool_bytes: IntGauge,
    spool_age: Gauge,
    dropped: IntCounterVec,
    requests: IntCounterVec,
    refused: IntCounterVec,
    refusals: Mutex<Refusals>,
    cut: IntCounter,
    accepted: IntCounter,
    stored: IntCounter,
    insert_duration: Histogram,
    insert_failures: IntCounter,
    clickhouse_up: IntGauge,
}

fn register<C: Collector + Clone + 'static>(
    registry: &Registry,
    metric: prometheus::Result<C>,
) -> prometheus::Result<C> {
    let metric = metric?;
    registry.register(Box::new(metric.clone()))?;
    Ok(metric)
}

impl Metrics {
    /// `known` holds the configured apps.
    pub fn new(caps: Caps, known: BTreeMap<String, Known>, spool: Spool) -> prometheus::Result<Self> {
        let registry = Registry::new();
        let r = &registry;
        #[cfg(target_os = "linux")]
        r.register(Box::new(prometheus::process_collector::ProcessCollector::for_self()))?;
        let build = Opts::new("toolwatch_build_info", "The collector's version.")
            .const_label("version", env!("CARGO_PKG_VERSION"));
        register(r, IntGauge::with_opts(build))?.set(1);
        let counter = |name, help| register(r, IntCounter::new(name, help));
        let labelled = |name, help, label| register(r, IntCounterVec::new(Opts::new(name, help), &[label]));
        let insert_duration =
            histogram_opts!("toolwatch_insert_duration_seconds", "How long it took to store one batch.");
        let refused =
            Opts::new("toolwatch_ingest_refused_total", "Exports refused for their origin, key, app or rate.");
        let metrics = Self {
            tools: Mutex::new(ToolSeries::new(caps, known)),
            spool,
            spool_bytes: register(
                r,
                IntGauge::new("toolwatch_spool_bytes", "Spooled bytes that wait for ClickHouse."),
            )?,
            spool_age: register(
                r,
                Gauge::new("toolwatch_spool_oldest_age_seconds", "How long the oldest spooled span has waited."),
            )?,
            dropped: labelled(
                "toolwatch_spans_dropped_total",
                "Spans refused or dropped, here or in the SDK.",
                "reason",
            )?,
            requests: labelled("toolwatch_ingest_requests_total", "Exports, by the status of the reply.", "code")?,
            refused: register(r, IntCounterVec::new(refused, &["app", "reason"]))?,
            refusals: Mutex::default(),
            cut: counter(
                "toolwatch_attributes_cut_total",
                "Attributes, events, links and nested values past a limit.",
            )?,
            accepted: counter("toolwatch_spans_accepted_total", "Spans written to the spool.")?,
            stored: counter("toolwatch_spans_stored_total", "Spans written to ClickHouse.")?,
            insert_duration: register(r, Histogram::with_opts(insert_duration))?,
            insert_failures: counter("toolwatch_insert_failures_total", "Tries at storing a batch that failed.")?,
            clickhouse_up: register(
                r,
                IntGauge::new("toolwatch_clickhouse_up", "Whether ClickHouse answers and its tables are current."),
            )?,
            registry,
        };
        // A series that starts at zero shows its first increase.
        DropReason::iter().for_each(|reason| metrics.dropped(reason, 0));
        Ok(metrics)
    }

    fn tools(&self) -> MutexGuard<'_, ToolSeries> {
        self.tools.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn drops(&self, reason: &str) -> IntCounter {
        self.dropped.with_label_values(&[reason])
    }

    /// Counts spans that are in the spool, and the samples of those among them that are no repeats.
    pub fn accepted(&self, spans: u64, samples: &[Sample]) {
        self.accepted.inc_by(spans);
        let (mut tools, now) = (self.tools(), Instant::now());
        for sample in samples {
            match sample.fact {
                Fact::SdkDrops { reason, count } => self.drops(reason).inc_by(count),
                _ => tools.count(sample, now),
            }
        }
    }

    /// Counts spans that were not stored.
    pub fn dropped(&self, reason: DropReason, spans: u64) {
        self.drops(reason.into()).inc_by(spans);
    }

    /// Counts a reply to an export.
    pub fn replied(&self, status: &str) {
        self.requests.with_label_values(&[status]).inc();
    }

    /// Counts the attributes, events, links and nested values that were cut from spans.
    pub fn cut(&self, count: u64) {
        self.cut.inc_by(count);
    }

    fn ledger(&self) -> MutexGuard<'_, Refusals> {
        self.refusals.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts an export that was refused. `app` is a configured one, or empty.
    pub fn refused(&self, app: &str, reason: RefusalReason, detail: &str) {
        self.refused.with_label_values(&[app, reason.into()]).inc();
        self.ledger().refuse(app, reason, detail, jiff::Timestamp::now());
    }

    /// Notes that a page with the key of `app` called itself `name`.
    pub fn misnamed(&self, app: &str, name: &str) {
        self.ledger().misname(app, name, jiff::Timestamp::now());
    }

    /// The refusals since the start, by app and reason.
    pub fn refusals(&self) -> Vec<Refused> {
        self.ledger().refused()
    }

    /// The wrong app names since the start, by app.
    pub fn misnamings(&self) -> Vec<Misnamed> {
        self.ledger().misnamed()
    }

    /// Counts spans that ClickHouse holds.
    pub fn stored(&self, spans: u64) {
        self.stored.inc_by(spans);
    }

    /// Counts a try at storing a batch.
    pub fn inserted(&self, took: Duration, succeeded: bool) {
        self.insert_duration.observe(took.as_secs_f64());
        self.insert_failures.inc_by((!succeeded).into());
    }

    /// Notes whether ClickHouse can take inserts.
    pub fn set_clickhouse_up(&self, up: bool) {
        self.clickhouse_up.set(up.into());
    }

    /// The collector's own state.
    pub fn health(&self) -> Health {
        Health {
            spool_oldest_age_seconds: self.spool.oldest_age_seconds(),
            spans_lost: LOSSES.into_iter().map(|reason| self.drops(reason.into()).get()).sum(),
            spans_damaged: self.drops(DropReason::CorruptRecord.into()).get(),
            spans_stored: self.stored.get(),
        }
    }

    /// Every metric as it stands now.
    pub fn families(&self) -> Vec<MetricFamily> {
        self.spool_bytes.set(self.spool.backlog_bytes().cast_signed());
        self.spool_age.set(self.spool.oldest_age_seconds());
        let mut families = self.tools().collect(Instant::now());
        families.extend(self.registry.gather());
        families
    }
}
