//! The JUnit report that `lint`, `check` and `eval` write for CI servers.

use std::fmt::Write;

use crate::lint::{Finding, Severity};

/// A group of tests.
pub(crate) struct Suite {
    pub(crate) name: String,
    pub(crate) tests: Vec<Test>,
}

pub(crate) struct Test {
    pub(crate) name: String,
    pub(crate) verdict: Verdict,
    /// What a reader needs beyond the verdict's one line.
    pub(crate) detail: String,
}

pub(crate) enum Verdict {
    Passed,
    /// The kind of failure, and its message.
    Failed(String, String),
    /// It could not run.
    Error(String),
    Skipped(String),
}

impl Suite {
    /// One test for each tool, and one for the app as a whole. Warnings fail them only if `strict`.
    pub(crate) fn of_findings<'a>(tools: impl Iterator<Item = &'a str>, findings: &'a [Finding], strict: bool) -> Self {
        let mut by_tool: std::collections::BTreeMap<&str, Vec<&Finding>> =
            tools.chain([""]).map(|tool| (tool, vec![])).collect();
        for finding in findings {
            by_tool.entry(&finding.tool).or_default().push(finding);
        }
        let test = |(tool, found): (&str, Vec<&Finding>)| {
            let gravest = found.iter().min_by_key(|finding| finding.severity);
            let failing = gravest.filter(|finding| strict || finding.severity == Severity::Error);
            let lines: Vec<_> =
                found.iter().map(|each| format!("{}[{}] {}", each.severity, each.rule, each.message)).collect();
            Test {
                name: if tool.is_empty() { "the app" } else { tool }.to_owned(),
                verdict: failing
                    .map_or(Verdict::Passed, |each| Verdict::Failed(each.rule.to_string(), each.message.clone())),
                detail: lines.join("\n"),
            }
        };
        Self { name: "tools".into(), tests: by_tool.into_iter().map(test).collect() }
    }
}

pub(crate) fn render(name: &str, suites: &[Suite]) -> String {
    let mut out = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    let _ = writeln!(
        out,
        r#"<testsuites name="{}" {}>"#,
        escape(name),
        tally(suites.iter().flat_map(|suite| &suite.tests))
    );
    for suite in suites.iter().filter(|suite| !suite.tests.is_empty()) {
        let group = escape(&suite.name);
        let _ = writeln!(out, r#"  <testsuite name="{group}" {}>"#, tally(suite.tests.iter()));
        for test in &suite.tests {
            let detail = escape(&test.detail);
            let inside = match &test.verdict {
                Verdict::Passed if detail.is_empty() => String::new(),
                Verdict::Passed => format!("<system-out>{detail}</system-out>"),
                Verdict::Failed(kind, message) => {
                    format!(r#"<failure type="{}" message="{}">{detail}</failure>"#, escape(kind), escape(message))
                }
                Verdict::Error(message) => format!(r#"<error message="{}">{detail}</error>"#, escape(message)),
                Verdict::Skipped(message) => format!(r#"<skipped message="{}"/>"#, escape(message)),
            };
            let _ =
                writeln!(out, r#"    <testcase name="{}" classname="{group}">{inside}</testcase>"#, escape(&test.name));
        }
        out.push_str("  </testsuite>\n");
    }
    out + "</testsuites>\n"
}

fn tally<'a>(tests: impl Iterator<Item = &'a Test>) -> String {
    let [mut all, mut failures, mut errors, mut skipped] = [0; 4];
    for test in tests {
        all += 1;
        match test.verdict {
            Verdict::Passed => {}
            Verdict::Failed(..) => failures += 1,
            Verdict::Error(_) => errors += 1,
            Verdict::Skipped(_) => skipped += 1,
        }
    }
    format!(r#"tests="{all}" failures="{failures}" errors="{errors}" skipped="{skipped}""#)
}

/// Text for XML or HTML, inside an element or a double-quoted attribute. What XML cannot hold is spelt out.
pub(crate) fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\n' | '\t' => out.push(c),
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => out.extend(c.escape_default()),
            _ => out.push(c),
        }
    }
    out
}
