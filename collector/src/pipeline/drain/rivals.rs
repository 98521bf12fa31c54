//! Decides, from the claims of other batches, which of a batch's spans are repeats.

use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};

use crate::store::{BatchId, Claim, Standing};

/// A batch that has shown no row for this long belongs to a collector that has died. Should that one
/// come back, it looks in the tables before it inserts anything.
const PATIENCE: Duration = Duration::from_secs(20);

/// The undecided batches of other collectors, each with when it was first met.
#[derive(Default)]
pub(super) struct Rivals(HashMap<BatchId, Instant>);

impl Rivals {
    /// The identities of the repeats, or `None` if another collector may be about to insert one of the others.
    pub(super) fn repeats(&mut self, claims: &[Claim], writer: u32, now: Instant) -> Option<Vec<u64>> {
        let (stored, undecided): (Vec<_>, Vec<_>) = claims.iter().partition(|claim| claim.standing == Standing::Stored);
        let repeats: HashSet<u64> = stored.iter().map(|claim| claim.identity).collect();
        self.0.retain(|_, met| now.duration_since(*met) < 100 * PATIENCE);
        let mut is_contested = false;
        // This writer has one batch at a time, so its other claims are from tries that came to nothing.
        for claim in undecided.iter().filter(|claim| claim.by.writer != writer && !repeats.contains(&claim.identity)) {
            is_contested |= now.duration_since(*self.0.entry(claim.by).or_insert(now)) < PATIENCE;
        }
        (!is_contested).then(|| repeats.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_stored_batch_makes_a_repeat_and_an_undecided_one_is_waited_for_a_while() {
        let claim = |identity, writer, standing| Claim { identity, by: BatchId { writer, number: 1 }, standing };
        let (mut rivals, start) = (Rivals::default(), Instant::now());
        let settled =
            [claim(1, 8, Standing::Stored), claim(1, 9, Standing::Undecided), claim(2, 7, Standing::Undecided)];
        assert_eq!(rivals.repeats(&settled, 7, start), Some(vec![1]));

        let contested = [claim(3, 9, Standing::Undecided)];
        assert_eq!(rivals.repeats(&contested, 7, start), None);
        assert_eq!(rivals.repeats(&contested, 7, start + PATIENCE / 2), None);
        assert_eq!(rivals.repeats(&contested, 7, start + PATIENCE), Some(vec![]));
    }
}
