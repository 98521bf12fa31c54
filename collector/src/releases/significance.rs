//! Whether two rates differ by more than chance.

/// `hits` of `calls`, as sums of sample weights and of their squares.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rate {
    pub(crate) hits: f64,
    pub(crate) squared_hits: f64,
    pub(crate) calls: f64,
    pub(crate) squared_calls: f64,
}

impl Rate {
    pub(crate) fn evenly_sampled(hits: f64, calls: f64, weight: f64) -> Self {
        Self { hits, squared_hits: hits * weight, calls, squared_calls: calls * weight }
    }

    /// The whole `(hits, calls)` of an unsampled count with the same variance at the rate `pooled`.
    fn evidence(self, pooled: f64) -> (f64, f64) {
        let weight = |squared: f64, sum: f64| if sum > 0.0 { squared / sum } else { self.squared_calls / self.calls };
        let of_hits = weight(self.squared_hits, self.hits);
        let of_others = weight(self.squared_calls - self.squared_hits, self.calls - self.hits);
        let inflation = ((1.0 - pooled) * of_hits + pooled * of_others).max(1.0);
        ((self.hits / inflation).round(), (self.calls / inflation).round())
    }
}

/// The two-sided p-value of Fisher's exact test, which also holds for a handful of calls.
pub(crate) fn p_value(a: Rate, b: Rate) -> f64 {
    let pooled = (a.hits + b.hits) / (a.calls + b.calls);
    let ((observed, calls_a), (hits_b, calls_b)) = (a.evidence(pooled), b.evidence(pooled));
    let hits = (observed + hits_b).min(calls_a + calls_b);
    let (least, most) = ((hits - calls_b).max(0.0), hits.min(calls_a));
    // The chance that `a` has k + 1 of the hits, relative to the chance that it has k.
    let ratio = |k: f64| (hits - k) * (calls_a - k) / ((k + 1.0) * (calls_b - hits + k + 1.0));
    let mode = ((hits + 1.0) * (calls_a + 1.0) / (calls_a + calls_b + 2.0)).floor().clamp(least, most);

    // Walking out from the mode keeps every term at or under 1, and can stop when they vanish.
    let up = std::iter::successors(Some((mode, 1.0)), |&(k, chance)| (k < most).then(|| (k + 1.0, chance * ratio(k))));
    let down = std::iter::successors(Some((mode, 1.0)), |&(k, chance)| {
        (k > least).then(|| (k - 1.0, chance / ratio(k - 1.0)))
    });
    let matters = |&(_, chance): &(f64, f64)| chance > 1e-30;
    let (mut total, mut below, mut above) = (0.0, 0.0, 0.0);
    for (k, chance) in up.take_while(matters).chain(down.skip(1).take_while(matters)) {
        total += chance;
        below += if k <= observed { chance } else { 0.0 };
        above += if k >= observed { chance } else { 0.0 };
    }
    (2.0 * f64::min(below, above) / total).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn p(a: (u32, u32), b: (u32, u32)) -> f64 {
        let rate = |(hits, calls): (u32, u32)| Rate::evenly_sampled(hits.into(), calls.into(), 1.0);
        p_value(rate(a), rate(b))
    }

    #[test]
    fn small_tables_match_the_hypergeometric_distribution() {
        // Of the 70 ways to choose 4 of 8, one is as extreme as the first table and 17 as the second.
        assert!((p((4, 4), (0, 4)) - 2.0 / 70.0).abs() < 1e-12);
        assert!((p((3, 4), (1, 4)) - 34.0 / 70.0).abs() < 1e-12);
        assert!((p((1, 4), (3, 4)) - 34.0 / 70.0).abs() < 1e-12);
    }

    #[test]
    fn no_evidence_is_no_difference() {
        for (a, b) in [((0, 0), (0, 0)), ((0, 50), (0, 9)), ((5, 5), (7, 7)), ((0, 0), (3, 9))] {
            assert_eq!(p(a, b), 1.0);
        }
    }

    #[test]
    fn one_sampled_call_is_not_taken_for_many() {
        let sampled = |hits| Rate::evenly_sampled(hits, 400.0, 100.0);
        assert_eq!(p_value(sampled(300.0), sampled(100.0)), p((3, 4), (1, 4)));
    }

    #[test]
    fn large_counts_neither_overflow_nor_hide_a_difference() {
        assert!(p((50_000, 5_000_000), (50_100, 5_000_000)) > 0.5);
        assert!(p((50_000, 5_000_000), (60_000, 5_000_000)) < 1e-20);
    }
}
