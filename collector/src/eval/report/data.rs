//! What a run found. The JSON form is public surface, and is also what `--baseline` reads.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::browser::Profile;
use crate::eval::conversation::Message;
use crate::eval::provider::Tokens;
use crate::eval::statistics::Score;
use crate::eval::verdict::Fault;

#[derive(Default, Serialize)]
pub(crate) struct Report {
    pub(in crate::eval) results: Vec<CaseResult>,
    pub(in crate::eval) summary: Vec<Summary>,
    pub(in crate::eval) regressions: Vec<Regression>,
    pub(in crate::eval) usage: Vec<Usage>,
    /// What was left out on purpose.
    pub(in crate::eval) notices: Vec<String>,
    /// Why the run is incomplete.
    pub(crate) problems: Vec<String>,
    pub(in crate::eval) min_pass: f64,
}

/// One combination that the cases run under.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::eval) struct Variant {
    pub(in crate::eval) model: String,
    pub(in crate::eval) profile: Profile,
    pub(in crate::eval) language: String,
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}, {}", self.model, self.profile, self.language)
    }
}

#[derive(Serialize)]
pub(in crate::eval) struct CaseResult {
    pub(in crate::eval) case: String,
    #[serde(flatten)]
    pub(in crate::eval) variant: Variant,
    /// Only the trials that ran to a verdict.
    #[serde(flatten)]
    pub(in crate::eval) score: Score,
    pub(in crate::eval) failures: Vec<Failure>,
    /// Why each of the other trials did not.
    pub(in crate::eval) not_run: Vec<String>,
    /// What the glasses keep from the model, of the tools that the case expects.
    pub(in crate::eval) dropped: Vec<String>,
    /// The same case under `chrome`, where it did better there.
    pub(in crate::eval) under_chrome: Option<Score>,
}

impl CaseResult {
    /// The sentence that `dropped` follows.
    pub(super) fn dropped_heading(&self) -> String {
        let better = self.under_chrome.map(|score| format!("Under chrome it passed {score}. ")).unwrap_or_default();
        format!("{better}The glasses dropped:")
    }

    /// Each distinct failure, with the number of trials that had it.
    pub(super) fn distinct_failures(&self) -> Vec<(&Failure, usize)> {
        let mut distinct: Vec<(&Failure, usize)> = Vec::new();
        for failure in &self.failures {
            match distinct.iter_mut().find(|(known, _)| known.fault.message == failure.fault.message) {
                Some((_, count)) => *count += 1,
                None => distinct.push((failure, 1)),
            }
        }
        distinct
    }
}

#[derive(Serialize)]
pub(in crate::eval) struct Failure {
    #[serde(flatten)]
    pub(in crate::eval) fault: Fault,
    pub(in crate::eval) transcript: Vec<Message>,
}

#[derive(Serialize)]
pub(in crate::eval) struct Summary {
    #[serde(flatten)]
    pub(in crate::eval) variant: Variant,
    #[serde(flatten)]
    pub(in crate::eval) score: Score,
    pub(in crate::eval) low: f64,
    pub(in crate::eval) high: f64,
}

impl Summary {
    pub(super) fn share(&self) -> String {
        match self.score.rate() {
            Some(rate) => format!("{:.0}% ({:.0}% to {:.0}%)", rate * 100.0, self.low * 100.0, self.high * 100.0),
            None => "not run".into(),
        }
    }
}

#[derive(Serialize)]
pub(in crate::eval) struct Regression {
    /// `None` for a fall over all the cases together.
    pub(in crate::eval) case: Option<String>,
    #[serde(flatten)]
    pub(in crate::eval) variant: Variant,
    #[serde(flatten)]
    pub(in crate::eval) score: Score,
    pub(in crate::eval) baseline: Score,
    pub(in crate::eval) p: f64,
}

impl fmt::Display for Regression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { case, variant, score, baseline, p } = self;
        let case = case.as_deref().unwrap_or("all cases together");
        let p = if *p < 0.001 { "p < 0.001".into() } else { format!("p = {p:.3}") };
        write!(f, "{case} ({variant}) fell from {baseline} to {score}, {p}")
    }
}

#[derive(Serialize)]
pub(in crate::eval) struct Usage {
    pub(in crate::eval) model: String,
    pub(in crate::eval) tokens: Tokens,
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} used {} input tokens and {} output tokens", self.model, self.tokens.input, self.tokens.output)
    }
}

impl Report {
    pub(super) fn is_under_minimum(&self, variant: &Variant) -> bool {
        let rate =
            self.summary.iter().find(|summary| summary.variant == *variant).and_then(|summary| summary.score.rate());
        rate.is_some_and(|rate| rate < self.min_pass - 1e-9)
    }

    pub(crate) fn failed(&self) -> bool {
        !self.regressions.is_empty() || self.summary.iter().any(|summary| self.is_under_minimum(&summary.variant))
    }
}
