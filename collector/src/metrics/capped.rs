//! A map for label values that a sender chooses: bounded, and never evicting what is in use.

use std::time::{Duration, Instant};

use foldhash::HashMap;

use crate::model::OVERFLOW;

pub(super) struct Capped<T>(HashMap<String, (T, Instant)>);

impl<T> Default for Capped<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Default> Capped<T> {
    /// The entry for `value`. A new value gets its own while there is room, or else the overflow's.
    pub(super) fn entry(&mut self, value: &str, cap: usize, now: Instant) -> &mut T {
        let mut value = value;
        if !self.0.contains_key(value) {
            if self.0.len() - usize::from(self.0.contains_key(OVERFLOW)) >= cap {
                value = OVERFLOW;
            }
            if !self.0.contains_key(value) {
                self.0.insert(value.to_owned(), (T::default(), now));
            }
        }
        let (entry, used) = self.0.get_mut(value).expect("present or just inserted");
        *used = now;
        entry
    }

    /// As [`Self::entry`], for values that come and go: where there is no room, those idle for `unused` make some.
    pub(super) fn recent_entry(&mut self, value: &str, cap: usize, unused: Duration, now: Instant) -> &mut T {
        if self.0.len() >= cap && !self.0.contains_key(value) {
            self.sweep(unused, now, |_, _| {});
        }
        self.entry(value, cap, now)
    }

    /// Forgets the entries that have been idle for too long, and visits the rest.
    pub(super) fn sweep(&mut self, idle: Duration, now: Instant, mut visit: impl FnMut(&str, &mut T)) {
        self.0.retain(|value, (entry, used)| {
            let keep = now.duration_since(*used) <= idle;
            if keep {
                visit(value, entry);
            }
            keep
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_value_that_is_no_longer_used_gives_up_its_place() {
        let (mut releases, start, hour) = (Capped::<u32>::default(), Instant::now(), Duration::from_secs(3600));
        for (hours, release) in [(0, "1"), (0, "2"), (5, "2"), (5, "3"), (7, "4")] {
            *releases.recent_entry(release, 2, 6 * hour, start + hours * hour) += 1;
        }
        let mut kept = Vec::new();
        releases.sweep(Duration::MAX, start + 7 * hour, |release, count| kept.push(format!("{release}={count}")));
        kept.sort();
        assert_eq!(kept, ["2=2", "4=1", "__overflow__=1"]);
    }
}
