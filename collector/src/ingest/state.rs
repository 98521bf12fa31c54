//! What all exports share, and how their memory is bounded.
//!
//! Bodies as they were sent come out of one budget, and so does all that a small request makes of
//! its body. Large requests take turns from there on, so that only one is ever unzipped and decoded.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::body::SMALL_BYTES;
use super::gate::Gate;
use super::lease::Budget;
use crate::config::Config;
use crate::metrics::Metrics;
use crate::pipeline::{Intake, PIECE_BYTES};

/// The most that a request may be.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub(super) body_bytes: usize,
    pub(super) spans: usize,
    /// Each row repeats its resource, so a small request could otherwise grow without bound.
    pub(super) row_bytes: usize,
}

pub(super) struct Ingest {
    pub(super) gate: Gate,
    pub(super) intake: Arc<Intake>,
    pub(super) metrics: Arc<Metrics>,
    pub(super) apps: Vec<String>,
    pub(super) memory: Budget,
    /// A request up to this size needs no turn.
    pub(super) small: Size,
    pub(super) largest: Size,
    pub(super) turn: Semaphore,
    pub(super) timeout: Duration,
    pub(super) past_alerts: bool,
}

impl Ingest {
    pub(super) fn new(config: &Config, intake: Arc<Intake>, metrics: Arc<Metrics>) -> Self {
        let (body_bytes, spans) = (config.limits.max_request_mb << 20, config.limits.max_spans);
        Self {
            gate: Gate::new(config),
            intake,
            metrics,
            apps: config.apps.keys().cloned().collect(),
            memory: Budget::new(body_bytes),
            small: Size { body_bytes: SMALL_BYTES, spans: spans.min(2048), row_bytes: PIECE_BYTES },
            largest: Size { body_bytes, spans, row_bytes: 2 * body_bytes },
            turn: Semaphore::new(1),
            timeout: config.limits.request_timeout,
            past_alerts: config.past_alerts,
        }
    }
}
