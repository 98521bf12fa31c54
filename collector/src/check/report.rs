//! What a check found, for a terminal, as JSON or as JUnit.

use std::fmt::Write;

use serde::Serialize;

use super::judge;
use super::options::Options;
use crate::browser::{Call, Profile};
use crate::junit::{self, Suite, Test, Verdict};
use crate::lint::{self, Descriptor, Finding, Ignored, Rule};
use crate::text::{counted, printable, without_logins};

/// The result of a check. Its JSON form is public surface.
#[derive(Serialize)]
pub(crate) struct Report {
    url: String,
    profile: Profile,
    browser: String,
    pub(super) tools: Vec<ToolReport>,
    /// The app's faults.
    pub(crate) findings: Vec<Finding>,
    /// Those that the user has accepted.
    ignored: Vec<Finding>,
    /// Whether there are tools and none was called, so that a clean report says little.
    nothing_called: bool,
    pub(super) steps: Vec<StepReport>,
    pub(super) calls: Vec<CallReport>,
    /// What the user asked for and the check could not do.
    pub(crate) problems: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct ToolReport {
    #[serde(flatten)]
    pub(super) descriptor: Descriptor,
    pub(super) derived_calls: usize,
    /// Why it did not get every derived input.
    pub(super) skipped: Option<&'static str>,
}

#[derive(Serialize)]
pub(super) struct CallReport {
    #[serde(flatten)]
    pub(super) call: Call,
    source: Source,
}

/// Who chose a call's input.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Source {
    Scenario,
    Derived,
}

#[derive(Serialize)]
pub(super) struct StepReport {
    pub(super) step: String,
    pub(super) passed: bool,
    pub(super) message: Option<String>,
}

impl Report {
    pub(super) fn new(options: &Options, browser: &str) -> Self {
        Self {
            url: without_logins(options.url.as_str()).into_owned(),
            profile: options.settings.profile,
            browser: browser.to_owned(),
            tools: Vec::new(),
            findings: Vec::new(),
            ignored: Vec::new(),
            nothing_called: false,
            steps: Vec::new(),
            calls: Vec::new(),
            problems: Vec::new(),
        }
    }

    fn applies(&self, finding: &Finding) -> bool {
        self.profile == Profile::Meta || !finding.rule.is_meta_only()
    }

    /// Adds a finding, unless its tool already has one of that rule.
    pub(super) fn add(&mut self, finding: Finding) {
        let repeats = |known: &Finding| known.tool == finding.tool && known.rule == finding.rule;
        if self.applies(&finding) && !self.findings.iter().any(repeats) {
            self.findings.push(finding);
        }
    }

    /// Adds findings about descriptors, where one rule can fire for several parameters.
    pub(super) fn add_lint(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            if finding.rule == Rule::TooManyTools {
                self.add(finding);
            } else if self.applies(&finding) && !self.findings.contains(&finding) {
                self.findings.push(finding);
            }
        }
    }

    pub(super) fn record(&mut self, call: &Call, source: Source) {
        judge::conduct(call).into_iter().for_each(|finding| self.add(finding));
        self.calls.push(CallReport { call: call.clone(), source });
    }

    pub(super) fn conclude(&mut self, ignored: &[Ignored]) {
        self.ignored = lint::set_aside(&mut self.findings, ignored);
        self.nothing_called = self.calls.is_empty() && !self.tools.is_empty();
    }

    pub(crate) fn fails(&self, strict: bool) -> bool {
        lint::fails(&self.findings, strict) || (strict && self.nothing_called)
    }

    pub(crate) fn nothing_called_warning(&self) -> Option<String> {
        let remedy = if self.tools.iter().any(|tool| tool.descriptor.is_read_only()) {
            "The list of tools says why"
        } else {
            "None is marked readOnlyHint. Mark those that change nothing, allow others with --call, or call them in a --scenario"
        };
        self.nothing_called.then(|| format!("WARNING: no tool was called, so only their descriptors were checked. {remedy}. With --strict this fails."))
    }

    pub(crate) fn junit(&self, strict: bool) -> String {
        // A failed step is a test of its own.
        let findings: Vec<_> =
            self.findings.iter().filter(|finding| finding.rule != Rule::ScenarioFailed).cloned().collect();
        let mut tools = Suite::of_findings(self.tools.iter().map(|tool| &*tool.descriptor.name), &findings, strict);
        let test = |name: String, verdict| Test { name, verdict, detail: String::new() };
        tools.tests.extend(self.nothing_called_warning().map(|warning| {
            test(
                "a tool is called".into(),
                if strict { Verdict::Failed("nothing_called".into(), warning) } else { Verdict::Skipped(warning) },
            )
        }));
        tools
            .tests
            .extend(self.problems.iter().map(|problem| test("the check runs".into(), Verdict::Error(problem.clone()))));
        let steps = self.steps.iter().zip(1..).map(|(StepReport { step, message, .. }, number)| {
            let ignored = self.ignored.iter().any(|finding| finding.message.starts_with(&format!("Step {number} (")));
            let verdict = match message.clone() {
                Some(message) if ignored => Verdict::Skipped(message),
                Some(message) => Verdict::Failed(Rule::ScenarioFailed.to_string(), message),
                None => Verdict::Passed,
            };
            test(format!("step {number}: {step}"), verdict)
        });
        junit::render("toolwatch check", &[tools, Suite { name: "scenario".into(), tests: steps.collect() }])
    }

    /// The report for a terminal.
    pub(crate) fn render(&self) -> String {
        let mut out = String::from("\n");
        let names = self.tools.iter().map(|tool| tool.descriptor.name.len());
        let width = names.max().unwrap_or_default().min(32);
        for ToolReport { descriptor, derived_calls, skipped } in &self.tools {
            let calls = counted(*derived_calls as u64, "derived call");
            let status = match (derived_calls, skipped) {
                (0, Some(reason)) => format!("no derived calls: {reason}"),
                (_, Some(reason)) => format!("{calls}, then stopped: {reason}"),
                (_, None) => calls,
            };
            let _ = writeln!(out, "{:width$}  {status}", printable(&descriptor.name));
        }
        if !self.steps.is_empty() {
            out.push('\n');
        }
        for StepReport { step, passed, .. } in &self.steps {
            let _ = writeln!(out, "{}  {}", if *passed { "pass" } else { "FAIL" }, printable(step));
        }
        out.push('\n');
        out += &lint::render(&self.findings, self.tools.len(), self.ignored.len());
        out + &self.nothing_called_warning().map(|warning| format!("\n{warning}\n")).unwrap_or_default()
    }
}
