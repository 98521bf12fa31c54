//! Keeps the judge's facts fresh, and reads nothing that cannot have changed.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio_util::task::AbortOnDropHandle;

use super::review::{Memory, review};
use crate::alerts::desk::Desk;
use crate::alerts::judge::Review;
use crate::rules::{Subject, Window};
use crate::store::alerting::{Pulse, Tallies};

/// After a review, the next waits this many times as long as it took, within bounds.
const REST_FACTOR: u32 = 50;
const LONGEST_REST: Duration = Duration::from_secs(60);
/// A pass waits this long for a review. A slower one goes on meanwhile, so that it delays no `tool_down`.
const PATIENCE: Duration = Duration::from_secs(1);

/// The pulse's traffic and the windows' step at which something was read.
type ReadAt = Option<(u64, i64)>;

#[derive(Default)]
pub(super) struct Reader {
    pub(super) recent: Tallies,
    pub(super) review: Review,
    pub(super) ignored: BTreeMap<Subject, Timestamp>,
    /// Since when every review has failed.
    pub(super) failing_since: Option<Timestamp>,
    statuses: u64,
    recent_at: ReadAt,
    review_at: ReadAt,
    rests_until: Option<Instant>,
    memory: Memory,
    running: Option<AbortOnDropHandle<(Result<Review>, Memory, Duration)>>,
}

/// Whether calls have come, or windows that hold any have moved on.
fn is_stale(read: ReadAt, (traffic, step): (u64, i64), tallies: &Tallies) -> bool {
    read.is_none_or(|read| read.0 != traffic || (read.1 != step && !tallies.is_empty()))
}

impl Reader {
    pub(super) async fn update(&mut self, desk: &Arc<Desk>, pulse: &Pulse) -> Result<()> {
        let Pulse { traffic, statuses, .. } = *pulse;
        if statuses != self.statuses {
            (self.ignored, self.statuses) = (desk.store.ignored_tools().await?, statuses);
            (self.recent_at, self.review_at, self.rests_until, self.running) = (None, None, None, None);
        }
        let now = Timestamp::now();
        let [short, long] = Window::STEPS.map(|step| (traffic, now.as_second() / step));
        if is_stale(self.recent_at, short, &self.recent) {
            let _timer = desk.reading.with_label_values(&["recent"]).start_timer();
            (self.recent, self.recent_at) = (desk.store.tallies(true, now).await?, Some(short));
        }
        let is_due = self.memory.is_due(now);
        let has_rested = self.rests_until.is_none_or(|until| until <= Instant::now());
        if self.running.is_none() && has_rested && (is_due || is_stale(self.review_at, long, &self.review.tallies)) {
            let (desk, mut memory, began) = (desk.clone(), std::mem::take(&mut self.memory), Instant::now());
            let task = async move { (review(&desk, &mut memory, statuses, now).await, memory, began.elapsed()) };
            (self.running, self.review_at) = (Some(AbortOnDropHandle::new(tokio::spawn(task))), Some(long));
        }
        let Some(running) = &mut self.running else { return Ok(()) };
        let Ok(finished) = tokio::time::timeout(PATIENCE, running).await else { return Ok(()) };
        let (result, memory, took) = finished?;
        desk.reading.with_label_values(&["older"]).observe(took.as_secs_f64());
        // A shorter interval asks for quicker verdicts, and shortens the longest rest with it.
        let rest = (took * REST_FACTOR).min(LONGEST_REST).min(12 * desk.settings.interval);
        (self.running, self.memory, self.rests_until) = (None, memory, Some(Instant::now() + rest));
        match result {
            Ok(review) => (self.review, self.failing_since) = (review, None),
            Err(error) => {
                tracing::warn!("the rules that look back over ten minutes could not be judged: {error:#}");
                self.review_at = None;
                self.failing_since.get_or_insert(now);
            }
        }
        Ok(())
    }
}
