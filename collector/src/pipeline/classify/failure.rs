//! Gathers an error's facts from wherever its SDK put them, and finds its group.

use std::sync::LazyLock;

use regex::Regex;

use crate::grouping::{Fault, arguments, v1};
use crate::model::{Attributes, Failure, Outcome, Span, Text, attribute};
use crate::pipeline::scrub;

const MESSAGE: &str = "exception.message";
const STACK: &str = "exception.stacktrace";
const CAUSE: &str = "toolwatch.exception.cause";
const MOST_CAUSES: usize = 5;

/// What grouping needs of an error before it is scrubbed.
#[derive(Default)]
pub(crate) struct AsSent {
    kind: Option<String>,
    first_line: String,
    /// The message and the causes without the call's arguments, where they held any. Never stored.
    templates: Attributes<'static>,
}

impl AsSent {
    /// Reads a span, shortens its stacks, and takes out the SDK's marks, which would not fit the scrubbed text.
    pub(crate) fn take(span: &mut Span) -> Self {
        let events = span.events.iter_mut().flat_map(|event| &mut event.attributes);
        events.chain(&mut span.attributes).filter(|(key, _)| key == STACK).for_each(|(_, stack)| shorten(stack));
        let stated = attribute(&span.attributes, "toolwatch.outcome");
        if stated.map_or(span.status_code != Span::STATUS_ERROR, |outcome| outcome == "ok") {
            return Self::default();
        }
        let is_mark = |key: &str| key.starts_with("toolwatch.exception.") && key.ends_with(".arguments");
        let marks: Attributes = span.attributes.extract_if(.., |(key, _)| is_mark(key)).collect();
        let values =
            ["gen_ai.tool.call.arguments", "traceloop.entity.input"].map(|key| attribute(&span.attributes, key));
        let template = |key: &'static str, text: &str, mark| {
            let template = match attribute(&marks, mark) {
                Some(ranges) => arguments::without_ranges(text, ranges),
                None => arguments::without_values(text, values.into_iter().flatten().next()?),
            };
            Some((key.into(), template?.into()))
        };
        let message = fact(span, MESSAGE).unwrap_or(&span.status_message);
        let mut templates = Attributes::from_iter(template(MESSAGE, message, "toolwatch.exception.message.arguments"));
        templates
            .extend(causes(span).and_then(|causes| template(CAUSE, &causes, "toolwatch.exception.cause.arguments")));
        scrub::attributes(&mut templates, false);
        let kind = attribute(&span.attributes, "error.type").filter(|kind| !kind.is_empty());
        Self {
            kind: kind.or_else(|| fact(span, "exception.type")).map(str::to_owned),
            first_line: message.lines().next().unwrap_or_default().to_owned(),
            templates,
        }
    }

    /// Sets the groups of a call that is complete. `outcome` is what the span states or its status means.
    pub(super) fn group(&self, failure: &mut Failure, span: &Span, tool: &str, outcome: Outcome) {
        let fact = |key| attribute(&span.attributes, key);
        let fault = Fault {
            tool,
            kind: &failure.kind,
            code: fact("toolwatch.exception.code").or_else(|| fact("rpc.response.status_code")).unwrap_or_default(),
            message: &failure.message,
            template: attribute(&self.templates, MESSAGE).unwrap_or(&failure.message),
            causes: attribute(&self.templates, CAUSE).or_else(|| fact(CAUSE)).unwrap_or_default(),
        };
        failure.group = fault.fingerprint();
        failure.group_v1 = v1::fingerprint(tool, self.kind.as_deref().unwrap_or(outcome.as_str()), &self.first_line);
    }
}

/// A frame in a `data:` script holds the whole script, and would push the other frames past the length limit.
fn shorten(stack: &mut Text) {
    static DATA_URL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)(^|[ (@])data:[a-z]*/[^\n]*?(:[0-9]+:[0-9]+\)?\r?)?$").expect("a valid pattern")
    });
    if stack.contains("data:") {
        *stack = DATA_URL.replace_all(stack, "${1}data:…${2}").into_owned().into();
    }
}

/// One of OpenTelemetry's `exception.*` facts, from the span or its last `exception` event.
fn fact<'s>(span: &'s Span, key: &str) -> Option<&'s str> {
    let event = || span.events.iter().rfind(|event| event.name == "exception");
    attribute(&span.attributes, key).filter(|value| !value.is_empty()).or_else(|| attribute(&event()?.attributes, key))
}

/// Fills in an error's missing facts from where other SDKs put them.
pub(super) fn complete(failure: &mut Failure, span: &mut Span, outcome: Outcome) {
    for (field, found) in [
        (&mut failure.kind, fact(span, "exception.type").unwrap_or(outcome.as_str())),
        (&mut failure.message, fact(span, MESSAGE).unwrap_or(&span.status_message)),
        (&mut failure.stack, fact(span, STACK).unwrap_or_default()),
    ] {
        if field.is_empty() {
            *field = found.to_owned().into();
        }
    }
    if attribute(&span.attributes, CAUSE).is_none() {
        span.attributes.extend(causes_in(&failure.stack).map(|causes| (CAUSE.into(), causes.into())));
    }
}

fn causes(span: &Span) -> Option<String> {
    attribute(&span.attributes, CAUSE).map(str::to_owned).or_else(|| causes_in(fact(span, STACK)?))
}

/// The causes that a backend's stack names, outermost first, a line each.
fn causes_in(stack: &str) -> Option<String> {
    static CAUSED_BY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^[ \t]*(?:Caused by|\[cause\]): (.+)").expect("a valid pattern"));
    // Python writes the innermost first, each as the first line after its indented frames.
    let mut tracebacks = stack.rsplit("The above exception was the direct cause of the following exception:");
    tracebacks.next();
    let python = tracebacks.filter_map(|text| {
        let (_, frames) = text.rsplit_once("Traceback (most recent call last):\n").unwrap_or(("", text));
        frames.lines().find(|line| !line.is_empty() && !line.starts_with(' '))
    });
    let others = CAUSED_BY.captures_iter(stack).filter_map(|found| Some(found.get(1)?.as_str()));
    let causes: Vec<_> = python.chain(others).take(MOST_CAUSES).collect();
    (!causes.is_empty()).then(|| causes.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::causes_in;

    #[test]
    fn causes_are_read_from_a_backends_stack() {
        let traceback =
            |error| format!("Traceback (most recent call last):\n  File \"a.py\", line 1\n    go()\n{error}\n");
        let python = ["OSError: full", "KeyError: 'x'\nmore", "ToolError: failed"]
            .map(traceback)
            .join("\nThe above exception was the direct cause of the following exception:\n\n");
        assert_eq!(causes_in(&python).as_deref(), Some("KeyError: 'x'\nOSError: full"));
        let java = "app.Failed: no\n\tat a.B(B.java:1)\nCaused by: java.io.IOException: full\n\tat a.C(C.java:2)";
        assert_eq!(causes_in(java).as_deref(), Some("java.io.IOException: full"));
        assert_eq!(causes_in(&traceback("KeyError: 'x'")), None);
    }
}
