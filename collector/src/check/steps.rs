//! Runs a scenario's steps.

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};

use super::call::{Call, Input, Source};
use super::page::Page;
use super::report::{Report, StepReport};
use super::scenario::{Expectation, Step};
use super::{Profile, inputs, judge, progress};
use crate::lint::{Finding, Rule};
use crate::model::Outcome;

pub(super) async fn run(page: &mut Page<'_>, report: &mut Report) -> anyhow::Result<()> {
    let options = page.options;
    for (index, step) in options.scenario.steps.iter().enumerate() {
        let number = index + 1;
        progress(&format!("step {number}: {step}"));
        let failure = take(page, report, step).await.err().map(|error| format!("{error:#}"));
        let tool = match step {
            Step::Present(tool) | Step::Gone(tool) | Step::Call { tool, .. } => tool.as_str(),
            Step::Open(_) | Step::Go(_) | Step::Click(_) => "",
        };
        let passed = failure.is_none();
        if let Some(failure) = &failure {
            let message = format!("Step {number} ({step}): {failure}.");
            report.findings.push(Finding::new(tool, Rule::ScenarioFailed, message));
        }
        report.steps.push(StepReport { step: step.to_string(), passed, message: failure });
        // Later steps would act on the wrong screen.
        if !passed && tool.is_empty() {
            break;
        }
    }
    Ok(())
}

async fn take(page: &mut Page<'_>, report: &mut Report, step: &Step) -> anyhow::Result<()> {
    let options = page.options;
    let resolve = |address: &str| options.url.join(address).context("that is not an address");
    match step {
        Step::Open(address) => page.open(&resolve(address)?).await?,
        Step::Go(route) => drop(page.ask("go", json!(resolve(route)?)).await?),
        Step::Click(selector) => {
            let end = tokio::time::Instant::now() + options.wait;
            while page.ask("click", json!(selector)).await? != true {
                ensure!(tokio::time::Instant::now() < end, "no element matches");
                page.settle().await?;
            }
        }
        Step::Present(tool) => return await_tool(page, tool).await,
        Step::Gone(tool) => {
            ensure!(
                page.until(options.wait, |seen| seen.tool(tool).is_none()).await?,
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

async fn await_tool(page: &mut Page<'_>, name: &str) -> anyhow::Result<()> {
    if !page.until(page.options.wait, |seen| seen.tool(name).is_some()).await? {
        let offered: Vec<_> = page.seen.tools.iter().map(|tool| &tool.descriptor.name).collect();
        bail!("the tool is not registered at {}, which offers {offered:?}", page.seen.url);
    }
    Ok(())
}

async fn call(
    page: &mut Page<'_>,
    report: &mut Report,
    name: &str,
    input: &Input,
    expect: &Expectation,
) -> anyhow::Result<()> {
    await_tool(page, name).await?;
    let tool = page.seen.tool(name).cloned().context("the tool went away")?;
    let input = match page.options.profile {
        Profile::Meta => inputs::stringified(input),
        Profile::Chrome => input.clone(),
    };
    let call = page.call(&tool, input, Source::Scenario, None).await?;
    report.record(&call);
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
