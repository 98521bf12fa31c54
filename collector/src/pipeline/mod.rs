//! From decoded spans to stored rows: correct clocks, scrub, spool, count, drain.
//!
//! Every accepted span goes to the spool, repeats too. Metrics drop repeats that they remember, and
//! the drain drops those that ClickHouse holds, so a retry is never acknowledged on the strength of
//! a first copy that has yet to reach the disk.

mod classify;
mod clock;
mod drain;
mod errand;
mod excess;
mod filing;
mod fingerprint;
mod layers;
mod pace;
mod pieces;
mod prepare;
mod recent;
mod scrub;
mod visitor;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use drain::{Drain, Readiness};
pub use errand::{Errand, Replayed};
pub use layers::Layers;
pub use pace::Pace;
pub use pieces::{PIECE_BYTES, pieces, row_bytes};
pub use prepare::{Prepared, Sender, TooLarge, prepare};
use recent::Recent;
pub use scrub::trim_resources;

use crate::metrics::{Metrics, Sample};
use crate::model::DropReason;
use crate::spool::{Full, Spool};
use crate::store::{CallsKept, Store};

/// The half of the pipeline that a request waits for.
pub struct Intake {
    spool: Spool,
    pace: Pace,
    metrics: Arc<Metrics>,
    counted: Mutex<Recent>,
    /// Chooses among the spans that report one call.
    pub layers: Layers,
    /// Older spans are refused.
    pub calls_kept: CallsKept,
}

impl Intake {
    /// An intake that writes to `spool`.
    pub fn new(spool: Spool, pace: Pace, metrics: Arc<Metrics>, calls_kept: CallsKept) -> Self {
        Self { spool, pace, metrics, counted: Mutex::default(), layers: Layers::default(), calls_kept }
    }

    /// Puts a request's rows on disk, then counts them.
    pub async fn accept(&self, prepared: Prepared<'_>) -> Result<(), Full> {
        let Prepared { record, mut samples, accepted, rejected, .. } = prepared;
        if !record.is_empty() {
            self.spool.append(record, accepted as u32).await?;
        }
        for (reason, count) in rejected {
            self.metrics.dropped(reason, count);
        }
        {
            let mut counted = self.counted.lock().unwrap_or_else(PoisonError::into_inner);
            samples.retain(|sample| counted.insert(sample.identity));
        }
        if samples.iter().any(Sample::spends_budget) {
            self.pace.note_failure();
        }
        self.metrics.accepted(accepted, &samples);
        Ok(())
    }

    /// Accepts the calls whose wait in reserve is over while `serving` runs, and then all that are left.
    pub async fn accept_reserves(self: Arc<Self>, store: Store, serving: impl Future<Output = ()> + Send + 'static) {
        let mut serving = tokio::spawn(serving);
        let mut is_last = false;
        while !is_last {
            is_last = tokio::time::timeout(Duration::from_millis(250), &mut serving).await.is_ok();
            let calls = self.layers.unclaimed(&store, if is_last { Layers::end() } else { Instant::now() }).await;
            let accepted = futures_util::future::join_all(calls.into_iter().map(|call| self.accept(call))).await;
            self.metrics
                .dropped(DropReason::SpoolFull, accepted.iter().filter(|result| result.is_err()).count() as u64);
        }
    }
}
