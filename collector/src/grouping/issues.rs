//! Messages that are a validator's list of issues: Zod's JSON and pydantic's text.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::words;

const MOST_ISSUES: usize = 20;

static ZOD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"\[\s*\{\s*""#).expect("a valid pattern"));
static PYDANTIC: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]+ validation errors? for (.+)\n").expect("a valid pattern"));
static PYDANTIC_ISSUE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(?:(\S.*)\n)?  (\S.*?) \[type=([a-z_]+)").expect("a valid pattern"));

/// What a validator found.
#[derive(Debug)]
pub struct Report<'a> {
    /// The text before it.
    pub preamble: &'a str,
    /// What was validated, where the validator says.
    pub subject: &'a str,
    /// At least one.
    pub issues: Vec<Issue>,
}

/// One thing that is wrong with a value.
#[derive(Debug, Deserialize)]
pub struct Issue {
    /// The keys and indexes that lead to it.
    pub path: Vec<Value>,
    /// The validator's name for the rule.
    pub code: String,
    message: String,
    /// Which of a code's rules it is. Zod 3 calls a format `validation`.
    #[serde(default, alias = "validation")]
    format: Value,
    #[serde(default)]
    expected: Value,
}

impl<'a> Report<'a> {
    /// The report in a message, if it holds one. Of one that was cut short, the whole issues.
    pub fn parse(message: &'a str) -> Option<Self> {
        Self::zod(message).or_else(|| Self::pydantic(message)).filter(|report| !report.issues.is_empty())
    }

    fn zod(message: &'a str) -> Option<Self> {
        let (preamble, list) = message.split_at(ZOD.find(message)?.start());
        let mut rest = &list[1..];
        let issues = std::iter::from_fn(|| {
            let mut stream = serde_json::Deserializer::from_str(rest).into_iter();
            let issue = stream.next()?.ok()?;
            rest = rest[stream.byte_offset()..].trim_start().strip_prefix(',').unwrap_or_default();
            Some(issue)
        });
        let issues: Vec<_> = issues.take(MOST_ISSUES).collect();
        (!issues.is_empty()).then_some(Self { preamble, subject: "", issues })
    }

    fn pydantic(message: &'a str) -> Option<Self> {
        let heading = PYDANTIC.captures(message)?;
        let whole = heading.get_match();
        let issues = PYDANTIC_ISSUE.captures_iter(&message[whole.end()..]).take(MOST_ISSUES).map(|found| Issue {
            path: found.get(1).iter().flat_map(|path| path.as_str().split('.')).map(Value::from).collect(),
            code: found[3].to_owned(),
            message: found[2].to_owned(),
            format: Value::Null,
            expected: Value::Null,
        });
        Some(Self { preamble: &message[..whole.start()], subject: heading.get(1)?.as_str(), issues: issues.collect() })
    }

    /// Which rule failed where, whatever the order, the indexes, the values and the validator's language.
    pub(super) fn keys(&self) -> BTreeSet<String> {
        let key = |issue: &Issue| {
            let is_name = |step: &String| !words::is_value(step.trim_end_matches(|c: char| c.is_ascii_digit()));
            let is_index = |step: &String| step.bytes().all(|byte| byte.is_ascii_digit());
            let path: Vec<_> = issue.steps().filter(|step| is_name(step) && !is_index(step)).collect();
            // The app's own rules share one code, and differ in their words.
            let is_custom = ["custom", "value_error", "assertion_error"].contains(&&*issue.code);
            let words: Vec<_> = words::lasting(if is_custom { &issue.message } else { "" }).collect();
            let Issue { code, format, expected, .. } = issue;
            format!("{} {} {code} {format} {expected} {}", self.subject, path.join("."), words.join(" "))
        };
        self.issues.iter().map(key).collect()
    }
}

impl Issue {
    /// The path, as text.
    pub fn steps(&self) -> impl Iterator<Item = String> {
        self.path.iter().map(|step| step.as_str().map_or_else(|| step.to_string(), str::to_owned))
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let issues = self.issues.iter().map(|issue| match issue.steps().collect::<Vec<_>>().join(".") {
            path if path.is_empty() => issue.message.clone(),
            path => format!("{path}: {}", issue.message),
        });
        let text = format!("{} {}", self.preamble, issues.collect::<Vec<_>>().join("; "));
        out.write_str(&text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
