//! Compares a run with an earlier one.

use anyhow::{Context, ensure};
use serde::Deserialize;

use super::data::{Regression, Report, Variant};
use crate::eval::statistics::{Evidence, Score, threshold};

/// An earlier JSON report.
#[derive(Deserialize)]
pub(crate) struct Baseline {
    results: Vec<Earlier>,
}

#[derive(Deserialize)]
struct Earlier {
    case: String,
    #[serde(flatten)]
    variant: Variant,
    #[serde(flatten)]
    score: Score,
}

impl Baseline {
    pub(crate) fn parse(text: &str) -> anyhow::Result<Self> {
        let baseline: Self = serde_json::from_str(text).context("not a report from `toolwatch eval --json`")?;
        for Earlier { case, score, .. } in &baseline.results {
            ensure!(
                score.passed <= score.trials && score.trials <= 100_000,
                "{case:?} cannot have passed {score} trials"
            );
        }
        Ok(baseline)
    }

    /// Tests each case that both runs have, and each variant's cases together.
    pub(in crate::eval) fn compare(&self, report: &mut Report) {
        let mut falls = Vec::new();
        for variant in report.summary.iter().map(|summary| &summary.variant) {
            let mut shared = Vec::new();
            for now in report.results.iter().filter(|result| result.variant == *variant && result.score.trials > 0) {
                if let Some(before) =
                    self.results.iter().find(|before| before.case == now.case && before.variant == *variant)
                {
                    falls.push(fall(Some(&now.case), variant, &[(before.score, now.score)]));
                    shared.push((before.score, now.score));
                }
            }
            match shared.len() {
                0 => report
                    .notices
                    .push(format!("The baseline has none of these cases for {variant}, so they were not compared.")),
                1 => {}
                _ => falls.push(fall(None, variant, &shared)),
            }
        }
        let threshold = threshold(&falls.iter().map(|(evidence, _)| *evidence).collect::<Vec<_>>());
        report.regressions = falls.into_iter().map(|(_, fall)| fall).filter(|fall| fall.p < threshold).collect();
    }
}

fn fall(case: Option<&String>, variant: &Variant, scores: &[(Score, Score)]) -> (Evidence, Regression) {
    let evidence = Evidence::of(scores);
    let (baseline, score) = (scores.iter().map(|pair| pair.0).sum(), scores.iter().map(|pair| pair.1).sum());
    (evidence, Regression { case: case.cloned(), variant: variant.clone(), score, baseline, p: evidence.p })
}
