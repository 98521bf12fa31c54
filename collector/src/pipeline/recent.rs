//! A bounded memory of span identities.

use foldhash::HashSet;

/// At least this many of the latest identities are remembered, and at most twice as many.
const GENERATION: usize = 200_000;

#[derive(Default)]
pub(super) struct Recent {
    newer: HashSet<u64>,
    older: HashSet<u64>,
}

impl Recent {
    /// Remembers `identity`, and says whether it is new.
    pub(super) fn insert(&mut self, identity: u64) -> bool {
        if self.newer.len() >= GENERATION {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        !self.older.contains(&identity) && self.newer.insert(identity)
    }

    pub(super) fn contains(&self, identity: u64) -> bool {
        self.newer.contains(&identity) || self.older.contains(&identity)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_generation_is_remembered_and_the_oldest_forgotten() {
        let mut recent = Recent::default();
        let total = 2 * GENERATION as u64 + 1;
        assert!((0..total).all(|identity| recent.insert(identity)));
        assert!(!recent.insert(total - GENERATION as u64));
        assert!(recent.insert(0));
    }
}
