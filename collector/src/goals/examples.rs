//! A count of visits, with a few to look at.

const MOST: usize = 10;

#[derive(Default)]
pub(super) struct Examples {
    pub(super) visits: f64,
    /// Newest first.
    latest: Vec<(i64, String)>,
}

impl Examples {
    pub(super) fn add(&mut self, weight: f64, time: i64, session: &str) {
        self.visits += weight;
        let place = self.latest.partition_point(|(later, _)| *later > time);
        if place < MOST && self.latest.iter().all(|(_, known)| known != session) {
            self.latest.insert(place, (time, session.to_owned()));
            self.latest.truncate(MOST);
        }
    }

    pub(super) fn sessions(self) -> Vec<String> {
        self.latest.into_iter().map(|(_, session)| session).collect()
    }
}

/// The `most` entries with the most visits, and among equals in the order of their keys.
pub(super) fn commonest<K: Ord, V>(
    entries: impl IntoIterator<Item = (K, V)>,
    visits: impl Fn(&V) -> f64,
    most: usize,
) -> Vec<(K, V)> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_unstable_by(|a, b| visits(&b.1).total_cmp(&visits(&a.1)).then_with(|| a.0.cmp(&b.0)));
    entries.truncate(most);
    entries
}
