//! One step, as it is written.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer};

use super::expectation::Expectation;
use super::reading::checked_map;
use crate::browser::Input;

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a scenario has few steps, and most are calls")]
pub(crate) enum Step {
    Open(String),
    Go(String),
    Click(String),
    Present(String),
    Gone(String),
    Call {
        tool: String,
        input: Input,
        expect: Expectation,
        /// Paths into the result, by the name that later steps use.
        save: BTreeMap<String, String>,
    },
}

impl Step {
    /// The tool that the step is about.
    pub(crate) fn tool(&self) -> Option<&str> {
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
    save: Option<BTreeMap<String, String>>,
}

impl Written {
    fn into_step(self) -> Result<Step, String> {
        if self.call.is_none() && (self.input.is_some() || self.expect.is_some() || self.save.is_some()) {
            return Err("`input`, `expect` and `save` belong to a `call` step".into());
        }
        let (input, expect, save) =
            (self.input.unwrap_or_default(), self.expect.unwrap_or_default(), self.save.unwrap_or_default());
        let actions = [
            self.open.map(Step::Open),
            self.go.map(Step::Go),
            self.click.map(Step::Click),
            self.present.map(Step::Present),
            self.gone.map(Step::Gone),
            self.call.map(|tool| Step::Call { tool, input, expect, save }),
        ];
        let mut actions = actions.into_iter().flatten();
        actions.next().filter(|_| actions.next().is_none()).ok_or_else(|| {
            "a step needs exactly one of open, go, click, call, present and gone, with a value \
             (quote one that starts with #)"
                .into()
        })
    }
}

impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checked_map(deserializer, "a step, such as `call: search`", Written::into_step)
    }
}
