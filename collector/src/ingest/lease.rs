//! One request's share of the memory that all requests share, and of its rate limits.

use tokio::sync::{Semaphore, SemaphorePermit};

use super::gate::Meter;
use super::refusal::Refusal;

/// Under a rate limit, this many bytes cost as much as a span, so that one client cannot hold the
/// budget or fill the spool with a few huge spans.
const BYTES_PER_SPAN: usize = 8 << 10;

/// What the budget holds beside the largest body.
const SPARE_BYTES: usize = 8 << 20;

/// The memory that all requests share.
pub(super) struct Budget {
    /// One permit for each byte.
    free: Semaphore,
    /// What must be free, or a request's own, for a large body to go on.
    least_room: usize,
}

impl Budget {
    pub(super) fn new(largest_body: usize) -> Self {
        Self { free: Semaphore::new(largest_body + SPARE_BYTES), least_room: largest_body / 2 + SPARE_BYTES }
    }
}

/// It is taken as bytes arrive, not as they are promised.
pub(super) struct Lease<'a> {
    budget: &'a Budget,
    held: Option<SemaphorePermit<'a>>,
    meter: Option<Meter<'a>>,
}

impl<'a> Lease<'a> {
    pub(super) fn new(budget: &'a Budget, meter: Option<Meter<'a>>) -> Self {
        Self { budget, held: None, meter }
    }

    /// Makes the request's cost under the rate limits at least that of `spans`, and that of `bytes`.
    pub(super) fn pay_for(&mut self, spans: usize, bytes: usize) -> Result<(), Refusal> {
        self.meter.as_mut().map_or(Ok(()), |meter| meter.raise_to(spans.max(bytes / BYTES_PER_SPAN)))
    }

    /// Refuses a large body while other requests hold much. So a crowd of large ones leaves room
    /// for small ones, and the one that is furthest along can finish.
    pub(super) fn give_way(&self) -> Result<(), Refusal> {
        let room = self.budget.free.available_permits() + self.held.as_ref().map_or(0, SemaphorePermit::num_permits);
        if room < self.budget.least_room { Err(Refusal::Busy) } else { Ok(()) }
    }

    /// Holds `bytes` more of the budget until the request ends.
    pub(super) fn hold(&mut self, bytes: usize) -> Result<(), Refusal> {
        let more = self.budget.free.try_acquire_many(bytes as u32).map_err(|_| Refusal::Busy)?;
        match &mut self.held {
            Some(held) => held.merge(more),
            None => self.held = Some(more),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_body_in_flight_goes_on_and_small_ones_fit_beside_it() {
        let budget = Budget::new(32 << 20);
        let [mut ahead, mut behind, mut small] = [(); 3].map(|()| Lease::new(&budget, None));
        assert!(ahead.hold(30 << 20).is_ok() && behind.hold(2 << 20).is_ok());
        assert!(ahead.give_way().is_ok() && behind.give_way().is_err());
        assert!(small.hold(8 << 20).is_ok() && small.hold(1).is_err());
        drop(ahead);
        assert!(behind.give_way().is_ok());
    }
}
