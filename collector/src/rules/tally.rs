//! How much there was of one signal, and how it was spread over visits.

use jiff::Timestamp;

/// A visit may count this many times as much as an ordinary one before it is taken for a loop.
const LOOP_FACTOR: f64 = 3.0;

/// One signal of one tool in one window.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tally {
    /// The sum of the sample weights.
    pub amount: f64,
    /// How many were sent.
    pub sent: f64,
    /// The sum of the sample rates that they stated, with 1 for each that stated none.
    pub sample_rates: f64,
    /// Empty for calls and registrations that went well.
    pub spread: Spread,
    /// When the first arrived.
    pub first: Timestamp,
    /// When the last arrived.
    pub last: Timestamp,
}

/// How an amount was spread over visits. A call with no session, from a server or from the synthetic monitor is a
/// visit of its own.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Spread {
    /// How many visits had any.
    pub visits: u64,
    /// The amounts of the ten visits that had most, largest first.
    pub busiest: Vec<f64>,
}

impl Spread {
    /// How much of the amount comes from visits that stand out, such as an agent that retries in a loop.
    ///
    /// The measure of an ordinary visit is the `min_visits`-th busiest, so many visits that all retry lose nothing.
    /// Each visit may always count for `allowed`.
    pub fn excess(&self, min_visits: u32, allowed: f64) -> f64 {
        let ordinary = self.busiest.iter().take(min_visits as usize).next_back();
        let ordinary = ordinary.filter(|_| self.visits >= min_visits.into()).copied().unwrap_or_default();
        let most = allowed.max(LOOP_FACTOR * ordinary);
        self.busiest.iter().map(|amount| (amount - most).max(0.0)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_visits_that_stand_out_are_cut_down() {
        let excess = |busiest: &[f64]| Spread { visits: busiest.len() as u64, busiest: busiest.into() }.excess(3, 4.0);
        assert_eq!(excess(&[4.0, 3.0, 3.0]), 0.0);
        assert_eq!(excess(&[20.0, 20.0, 19.0]), 0.0);
        assert_eq!(excess(&[30.0, 1.0, 1.0]), 26.0);
        assert_eq!(excess(&[30.0, 30.0, 1.0, 1.0]), 52.0);
        assert_eq!(excess(&[30.0]), 26.0);
    }
}
