//! Moves spans from a device's clock to the collector's.

use crate::model::{DropReason, Span};

pub(super) const SECOND: u64 = 1_000_000_000;
/// A smaller difference is the request's time in transit, and is left alone.
const TOLERATED_SKEW: u64 = 5 * SECOND;
const MAX_START_AHEAD: u64 = 600 * SECOND;
/// An end may be this far ahead of now or, after a jump of the clock, before its start.
const MAX_END_ASTRAY: u64 = 86_400 * SECOND;
const LATE_AFTER: u64 = 300 * SECOND;
/// Most spans arrive sooner, and a shorter delay hardly moves an alert's window.
const NOTABLE_DELAY_SECONDS: i32 = 10;

/// One resource's clock, as seen at the moment of a request.
pub(super) struct Clock {
    now: u64,
    oldest: u64,
    correction: i64,
}

impl Clock {
    /// `sent_at` is in Unix milliseconds, or in nanoseconds as OTLP's own times are.
    pub(super) fn new(now: u64, sent_at: Option<&str>, retention_days: u32) -> Self {
        let sent_at = sent_at.and_then(|text| text.parse::<f64>().ok()).filter(|time| *time > 0.0);
        let skew = sent_at.map_or(0, |time| (now as f64 - if time < 1e14 { time * 1e6 } else { time }) as i64);
        Self {
            now,
            oldest: now.saturating_sub(u64::from(retention_days).saturating_mul(86_400 * SECOND)),
            correction: if skew.unsigned_abs() > TOLERATED_SKEW { skew } else { 0 },
        }
    }

    /// Corrects the span's times, and says whether it arrived too late to count in alerts.
    pub(super) fn correct(&self, span: &mut Span) -> Result<bool, DropReason> {
        if span.start == 0 {
            return Err(DropReason::BadTime);
        }
        let ends_long_before = span.end != 0 && span.start.saturating_sub(span.end) > MAX_END_ASTRAY;
        span.end = span.end.max(span.start);
        for time in
            [&mut span.start, &mut span.end].into_iter().chain(span.events.iter_mut().map(|event| &mut event.time))
        {
            *time = time.saturating_add_signed(self.correction).min(i64::MAX.cast_unsigned());
        }
        if span.start > self.now + MAX_START_AHEAD {
            Err(DropReason::BadTime)
        } else if span.end > self.now + MAX_END_ASTRAY || ends_long_before {
            Err(DropReason::BadEndTime)
        } else if span.start < self.oldest {
            Err(DropReason::OlderThanRetention)
        } else {
            Ok(self.now.saturating_sub(span.end) > LATE_AFTER)
        }
    }

    /// Seconds from a corrected span's end until now, or 0 if there are too few to matter.
    pub(super) fn delay(&self, span: &Span) -> i32 {
        let seconds = ((self.now.cast_signed() - span.end.cast_signed()) / SECOND.cast_signed()) as i32;
        if seconds.abs() < NOTABLE_DELAY_SECONDS { 0 } else { seconds }
    }
}
