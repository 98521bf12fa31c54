//! The report as JUnit: a suite for each variant, and a test for each case.

use super::data::{CaseResult, Report};
use super::terminal::explanation;
use crate::junit::{self, Suite, Test, Verdict};

impl Report {
    pub(crate) fn junit(&self) -> String {
        let suites = self.summary.iter().map(|summary| {
            let results = self.results.iter().filter(|result| result.variant == summary.variant);
            Suite { name: summary.variant.to_string(), tests: results.map(|result| self.test(result)).collect() }
        });
        let regressions = self.regressions.iter().map(|regression| Test {
            name: format!("{} ({})", regression.case.as_deref().unwrap_or("all cases"), regression.variant),
            verdict: Verdict::Failed("regression".into(), regression.to_string()),
            detail: String::new(),
        });
        let regressions = Suite { name: "regressions".into(), tests: regressions.collect() };
        junit::render("toolwatch eval", &suites.chain([regressions]).collect::<Vec<_>>())
    }

    /// A test fails only where the command does, so that a CI server agrees with the exit code.
    fn test(&self, result: &CaseResult) -> Test {
        let verdict = match result.failures.first().map(|failure| &failure.fault) {
            _ if result.score.trials == 0 => Verdict::Error(result.not_run.first().cloned().unwrap_or_default()),
            Some(fault) if self.is_under_minimum(&result.variant) => {
                Verdict::Failed(fault.stage.to_string(), format!("passed {}: {}", result.score, fault.message))
            }
            _ => Verdict::Passed,
        };
        Test { name: result.case.clone(), verdict, detail: explanation(result).join("\n") }
    }
}
