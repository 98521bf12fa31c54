//! The report for a terminal.

use super::data::{CaseResult, Report};
use super::transcript;
use crate::text::{counted, excerpt, printable};

impl Report {
    pub(crate) fn render(&self) -> String {
        let mut lines = vec![String::new()];
        for result in self.results.iter().filter(|result| !result.failures.is_empty() || !result.not_run.is_empty()) {
            let verdict = if result.failures.is_empty() { "INCOMPLETE" } else { "FAIL" };
            lines.push(format!("{verdict} {} ({}): passed {}", result.case, result.variant, result.score));
            lines.extend(explanation(result).into_iter().map(|line| format!("  {line}")));
            lines.push(String::new());
        }
        let width = self.summary.iter().map(|summary| summary.variant.model.len()).max().unwrap_or_default();
        lines.push(format!("{:width$}  profile  language  passed  share (95% interval)", "model"));
        for summary in &self.summary {
            let variant = &summary.variant;
            let mark = if self.is_under_minimum(variant) { ", under --min-pass" } else { "" };
            lines.push(format!(
                "{:width$}  {:7}  {:8}  {:6}  {}{mark}",
                variant.model,
                variant.profile,
                variant.language,
                summary.score,
                summary.share()
            ));
        }
        lines.push(String::new());
        lines.extend(self.regressions.iter().map(|regression| format!("REGRESSION {regression}")));
        lines.extend(self.notices.iter().cloned());
        lines.extend(self.usage.iter().map(ToString::to_string));
        lines.iter().map(|line| printable(line) + "\n").collect()
    }
}

/// Why a case did not pass every trial, with one transcript for each distinct failure.
pub(super) fn explanation(result: &CaseResult) -> Vec<String> {
    let mut lines = Vec::new();
    for (failure, count) in result.distinct_failures() {
        lines.push(format!(
            "{}, in {}: {}",
            failure.fault.stage,
            counted(count as u64, "trial"),
            failure.fault.message
        ));
        lines.extend(
            transcript::lines(&failure.transcript).iter().map(|(who, text)| format!("  {who:6}  {}", excerpt(text))),
        );
    }
    if !result.dropped.is_empty() {
        lines.push(result.dropped_heading());
        lines.extend(result.dropped.iter().map(|what| format!("  {what}")));
    }
    if let Some(cause) = result.not_run.first() {
        lines.push(format!("{} did not run: {cause}", counted(result.not_run.len() as u64, "trial")));
    }
    lines
}
