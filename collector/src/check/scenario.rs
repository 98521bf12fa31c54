//! The scenario file, in YAML or JSON.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::browser::Input;
use crate::model::Outcome;

/// Steps to take in the app, and what to expect of them.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scenario: `steps:` and a list of steps")]
pub(crate) struct Scenario {
    pub(super) steps: Vec<Step>,
}

impl Scenario {
    /// Reads the text of the file at `path`. An error names the line.
    pub(crate) fn parse(text: &str, path: &Path) -> anyhow::Result<Self> {
        // The YAML parser reads most JSON, but not an emoji that is escaped as a surrogate pair.
        let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let scenario: Self = if is_json { serde_json::from_str(text)? } else { serde_norway::from_str(text)? };
        anyhow::ensure!(!scenario.steps.is_empty(), "the scenario has no steps");
        Ok(scenario)
    }
}

#[derive(Debug)]
pub(super) enum Step {
    Open(String),
    Go(String),
    Click(String),
    Present(String),
    Gone(String),
    Call { tool: String, input: Input, expect: Expectation },
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Expectation {
    pub(super) outcome: Option<Outcome>,
    #[serde(default, deserialize_with = "even_null")]
    pub(super) result: Option<Value>,
    pub(super) contains: Option<String>,
    #[serde(default, with = "humantime_serde")]
    pub(super) within: Option<Duration>,
}

/// `result: null` expects null, where serde would take it for no expectation.
fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Step {
    /// The tool that the step is about.
    pub(super) fn tool(&self) -> Option<&str> {
        match self {
            Self::Present(tool) | Self::Gone(tool) | Self::Call { tool, .. } => Some(tool),
            Self::Open(_) | Self::Go(_) | Self::Click(_) => None,
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Open(address) => write!(f, "open {address}"),
            Self::Go(route) => write!(f, "go {route}"),
            Self::Click(selector) => write!(f, "click {selector}"),
            Self::Present(tool) => write!(f, "present {tool}"),
            Self::Gone(tool) => write!(f, "gone {tool}"),
            Self::Call { tool, .. } => write!(f, "call {tool}"),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    open: Option<String>,
    go: Option<String>,
    click: Option<String>,
    present: Option<String>,
    gone: Option<String>,
    call: Option<String>,
    input: Option<Input>,
    expect: Option<Expectation>,
}

impl Written {
    fn into_step(self) -> Result<Step, &'static str> {
        if self.call.is_none() && (self.input.is_some() || self.expect.is_some()) {
            return Err("`input` and `expect` belong to a `call` step");
        }
        let (input, expect) = (self.input.unwrap_or_default(), self.expect.unwrap_or_default());
        let actions = [
            self.open.map(Step::Open),
            self.go.map(Step::Go),
            self.click.map(Step::Click),
            self.present.map(Step::Present),
            self.gone.map(Step::Gone),
            self.call.map(|tool| Step::Call { tool, input, expect }),
        ];
        let mut actions = actions.into_iter().flatten();
        actions.next().filter(|_| actions.next().is_none()).ok_or(
            "a step needs exactly one of open, go, click, call, present and gone, with a value \
             (quote one that starts with #)",
        )
    }
}

/// By hand, because only an error raised inside the visitor carries the step's own line.
impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct StepVisitor;
        impl<'de> Visitor<'de> for StepVisitor {
            type Value = Step;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a step, such as `call: search`")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Step, A::Error> {
                let written = Written::deserialize(MapAccessDeserializer::new(map))?;
                written.into_step().map_err(A::Error::custom)
            }
        }
        deserializer.deserialize_map(StepVisitor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only_call(text: &str, name: &str) -> (Input, Expectation) {
        match Scenario::parse(text, name.as_ref()).unwrap().steps.pop() {
            Some(Step::Call { input, expect, .. }) => (input, expect),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn json_may_escape_an_emoji_and_its_errors_name_the_line() {
        let (input, _) = only_call(r#"{"steps": [{"call": "say", "input": {"text": "\ud83d\ude00"}}]}"#, "a.json");
        assert_eq!(input["text"], "😀");
        let error = Scenario::parse("{\"steps\": [\n{\"gon\": \"say\"}]}", "a.json".as_ref()).unwrap_err().to_string();
        assert!(error.contains("`gon`") && error.contains("line 2"), "{error}");
    }

    #[test]
    fn a_null_result_is_an_expectation() {
        let result = |expect| only_call(&format!("steps: [{{ call: say, expect: {expect} }}]"), "a.yaml").1.result;
        assert_eq!([result("{ result: null }"), result("{}")], [Some(Value::Null), None]);
    }
}
