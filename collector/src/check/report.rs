//! What a check found, for a terminal or as JSON.

use std::fmt::Write;

use serde::Serialize;
use url::Url;

use super::judge;
use super::options::Options;
use crate::browser::{Call, Profile};
use crate::lint::{self, Descriptor, Finding, printable};

/// The result of a check. Its JSON form is public surface.
#[derive(Serialize)]
pub(crate) struct Report {
    url: Url,
    profile: Profile,
    browser: String,
    pub(super) tools: Vec<ToolReport>,
    /// The app's faults.
    pub(crate) findings: Vec<Finding>,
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
            url: options.url.clone(),
            profile: options.settings.profile,
            browser: browser.to_owned(),
            tools: Vec::new(),
            findings: Vec::new(),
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
            if finding.tool.is_empty() {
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

    /// The report for a terminal.
    pub(crate) fn render(&self) -> String {
        let mut out = String::from("\n");
        let names = self.tools.iter().map(|tool| tool.descriptor.name.len());
        let width = names.max().unwrap_or_default().min(32);
        for ToolReport { descriptor, derived_calls, skipped } in &self.tools {
            let calls = lint::counted(*derived_calls as u64, "derived call");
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
        out + &lint::render(&self.findings, self.tools.len())
    }
}
