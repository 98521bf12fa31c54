//! Runs a scenario, and reports each step.

use super::judge;
use super::options::Options;
use super::report::{Report, Source, StepReport};
use crate::browser::Page;
use crate::lint::{Finding, Rule};
use crate::scenario::{Runner, Taken};
use crate::text::progress;

pub(super) async fn run(page: &mut Page, options: &Options, report: &mut Report) -> Vec<Taken> {
    let mut runner = Runner::new(&options.url);
    let mut all = Vec::new();
    for (step, number) in options.scenario.steps.iter().zip(1..) {
        progress(&format!("step {number}: {step}"));
        let taken = runner.take(page, step).await;
        let tool = step.tool().unwrap_or_default();
        if let Some(call) = &taken.call {
            report.record(call, Source::Scenario);
            if judge::broke_page(call) {
                let message = format!(
                    "In step {number}, called with {}, the tool broke the page ({}). The wearer is left with a broken screen.",
                    judge::input(call),
                    call.summary()
                );
                report.add(Finding::new(tool, Rule::CallFailed, message));
            }
        }
        if let Some(failure) = &taken.failure {
            let message = format!("Step {number} ({step}): {failure}.");
            report.findings.push(Finding::new(tool, Rule::ScenarioFailed, message));
        }
        let passed = taken.failure.is_none();
        report.steps.push(StepReport { step: step.to_string(), passed, message: taken.failure.clone() });
        all.push(taken);
        // Later steps would act on the wrong screen.
        if !passed && tool.is_empty() {
            break;
        }
    }
    all
}
