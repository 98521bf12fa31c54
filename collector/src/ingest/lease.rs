//! One request's share of the memory that all requests share, and of its rate limits.

use tokio::sync::{Semaphore, SemaphorePermit};

use super::gate::Meter;
use super::refusal::Refusal;

/// Under a rate limit, this many bytes cost as much as a span, so that one client cannot hold the
/// budget or fill the spool with a few huge spans.
const BYTES_PER_SPAN: usize = 8 << 10;

/// It is taken as bytes arrive, not as they are promised.
pub(super) struct Lease<'a> {
    budget: &'a Semaphore,
    held: Option<SemaphorePermit<'a>>,
    meter: Option<Meter<'a>>,
}

impl<'a> Lease<'a> {
    pub(super) fn new(budget: &'a Semaphore, meter: Option<Meter<'a>>) -> Self {
        Self { budget, held: None, meter }
    }

    /// Makes the request's cost under the rate limits at least that of `spans`, and that of `bytes`.
    pub(super) fn pay_for(&mut self, spans: usize, bytes: usize) -> Result<(), Refusal> {
        self.meter.as_mut().map_or(Ok(()), |meter| meter.raise_to(spans.max(bytes / BYTES_PER_SPAN)))
    }

    /// Holds `bytes` more of the budget until the request ends.
    pub(super) fn hold(&mut self, bytes: usize) -> Result<(), Refusal> {
        let more = self.budget.try_acquire_many(bytes as u32).map_err(|_| Refusal::Busy)?;
        match &mut self.held {
            Some(held) => held.merge(more),
            None => self.held = Some(more),
        }
        Ok(())
    }
}
