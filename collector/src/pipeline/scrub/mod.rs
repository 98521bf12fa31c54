//! Takes credentials, content and personal data out of a span, and cuts its text to length.
//!
//! An attribute's key decides what becomes of it. Keys that Toolwatch knows cost one comparison; the
//! others are judged by their words, so that no list of every SDK's keys is needed.

mod descriptor;
mod extent;
mod ids;
mod labelled;
mod names;
mod patterns;
mod prose;
#[cfg(test)]
mod tests;
mod text;

use names::Words;
pub(super) use text::cut;
use text::{Kind, MAX_TEXT, scrub};

use crate::model::{Attributes, Span, SpanGroup, Text};

/// The longest name or key, in bytes.
pub(super) const MAX_NAME: usize = 256;

/// What becomes of an attribute.
enum Fate {
    Dropped,
    AsSent(usize),
    Scrubbed(Kind, usize),
    Descriptor,
}

fn fate(key: &str, keep_content: bool) -> Fate {
    match key {
        "" => Fate::Dropped,
        // Calls are found, joined and erased by these.
        "gen_ai.operation.name"
        | "gen_ai.tool.name"
        | "mcp.tool.name"
        | "mcp.method.name"
        | "session.id"
        | "mcp.session.id"
        | "mcp.session_id"
        | "mcp.actor_id"
        | "user.id"
        | "enduser.id"
        | "service.name"
        | "service.version"
        | "deployment.environment.name"
        | "deployment.environment"
        | "telemetry.sdk.name"
        | "telemetry.sdk.version"
        | "user_agent.original"
        | "toolwatch.outcome"
        | "toolwatch.validation"
        | "toolwatch.validation.keyword" => Fate::AsSent(MAX_TEXT),
        "toolwatch.descriptor.fingerprint" => Fate::AsSent(MAX_NAME),
        "url.path"
        | "url.fragment"
        | "url.full"
        | "url.original"
        | "http.url"
        | "http.target"
        | "toolwatch.registered_path" => Fate::Scrubbed(Kind::Address, MAX_TEXT),
        "exception.message" | "exception.stacktrace" | "error.message" | "toolwatch.exception.cause" => {
            Fate::Scrubbed(Kind::Prose, MAX_TEXT)
        }
        // These are in the keys of rollups.
        "error.type" | "exception.type" | "toolwatch.validation.pointer" => Fate::Scrubbed(Kind::Prose, MAX_NAME),
        "toolwatch.descriptor" => Fate::Descriptor,
        _ if key.starts_with("toolwatch.") => Fate::Scrubbed(Kind::Attribute, MAX_TEXT),
        _ => {
            let words = Words::of(key);
            if words.credential().is_some() || words.is_secret_header() || words.is_client_address() || words.is_query()
            {
                Fate::Dropped
            } else if !words.is_content() {
                Fate::Scrubbed(Kind::Attribute, MAX_TEXT)
            } else if keep_content {
                Fate::Scrubbed(Kind::Content, MAX_TEXT)
            } else {
                Fate::Dropped
            }
        }
    }
}

/// Takes out of each resource what no row will hold, so that it does not count against a request's size.
pub fn trim_resources(groups: &mut [SpanGroup], keep_content: bool) {
    for group in groups {
        group.resource.retain(|(key, _)| !matches!(fate(key, keep_content), Fate::Dropped));
    }
}

/// Scrubs a message.
pub(super) fn text(text: &mut Text) {
    scrub(text, Kind::Prose, MAX_TEXT);
}

/// `keep_content` is whether the app asked for arguments, results and prompts.
pub(super) fn attributes(attributes: &mut Attributes, keep_content: bool) {
    attributes.retain_mut(|(key, value)| {
        cut(key, MAX_NAME);
        match fate(key, keep_content) {
            // A fragment with values in it is a query.
            _ if key == "url.fragment" && value.split('?').next().is_some_and(|it| it.contains('=')) => return false,
            Fate::Dropped => return false,
            Fate::AsSent(limit) => cut(value, limit),
            Fate::Scrubbed(kind, limit) => scrub(value, kind, limit),
            Fate::Descriptor => descriptor::descriptor(value),
        }
        true
    });
}

pub(super) fn span(span: &mut Span, keep_content: bool) {
    if !span.name.starts_with("execute_tool ") {
        scrub(&mut span.name, Kind::Prose, MAX_NAME);
    }
    cut(&mut span.name, MAX_NAME);
    text(&mut span.status_message);
    scrub(&mut span.trace_state, Kind::Attribute, MAX_TEXT);
    attributes(&mut span.attributes, keep_content);
    for event in &mut span.events {
        // Such an event is one turn of a conversation.
        if event.name.starts_with("gen_ai.") && !keep_content {
            event.attributes.clear();
        }
        scrub(&mut event.name, Kind::Prose, MAX_NAME);
        attributes(&mut event.attributes, keep_content);
    }
    for link in &mut span.links {
        scrub(&mut link.trace_state, Kind::Attribute, MAX_TEXT);
        attributes(&mut link.attributes, keep_content);
    }
}
