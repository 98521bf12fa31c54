//! When the drain stores a batch. A batch costs ClickHouse a synced part in each of several tables however
//! few rows it has, so a trickle of spans gathers in the spool, unless someone is waiting for it.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::sync::Notify;
use tokio::time::sleep;

use crate::spool::Spool;

/// How long a trickle gathers.
const GATHERING: Duration = Duration::from_secs(20);
/// After a quiet time this many batches do not gather, so that a first try shows at once.
const PROMPT_BATCHES: NonZeroU32 = NonZeroU32::new(5).expect("it is not 0");
/// Batches with failed calls are this far apart at most, since an alert may be waiting for them.
const FAILURE_GATHERING: Duration = Duration::from_secs(4);
/// This many bytes repay a batch.
const WORTHWHILE_BYTES: u64 = 1 << 20;
/// A reader is taken to be watching for this long.
const WATCH: Duration = Duration::from_secs(10);
/// A new reader waits this long at most for what had gathered.
const CATCH_UP: Duration = Duration::from_secs(2);

/// What the rest of the collector tells the drain.
#[derive(Clone)]
pub struct Pace(Arc<Inner>);

struct Inner {
    spool: Spool,
    allowance: DefaultDirectRateLimiter,
    state: Mutex<State>,
    wake: Notify,
}

#[derive(Default)]
struct State {
    /// When the present watch began, and when it was last renewed.
    watch: Option<(Instant, Instant)>,
    holds_failure: bool,
    last_batch: Option<Instant>,
}

impl State {
    fn watched_since(&self, now: Instant) -> Option<Instant> {
        self.watch.filter(|(_, renewed)| now.duration_since(*renewed) < WATCH).map(|(began, _)| began)
    }

    fn is_urgent(&self, waiting_bytes: u64, now: Instant) -> bool {
        let has_gathered = self.last_batch.is_none_or(|last| now.duration_since(last) >= FAILURE_GATHERING);
        self.watched_since(now).is_some() || waiting_bytes >= WORTHWHILE_BYTES || (self.holds_failure && has_gathered)
    }
}

impl Pace {
    /// The pace of this spool's drain.
    pub fn of(spool: Spool) -> Self {
        let quota = Quota::with_period(GATHERING).expect("it is not 0").allow_burst(PROMPT_BATCHES);
        Self(Arc::new(Inner {
            spool,
            allowance: RateLimiter::direct(quota),
            state: Mutex::default(),
            wake: Notify::new(),
        }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says that someone may be reading the stored data, and gives the time since when.
    fn watch(&self) -> Instant {
        let (mut state, now) = (self.state(), Instant::now());
        let began = state.watched_since(now).unwrap_or_else(|| {
            self.0.wake.notify_one();
            now
        });
        state.watch = Some((began, now));
        began
    }

    /// Says that someone is reading, and waits until what had gathered before they began is stored.
    pub async fn catch_up(&self) {
        let began = self.watch();
        while began.elapsed() < CATCH_UP && self.0.spool.oldest_age_seconds() > began.elapsed().as_secs_f64() {
            sleep(Duration::from_millis(10)).await;
        }
    }

    /// Keeps a watch going whenever `condition` holds. It never ends.
    pub async fn watch_while(self, condition: impl Fn() -> bool) {
        loop {
            if condition() {
                self.watch();
            }
            sleep(WATCH / 4).await;
        }
    }

    /// Says that a failed call has been spooled.
    pub(super) fn note_failure(&self) {
        self.state().holds_failure = true;
    }

    /// Ends when a watch begins.
    pub(super) async fn woken(&self) {
        self.0.wake.notified().await;
    }

    /// Whether the drain should leave the spool alone for now. If not, it is taken to store what is there.
    pub(super) fn holds_back(&self) -> bool {
        let (mut state, now, waiting_bytes) = (self.state(), Instant::now(), self.0.spool.backlog_bytes());
        if waiting_bytes == 0 {
            return false;
        }
        let is_due = self.0.allowance.check().is_ok() || state.is_urgent(waiting_bytes, now);
        if is_due {
            (state.holds_failure, state.last_batch) = (false, Some(now));
        }
        !is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_a_failure_or_a_large_backlog_is_urgent() {
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        let quiet = || State { last_batch: Some(start), ..State::default() };
        let (watched, failing) =
            (State { watch: Some((start, at(5))), ..quiet() }, State { holds_failure: true, ..quiet() });
        for (state, bytes, second, expected) in [
            (&quiet(), 400, 19, false),
            (&quiet(), 1 << 20, 1, true),
            (&watched, 400, 14, true),
            (&watched, 400, 15, false),
            (&failing, 400, 3, false),
            (&failing, 400, 4, true),
        ] {
            assert_eq!(state.is_urgent(bytes, at(second)), expected, "{bytes} bytes after {second} s");
        }
    }
}
