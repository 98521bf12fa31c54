//! The vocabulary of findings, and their form in a terminal.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Serialize;

use crate::text::{counted, printable};

/// Whether a finding fails `lint` and `check`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    /// The tool does not work, or does harm.
    Error,
    /// The tool works less well than its author thinks.
    Warning,
}

/// A kind of fault. The snake-case names are public surface.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rule {
    /// The name is one of the glasses' built-in tools.
    ReservedName,
    /// Another tool has the same first 57 characters.
    NameCollision,
    /// Browsers refuse the name.
    InvalidName,
    /// `required` lists a name that is not a property.
    RequiredUnknown,
    /// The tool has no description.
    DescriptionMissing,
    /// The schema cannot be read as that of an object.
    InvalidSchema,
    /// A `type` is none of JSON Schema's.
    UnknownType,
    /// Another tool has the same description.
    DuplicateDescription,
    /// A parameter has no description.
    ParameterUndescribed,
    /// The name is longer than Meta AI keeps.
    NameShortened,
    /// The description is longer than Meta AI keeps.
    DescriptionTruncated,
    /// A parameter's description is longer than Meta AI keeps.
    ParameterDescriptionTruncated,
    /// A constraint is in the schema alone, where Meta AI never sees it.
    ConstraintDropped,
    /// A description holds a sample value.
    ExampleInDescription,
    /// A parameter is an array or an object.
    NonScalarParameter,
    /// No parameter is required.
    RequiredMissing,
    /// The assistant has too many tools to choose from.
    TooManyTools,
    /// A result relied on `isError`, which the glasses drop.
    IsErrorIgnored,
    /// A result held content that the glasses do not read.
    ContentIgnored,
    /// The tool is registered and never called.
    NeverCalled,
    /// The SDK could not wrap the tool.
    Unmonitored,
    /// The tool succeeded on input that its schema forbids.
    AcceptsInvalidInput,
    /// A tool that changes state succeeded after the deadline.
    LateSuccess,
    /// The tool fails more often away from the route that registered it.
    SuspectedStale,
    /// The page offered no tool.
    NoTools,
    /// The browser refused a registration.
    RegistrationFailed,
    /// A registration never reached the browser.
    RegistrationCaptured,
    /// The browser cannot make a working tool of a form.
    FormInvalid,
    /// A form's field has no name or no description.
    FormFieldUnclear,
    /// The page is not served over HTTPS.
    NotHttps,
    /// The page fails where there is no `modelContext`.
    BreaksWithoutWebmcp,
    /// The tool crashed on input that its schema allows.
    CallFailed,
    /// The tool crashed on input that its schema forbids.
    CrashesOnInvalidInput,
    /// The tool cannot take an array or object as a JSON string.
    StringifiedInputMishandled,
    /// The tool gave no answer in time.
    DeadlineMissed,
    /// The tool ran on after its call was aborted.
    IgnoresCancellation,
    /// The page was replaced before the tool answered.
    NavigatesDuringCall,
    /// A step of a scenario did not go as expected.
    ScenarioFailed,
}

impl Rule {
    /// How grave a finding of this rule is.
    pub fn severity(self) -> Severity {
        match self {
            Self::ReservedName
            | Self::NameCollision
            | Self::InvalidName
            | Self::RequiredUnknown
            | Self::DescriptionMissing
            | Self::InvalidSchema
            | Self::UnknownType
            | Self::FormInvalid
            | Self::AcceptsInvalidInput
            | Self::LateSuccess
            | Self::NoTools
            | Self::RegistrationFailed
            | Self::RegistrationCaptured
            | Self::CallFailed
            | Self::CrashesOnInvalidInput
            | Self::StringifiedInputMishandled
            | Self::DeadlineMissed
            | Self::NavigatesDuringCall
            | Self::ScenarioFailed => Severity::Error,
            _ => Severity::Warning,
        }
    }

    /// Whether the fault exists only where Meta AI is the caller.
    pub fn is_meta_only(self) -> bool {
        matches!(
            self,
            Self::ReservedName
                | Self::NameCollision
                | Self::NameShortened
                | Self::DescriptionTruncated
                | Self::ParameterDescriptionTruncated
                | Self::ConstraintDropped
                | Self::ExampleInDescription
                | Self::NonScalarParameter
                | Self::RequiredMissing
                | Self::TooManyTools
                | Self::IsErrorIgnored
                | Self::ContentIgnored
                | Self::NotHttps
                | Self::BreaksWithoutWebmcp
                | Self::StringifiedInputMishandled
        )
    }
}

/// One fault of one tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Finding {
    /// The tool's name; empty where the finding is about the whole app.
    pub tool: String,
    /// The kind of fault.
    #[schemars(with = "String")]
    pub rule: Rule,
    /// The rule's severity.
    pub severity: Severity,
    /// What the wearer experiences, and how to mend it.
    pub message: String,
}

impl Finding {
    /// A finding with its rule's severity.
    pub fn new(tool: &str, rule: Rule, message: impl Into<String>) -> Self {
        Self { tool: tool.to_owned(), rule, severity: rule.severity(), message: message.into() }
    }
}

/// Whether the findings fail a gate. Warnings fail only a `strict` one.
pub fn fails(findings: &[Finding], strict: bool) -> bool {
    findings.iter().any(|finding| strict || finding.severity == Severity::Error)
}

/// The findings for a terminal, errors first, with a closing tally.
pub fn render(findings: &[Finding], tools: usize, ignored: usize) -> String {
    let mut sorted: Vec<_> = findings.iter().collect();
    sorted.sort_by_key(|finding| finding.severity);
    let mut out = String::new();
    for Finding { tool, rule, severity, message } in sorted {
        let heading = format!("{severity}[{rule}] {}", printable(tool));
        let _ = writeln!(out, "{}\n  {}\n", heading.trim_end(), printable(message));
    }
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    let _ = writeln!(
        out,
        "{}: {}, {}{}",
        counted(tools as u64, "tool"),
        counted(errors as u64, "error"),
        counted((findings.len() - errors) as u64, "warning"),
        if ignored > 0 { format!(", {ignored} ignored") } else { String::new() },
    );
    out
}
