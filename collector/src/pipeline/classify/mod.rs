//! Decides what a span reports, and moves the attributes that have a column out of its list.

mod failure;
pub(super) mod foreign;

use std::mem::take;

pub(super) use failure::AsSent;
use failure::complete;
use foreign::{BadArguments, Claim, LAYER, Side, mcp_session};

use super::scrub::{MAX_NAME, cut};
use crate::model::{
    DEFAULT_DEADLINE_MS, Detail, Device, Failure, Outcome, RecordKind, ResultShape, Span, Text, ToolCall, Validation,
    attribute,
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

/// `enforced` are the classes of device on which a missed deadline spends the error budget.
pub(super) fn classify<'a>(
    span: &mut Span<'a>,
    as_sent: &AsSent,
    device: Device,
    enforced: &[Device],
) -> (Subject<'a>, Detail<'a>) {
    let own_record = span.name.strip_prefix("toolwatch.").and_then(|kind| kind.parse().ok());
    let claim = Claim::of(span).filter(|claim| {
        own_record.is_none() && claim.side != Side::Within && attribute(&span.attributes, LAYER).is_none()
    });
    let mut subject = Subject::default();
    if let Some(claim) = claim.filter(|_| attribute(&span.attributes, "gen_ai.tool.name").is_none_or(str::is_empty)) {
        subject.tool = if claim.tool.is_empty() { "unknown" } else { claim.tool }.to_owned().into();
    }
    // The default deadline is a WebMCP host's. A server has only one that its span states.
    let in_page = claim.map(|claim| claim.is_ours() || !claim.mcp && device != Device::Server);
    span.attributes.retain_mut(|(key, value)| {
        match (&**key, &**value) {
            ("gen_ai.tool.name", "") => {}
            ("gen_ai.tool.name", _) => subject.tool = take(value),
            ("session.id", _) => subject.session = take(value),
            ("url.path", _) => subject.path = take(value),
            ("gen_ai.operation.name", "execute_tool") if in_page.is_some() => {}
            _ => return true,
        }
        false
    });
    if subject.session.is_empty() {
        subject.session = mcp_session(span).unwrap_or_default().to_owned().into();
    }
    cut(&mut subject.tool, MAX_NAME);
    cut(&mut subject.session, MAX_NAME);
    let Some(in_page) = in_page else {
        return (subject, Detail::Other(own_record.unwrap_or(RecordKind::Other)));
    };
    let (mut call, stated) = facts(span, if in_page { DEFAULT_DEADLINE_MS } else { 0 });
    call.outcome = stated.unwrap_or(match (span.status_code, &*call.failure.kind) {
        (Span::STATUS_ERROR, "tool_error") => Outcome::ReturnedError,
        (Span::STATUS_ERROR, _) => Outcome::Thrown,
        _ => Outcome::Ok,
    });
    if call.outcome != Outcome::Ok {
        complete(&mut call.failure, span, call.outcome);
        as_sent.group(&mut call.failure, span, &subject.tool, call.outcome);
        if let Some(bad) = stated.is_none().then(|| BadArguments::of(&call.failure)).flatten() {
            (call.outcome, call.validation) = (Outcome::InvalidInput, Validation::Failed);
            (call.validation_pointer, call.validation_keyword) = (bad.pointer.into(), bad.keyword.into());
            cut(&mut call.validation_pointer, MAX_NAME);
        }
    }
    call.spends_budget = call.outcome.spends_budget(enforced.contains(&device));
    (subject, Detail::Call(call))
}

/// A call's facts as its attributes give them, and the outcome if they state one.
fn facts<'a>(span: &mut Span<'a>, deadline_ms: u32) -> (ToolCall<'a>, Option<Outcome>) {
    let mut outcome = None;
    let mut call = ToolCall {
        outcome: Outcome::Ok,
        validation: Validation::Unchecked,
        validation_pointer: Text::default(),
        validation_keyword: Text::default(),
        weight: 1.0,
        spends_budget: false,
        frozen: false,
        deadline_ms,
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
                call.deadline_ms = value.parse().map_or(deadline_ms, |ms: f64| ms as u32);
                return true;
            }
            _ => return true,
        }
        false
    });
    cut(&mut call.validation_keyword, MAX_NAME);
    cut(&mut call.route, MAX_NAME);
    (call, outcome)
}
