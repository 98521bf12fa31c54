//! Findings that a team knows of and accepts.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::finding::{Finding, Rule};

/// A rule, for one tool or for all. Written `RULE` or `RULE:TOOL`.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Ignored {
    rule: Rule,
    tool: Option<String>,
}

impl Ignored {
    /// Whether the finding is one of those meant.
    pub fn covers(&self, finding: &Finding) -> bool {
        self.rule == finding.rule && self.tool.as_ref().is_none_or(|tool| *tool == finding.tool)
    }
}

impl FromStr for Ignored {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (rule, tool) =
            text.split_once(':').map_or((text, None), |(rule, tool)| (rule, Some(tool.trim().to_owned())));
        match rule.trim().replace('-', "_").parse() {
            Ok(rule) => Ok(Self { rule, tool }),
            Err(_) => {
                Err(format!("there is no rule {rule:?}; write RULE or RULE:TOOL, as in constraint_dropped:search"))
            }
        }
    }
}

impl TryFrom<String> for Ignored {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Ignored> for String {
    fn from(Ignored { rule, tool }: Ignored) -> Self {
        tool.map_or(rule.to_string(), |tool| format!("{rule}:{tool}"))
    }
}

/// Takes the accepted findings out, and gives them.
pub fn set_aside(findings: &mut Vec<Finding>, ignored: &[Ignored]) -> Vec<Finding> {
    findings.extract_if(.., |finding| ignored.iter().any(|each| each.covers(finding))).collect()
}
