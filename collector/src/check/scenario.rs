//! The scenario file: YAML, or JSON, which is YAML too.

use std::fmt;
use std::time::Duration;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::call::Input;
use crate::model::Outcome;

/// Steps to take in the app, and what to expect of them.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scenario: `steps:` and a list of steps")]
pub struct Scenario {
    pub(super) steps: Vec<Step>,
}

impl Scenario {
    /// Reads a scenario. An error names the line.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let scenario: Self = serde_norway::from_str(text)?;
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
    pub(super) result: Option<Value>,
    pub(super) contains: Option<String>,
    #[serde(default, with = "humantime_serde")]
    pub(super) within: Option<Duration>,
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
