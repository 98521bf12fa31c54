//! A scenario file.

use std::path::Path;

use anyhow::ensure;
use serde::Deserialize;

use super::names::Names;
use super::reading::parse;
use super::step::Step;

/// Steps to take in the app, and what to expect of them.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scenario: `steps:` and a list of steps")]
pub(crate) struct Scenario {
    pub(crate) steps: Vec<Step>,
}

impl Scenario {
    /// Reads the text of the file at `path`.
    pub(crate) fn parse(text: &str, path: &Path) -> anyhow::Result<Self> {
        let scenario: Self = parse(text, path)?;
        ensure!(!scenario.steps.is_empty(), "the scenario has no steps");
        Names::used_in(&scenario.steps).follow(&scenario.steps).map_err(anyhow::Error::msg)?;
        Ok(scenario)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str, name: &str) -> String {
        Scenario::parse(text, name.as_ref()).unwrap_err().to_string()
    }

    #[test]
    fn json_may_escape_an_emoji_and_its_errors_name_the_line() {
        let text = r#"{"steps": [{"call": "say", "input": {"text": "\ud83d\ude00"}}]}"#;
        let steps = Scenario::parse(text, "a.json".as_ref()).unwrap().steps;
        assert!(matches!(&steps[0], Step::Call { input, .. } if input["text"] == "😀"));
        let error = error("{\"steps\": [\n{\"gon\": \"say\"}]}", "a.json");
        assert!(error.contains("`gon`") && error.contains("line 2"), "{error}");
    }

    #[test]
    fn a_mistake_in_a_matcher_or_a_saved_name_is_named() {
        for (steps, said) in [
            ("- call: a\n  expect:\n    result:\n      n: { $gtt: 1 }", ["`$gtt`", "line 5"]),
            ("- call: a\n  expect:\n    result: { $pattern: '(' }", ["`$pattern`", "line 4"]),
            ("- call: a\n  save: { id: id }\n- call: b\n  input: { id: ${id} }", ["in quotes", "line 5"]),
            ("- call: a\n  save: { id: id }\n- go: /a/${di}", ["${di}", "step 2"]),
        ] {
            let error = error(&format!("steps:\n{steps}"), "a.yaml");
            assert!(said.iter().all(|part| error.contains(part)), "{error}");
        }
    }
}
