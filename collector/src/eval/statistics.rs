//! How much a count of passes can be trusted, and whether it has fallen by more than chance.

/// The chance of any false regression in a whole run stays under this.
const ALPHA: f64 = 0.05;

#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Score {
    pub(super) trials: u32,
    pub(super) passed: u32,
}

impl std::iter::Sum for Score {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        scores.fold(Self::default(), |a, b| Self { trials: a.trials + b.trials, passed: a.passed + b.passed })
    }
}

impl std::fmt::Display for Score {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&format!("{}/{}", self.passed, self.trials))
    }
}

impl Score {
    /// `None` with no trials.
    pub(super) fn rate(self) -> Option<f64> {
        (self.trials > 0).then(|| f64::from(self.passed) / f64::from(self.trials))
    }

    /// Wilson's 95% interval for the rate.
    pub(super) fn interval(self) -> (f64, f64) {
        const Z: f64 = 1.959_964;
        let Some(rate) = self.rate() else { return (0.0, 1.0) };
        let pull = Z * Z / f64::from(self.trials);
        let reach = (pull * rate * (1.0 - rate) + pull * pull / 4.0).sqrt();
        let edge = |offset: f64| ((rate + pull / 2.0 + offset) / (1.0 + pull) * 1e4).round().abs() / 1e4;
        (edge(-reach), edge(reach))
    }
}

/// What some cases, each as `(before, now)`, say about a fall.
#[derive(Debug, Clone, Copy)]
pub(super) struct Evidence {
    /// The chance of so few passes now, if nothing had changed.
    pub(super) p: f64,
    /// The least `p` that these totals could have given.
    least_p: f64,
}

impl Evidence {
    /// Fisher's exact test, one-sided. Each case is compared only with itself, so easy and hard ones don't blur.
    pub(super) fn of(cases: &[(Score, Score)]) -> Self {
        // The chances of each total of passes now, counted from the least that is possible.
        let (mut chances, mut observed) = (vec![1.0], 0);
        for (before, now) in cases {
            let least = (before.passed + now.passed).saturating_sub(before.trials);
            observed += (now.passed - least) as usize;
            let own = hypergeometric(*before, *now, least);
            let mut joint = vec![0.0; chances.len() + own.len() - 1];
            for (i, a) in chances.iter().enumerate() {
                own.iter().enumerate().for_each(|(j, b)| joint[i + j] += a * b);
            }
            chances = joint;
        }
        Self { p: chances[..=observed].iter().sum::<f64>().min(1.0), least_p: chances[0] }
    }
}

/// If the passes of both runs were dealt at random: the chance that `now` gets `least`, one more, and so on.
fn hypergeometric(before: Score, now: Score, least: u32) -> Vec<f64> {
    let ln_choose = |n: u32, k: u32| (0..k).map(|i| (f64::from(n - i) / f64::from(k - i)).ln()).sum::<f64>();
    let passed = before.passed + now.passed;
    let all = ln_choose(before.trials + now.trials, passed);
    (least..=passed.min(now.trials))
        .map(|k| (ln_choose(now.trials, k) + ln_choose(before.trials, passed - k) - all).exp())
        .collect()
}

/// The `p` under which one of many tests counts. As in Tarone's method, tests that could never get there cost nothing.
pub(super) fn threshold(tests: &[Evidence]) -> f64 {
    // The margin keeps rounding from deciding an exact tie, as 3 of 3 against 0 of 3 is.
    let level = |count: usize| ALPHA / count as f64 - 1e-12;
    let able = |count: usize| tests.iter().filter(|test| test.least_p < level(count)).count();
    level((1..tests.len()).find(|count| able(*count) <= *count).unwrap_or(tests.len().max(1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(passed: u32, trials: u32) -> Score {
        Score { trials, passed }
    }

    #[test]
    fn intervals_are_wilsons() {
        assert_eq!(score(3, 3).interval(), (0.4385, 1.0));
        assert_eq!(score(0, 10).interval(), (0.0, 0.2775));
        assert_eq!(score(81, 263).interval(), (0.2553, 0.3662));
    }

    #[test]
    fn chances_are_those_of_dealing_the_passes_at_random() {
        let fell = (score(3, 3), score(0, 3));
        for (cases, p) in [
            (vec![fell], 1.0 / 20.0),
            (vec![fell, fell], 1.0 / 400.0),
            (vec![fell, (score(3, 3), score(3, 3))], 1.0 / 20.0),
            (vec![(score(3, 4), score(1, 4))], 17.0 / 70.0),
            (vec![(score(0, 5), score(5, 5))], 1.0),
        ] {
            assert!((Evidence::of(&cases).p - p).abs() < 1e-12, "{cases:?}");
        }
    }

    #[test]
    fn a_flaky_suite_that_did_not_change_rarely_regresses_and_steady_cases_hide_no_fall() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut flaky = || score((0..10).filter(|_| random.f64() < 0.7).count() as u32, 10);
        let alarms = (0..400).filter(|_| {
            let cases: Vec<_> = (0..20).map(|_| (flaky(), flaky())).collect();
            let tests: Vec<_> = cases.chunks(1).chain([&cases[..]]).map(Evidence::of).collect();
            let threshold = threshold(&tests);
            tests.iter().any(|test| test.p < threshold)
        });
        assert!(alarms.count() <= 20);

        let mut tests = vec![Evidence::of(&[(score(4, 4), score(4, 4))]); 100];
        tests.push(Evidence::of(&[(score(4, 4), score(0, 4))]));
        assert!(tests[100].p < threshold(&tests));
    }
}
