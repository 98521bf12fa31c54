//! Decides what a span reports, and moves the attributes that have a column out of its list.

use std::mem::take;

use super::fingerprint::error_group;
use super::scrub::{MAX_NAME, cut};
use crate::model::{
    DEFAULT_DEADLINE_MS, Detail, Failure, Outcome, RecordKind, ResultShape, Span, Text, ToolCall, Validation, attribute,
};

/// A sender cannot make one span count for more calls than this.
const MAX_WEIGHT: f32 = 1000.0;

/// The facts that every kind of record has.
#[derive(Default)]
pub(super) struct Subject<'a> {
    pub(super) tool: Text<'a>,
    pub(super) session: Text<'a>,
    pub(super) path: Text<'a>,
}

pub(super) fn classify<'a>(span: &mut Span<'a>, enforces_deadline: bool) -> (Subject<'a>, Detail<'a>) {
    let mut subject = Subject::default();
    let mut is_call = false;
    let own_record = span.name.strip_prefix("toolwatch.").and_then(|kind| kind.parse().ok());
    span.attributes.retain_mut(|(key, value)| {
        match (&**key, &**value) {
            ("gen_ai.tool.name", _) => subject.tool = take(value),
            ("session.id", _) => subject.session = take(value),
            ("url.path", _) => subject.path = take(value),
            ("gen_ai.operation.name", "execute_tool") => is_call = true,
            ("mcp.method.name", "tools/call") => {
                is_call = true;
                return true;
            }
            _ => return true,
        }
        false
    });
    is_call &= own_record.is_none();
    if is_call && subject.tool.is_empty() {
        let named = ["execute_tool ", "tools/call "].iter().find_map(|prefix| span.name.strip_prefix(prefix));
        subject.tool = attribute(&span.attributes, "mcp.tool.name").or(named).unwrap_or("unknown").to_owned().into();
    }
    cut(&mut subject.tool, MAX_NAME);
    cut(&mut subject.session, MAX_NAME);
    let detail = if is_call {
        Detail::Call(call(span, &subject.tool, enforces_deadline))
    } else {
        Detail::Other(own_record.unwrap_or(RecordKind::Other))
    };
    (subject, detail)
}

fn call<'a>(span: &mut Span<'a>, tool: &str, enforces_deadline: bool) -> ToolCall<'a> {
    let mut outcome = None;
    let mut call = ToolCall {
        outcome: Outcome::Ok,
        validation: Validation::Unchecked,
        validation_pointer: Text::default(),
        validation_keyword: Text::default(),
        weight: 1.0,
        spends_budget: false,
        frozen: false,
        deadline_ms: DEFAULT_DEADLINE_MS,
        route: Text::default(),
        registered_path: Text::default(),
        result: ResultShape::default(),
        failure: Failure::default(),
    };
    span.attributes.retain_mut(|(key, value)| {
        match &**key {
            "toolwatch.outcome" => outcome = value.parse().ok(),
            "toolwatch.validation" => call.validation = value.parse().unwrap_or(Validation::Unchecked),
            "toolwatch.validation.pointer" => call.validation_pointer = take(value),
            "toolwatch.validation.keyword" => call.validation_keyword = take(value),
            "toolwatch.sample_weight" => {
                call.weight =
                    value.parse().ok().filter(|weight| *weight >= 1.0).map_or(1.0, |w: f32| w.min(MAX_WEIGHT));
            }
            "toolwatch.frozen" => call.frozen = value == "true",
            "url.template" => call.route = take(value),
            "toolwatch.registered_path" => call.registered_path = take(value),
            "toolwatch.result.size" => call.result.size = value.parse().ok().filter(|size| *size >= 0),
            "toolwatch.result.is_error" => call.result.is_error = value == "true",
            "toolwatch.result.non_text" => call.result.non_text = value == "true",
            "toolwatch.result.next_action" => call.result.next_action = value == "true",
            "toolwatch.result.empty" => call.result.empty = value == "true",
            "error.type" => call.failure.kind = take(value),
            "exception.message" => call.failure.message = take(value),
            "exception.stacktrace" => call.failure.stack = take(value),
            "toolwatch.deadline_ms" => {
                call.deadline_ms = value.parse().map_or(DEFAULT_DEADLINE_MS, |ms: f64| ms as u32);
                return true;
            }
            _ => return true,
        }
        false
    });
    cut(&mut call.validation_keyword, MAX_NAME);
    cut(&mut call.route, MAX_NAME);
    call.outcome = outcome.unwrap_or(match (span.status_code, &*call.failure.kind) {
        (Span::STATUS_ERROR, "tool_error") => Outcome::ReturnedError,
        (Span::STATUS_ERROR, _) => Outcome::Thrown,
        _ => Outcome::Ok,
    });
    call.spends_budget = call.outcome.spends_budget(enforces_deadline);
    if call.outcome != Outcome::Ok {
        complete(&mut call.failure, span, call.outcome);
        call.failure.group = error_group(tool, &call.failure.kind, &call.failure.message);
        call.failure.group_v1 = call.failure.group;
    }
    call
}

/// Fills in an error's missing facts from where other SDKs put them.
fn complete(failure: &mut Failure, span: &Span, outcome: Outcome) {
    let event = span.events.iter().rfind(|event| event.name == "exception");
    let fact = |key| attribute(&span.attributes, key).or_else(|| attribute(&event?.attributes, key));
    for (field, found) in [
        (&mut failure.kind, fact("exception.type").unwrap_or(outcome.as_str())),
        (&mut failure.message, fact("exception.message").unwrap_or(&span.status_message)),
        (&mut failure.stack, fact("exception.stacktrace").unwrap_or_default()),
    ] {
        if field.is_empty() {
            *field = found.to_owned().into();
        }
    }
}
