//! Runs a scenario's steps.

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};

use super::judge;
use super::options::Options;
use super::report::{Report, Source, StepReport};
use super::scenario::{Expectation, Step};
use crate::browser::{Call, Input, Page};
use crate::lint::{Finding, Rule, progress};
use crate::model::Outcome;

/// How one step went.
pub(super) struct Taken {
    pub(super) passed: bool,
    pub(super) call: Option<Call>,
}

pub(super) async fn run(page: &mut Page, options: &Options, report: &mut Report) -> Vec<Taken> {
    let mut taken = Vec::new();
    for (index, step) in options.scenario.steps.iter().enumerate() {
        let number = index + 1;
        progress(&format!("step {number}: {step}"));
        let calls_before = report.calls.len();
        let failure = take(page, options, report, step).await.err().map(|error| format!("{error:#}"));
        let tool = step.tool().unwrap_or_default();
        let passed = failure.is_none();
        if let Some(failure) = &failure {
            let message = format!("Step {number} ({step}): {failure}.");
            report.findings.push(Finding::new(tool, Rule::ScenarioFailed, message));
        }
        report.steps.push(StepReport { step: step.to_string(), passed, message: failure });
        taken.push(Taken { passed, call: report.calls.get(calls_before).map(|made| made.call.clone()) });
        // Later steps would act on the wrong screen.
        if !passed && tool.is_empty() {
            break;
        }
    }
    taken
}

async fn take(page: &mut Page, options: &Options, report: &mut Report, step: &Step) -> anyhow::Result<()> {
    let resolve = |address: &str| options.url.join(address).context("that is not an address");
    match step {
        Step::Open(address) => page.open(&resolve(address)?).await?,
        Step::Go(route) => drop(page.ask("go", json!(resolve(route)?)).await?),
        Step::Click(selector) => {
            let end = tokio::time::Instant::now() + options.settings.wait;
            while page.ask("click", json!(selector)).await? != true {
                ensure!(tokio::time::Instant::now() < end, "no element matches");
                page.settle().await?;
            }
        }
        Step::Present(tool) => return await_tool(page, tool).await,
        Step::Gone(tool) => {
            ensure!(
                page.until(options.settings.wait, |seen| seen.tool(tool).is_none()).await?,
                "the tool is still registered at {}, so the wearer is offered it after its screen \
                 has gone. Abort its registration when the screen closes",
                page.seen.url
            );
            return Ok(());
        }
        Step::Call { tool, input, expect } => return call(page, report, tool, input, expect).await,
    }
    page.settle().await
}

async fn await_tool(page: &mut Page, name: &str) -> anyhow::Result<()> {
    if !page.until(page.settings.wait, |seen| seen.tool(name).is_some()).await? {
        let offered: Vec<_> = page.seen.tools.iter().map(|tool| &tool.descriptor.name).collect();
        bail!("the tool is not registered at {}, which offers {offered:?}", page.seen.url);
    }
    Ok(())
}

async fn call(
    page: &mut Page,
    report: &mut Report,
    name: &str,
    input: &Input,
    expect: &Expectation,
) -> anyhow::Result<()> {
    await_tool(page, name).await?;
    let tool = page.seen.tool(name).cloned().context("the tool went away")?;
    let input = page.settings.profile.deliver(input);
    let call = page.call(&tool, input, None).await?;
    report.record(&call, Source::Scenario);
    verify(&call, expect)
}

fn verify(call: &Call, expect: &Expectation) -> anyhow::Result<()> {
    let outcome = expect.outcome.unwrap_or(Outcome::Ok);
    ensure!(call.outcome == outcome, "expected the outcome {outcome}, got {}", judge::summary(call));

    let readings = readings(&call.result);
    let got = || judge::excerpt(&readings.last().unwrap_or(&Value::Null).to_string());
    if let Some(result) = &expect.result {
        let matches = readings.iter().any(|reading| includes(reading, result));
        ensure!(matches, "expected a result with {result}, got {}", got());
    }
    if let Some(part) = &expect.contains {
        let holds = |reading: &Value| match reading {
            Value::String(text) => text.contains(part),
            other => other.to_string().contains(part),
        };
        ensure!(readings.iter().any(holds), "expected a result containing {part:?}, got {}", got());
    }
    if let Some(within) = expect.within {
        ensure!(
            u128::from(call.duration_ms) <= within.as_millis(),
            "expected an answer within {}, but it took {} ms",
            humantime::format_duration(within),
            call.duration_ms
        );
    }
    Ok(())
}

/// The result, the text of its MCP `content`, and the JSON inside that text.
fn readings(result: &Value) -> Vec<Value> {
    let mut readings = vec![result.clone()];
    for entry in result["content"].as_array().into_iter().flatten() {
        if let Some(text) = entry["text"].as_str() {
            readings.push(text.into());
            readings.extend(serde_json::from_str::<Value>(text));
        }
    }
    readings
}

/// Equality, except that an object may have more keys than expected.
fn includes(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            expected.iter().all(|(key, expected)| actual.get(key).is_some_and(|actual| includes(actual, expected)))
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, e)| includes(a, e))
        }
        (Value::Number(actual), Value::Number(expected)) => actual.as_f64() == expected.as_f64(),
        _ => actual == expected,
    }
}
