//! What is expected of a call that has been made.

use std::time::Duration;

use anyhow::{bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::matcher::Matcher;
use super::reading::even_null;
use super::saved::Saved;
use crate::browser::Call;
use crate::model::Outcome;
use crate::text::excerpt;

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Expectation {
    /// `ok` if unset.
    outcome: Option<Outcome>,
    #[serde(default, deserialize_with = "even_null")]
    result: Option<Matcher>,
    contains: Option<String>,
    #[serde(default, with = "humantime_serde")]
    within: Option<Duration>,
    /// Whether the result alone decides.
    #[serde(skip)]
    any_outcome: bool,
}

impl Expectation {
    /// Expects this result, even if it is an error.
    pub(crate) fn of_result(result: Matcher) -> Self {
        Self { result: Some(result), any_outcome: true, ..Self::default() }
    }

    /// Everything in it that may refer to a saved value.
    pub(crate) fn text(&self) -> String {
        self.result.iter().map(Matcher::to_string).chain(self.contains.clone()).collect()
    }

    pub(crate) fn verify(&self, call: &Call, saved: &Saved) -> anyhow::Result<()> {
        let outcome = self.outcome.unwrap_or(Outcome::Ok);
        ensure!(self.any_outcome || call.outcome == outcome, "expected the outcome {outcome}, got {}", call.summary());
        self.verify_result(&call.result, saved)?;
        if let Some(within) = self.within {
            ensure!(
                u128::from(call.duration_ms) <= within.as_millis(),
                "expected an answer within {}, but it took {} ms",
                humantime::format_duration(within),
                call.duration_ms
            );
        }
        Ok(())
    }

    pub(crate) fn verify_result(&self, result: &Value, saved: &Saved) -> anyhow::Result<()> {
        let readings = readings(result);
        let got = || excerpt(&readings.last().unwrap_or(result).to_string());
        if let Some(expected) = &self.result {
            let mismatches: Option<Vec<_>> =
                readings.iter().map(|reading| expected.mismatch(reading, "result", saved)).collect();
            if let Some(difference) = mismatches.as_deref().and_then(<[_]>::last) {
                bail!("expected a result with {expected}, got {}: {difference}", got());
            }
        }
        if let Some(part) = self.contains.as_ref().map(|part| saved.fill_text(part)) {
            let holds = |reading: &Value| match reading {
                Value::String(text) => text.contains(&part),
                other => other.to_string().contains(&part),
            };
            ensure!(readings.iter().any(holds), "expected a result containing {part:?}, got {}", got());
        }
        Ok(())
    }
}

/// The result, and what its wrappings hold, outermost first: MCP's `content` and `structuredContent`, and JSON in text.
pub(super) fn readings(result: &Value) -> Vec<Value> {
    let mut readings = vec![result.clone()];
    readings.extend(result.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok()));
    for entry in result["content"].as_array().into_iter().flatten() {
        if let Some(text) = entry["text"].as_str() {
            readings.push(text.into());
            readings.extend(serde_json::from_str::<Value>(text));
        }
    }
    readings.extend(result.get("structuredContent").cloned());
    readings
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_null_result_is_an_expectation() {
        let holds = |expect: &str| {
            serde_norway::from_str::<Expectation>(expect).unwrap().verify_result(&json!(1), &Saved::default()).is_ok()
        };
        assert_eq!([holds("{ result: null }"), holds("{}")], [false, true]);
    }
}
