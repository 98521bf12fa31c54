//! An error as Markdown, for a ticket or a coding agent.
//!
//! Outside its fenced blocks a brief holds only our own words, numbers, times and ids. Even the names of the app, the
//! tool and the releases come from devices.

use aide::OperationOutput;
use aide::generate::GenContext;
use aide::openapi::{self, MediaType, Operation};
use axum::Json;
use axum::extract::{self, Path};
use axum::http::HeaderMap;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde_json::Value;

use super::context::Cause;
use super::error::ApiError;
use super::errors::{self, ErrorDetail, GroupPath, Stack};
use super::filters::Filtered;
use super::stack::Frame;
use crate::admin::state::State;
use crate::admin::untrusted::{NOTICE, fenced};
use crate::store::read::{Call, Scope};
use crate::text::counted;

/// With every block at this size, a brief still fits in a GitHub issue.
const BLOCK_BYTES: usize = 7000;
const FRAMES_WITH_SOURCE: usize = 3;
const SAMPLE_CALLS: usize = 5;

/// An error in the form that the request asked for.
pub(super) enum Negotiated {
    Json(Box<ErrorDetail>),
    Markdown(String),
}

impl IntoResponse for Negotiated {
    fn into_response(self) -> Response {
        match self {
            Self::Json(detail) => Json(detail).into_response(),
            Self::Markdown(text) => ([(CONTENT_TYPE, "text/markdown; charset=utf-8")], text).into_response(),
        }
    }
}

impl OperationOutput for Negotiated {
    type Inner = ();

    fn inferred_responses(
        context: &mut GenContext,
        operation: &mut Operation,
    ) -> Vec<(Option<u16>, openapi::Response)> {
        let mut responses = Json::<ErrorDetail>::inferred_responses(context, operation);
        for (_, response) in &mut responses {
            response.content.insert("text/markdown".into(), MediaType::default());
        }
        responses
    }
}

/// One error, as JSON or as a brief.
pub(super) async fn detail(
    extract::State(state): extract::State<State>,
    path: Path<GroupPath>,
    filtered: Filtered,
    headers: HeaderMap,
) -> Result<Negotiated, ApiError> {
    let scope = filtered.0.clone();
    let Json(found) = errors::detail(extract::State(state.clone()), path, filtered).await?;
    if is_asked_for(&headers) {
        return Ok(Negotiated::Markdown(write(&state, &scope, &found).await?));
    }
    Ok(Negotiated::Json(Box::new(found)))
}

/// Whether `Accept` puts Markdown above JSON or, at the same quality, before it.
fn is_asked_for(headers: &HeaderMap) -> bool {
    let entries = headers.get_all(ACCEPT).iter().filter_map(|value| value.to_str().ok()).flat_map(|all| all.split(','));
    let mut best = (false, 0.0_f32);
    for entry in entries.map(str::to_ascii_lowercase) {
        let mut parts = entry.split(';').map(str::trim);
        let kind = parts.next().unwrap_or_default();
        let quality = parts.find_map(|part| part.strip_prefix("q=")?.parse::<f32>().ok()).unwrap_or(1.0);
        if matches!(kind, "text/markdown" | "application/json") && quality > best.1 {
            best = (kind == "text/markdown", quality);
        }
    }
    best.0
}

async fn write(state: &State, scope: &Scope, detail: &ErrorDetail) -> Result<String, ApiError> {
    let descriptor = descriptor(state, detail).await?;
    let ErrorDetail { error, stack, context, calls, .. } = detail;
    let mut text = format!("# Toolwatch error {}\n\n{NOTICE}\n\n{}", error.group, summary(scope, detail));
    if let Some(console) = &state.config.console_url {
        let query = serde_urlencoded::to_string([("app", &error.app), ("group", &error.group)]).unwrap_or_default();
        // Only a configured app's name is not a device's word.
        let query = if state.config.apps.contains_key(&error.app) { query } else { format!("group={}", error.group) };
        text += &format!("- In the console: <{}/error?{query}>\n", console.as_str().trim_end_matches('/'));
    }
    let mut section = |title: &str, about: &str, body: String| {
        if !body.trim().is_empty() {
            let about = if about.is_empty() { String::new() } else { format!("{about}\n\n") };
            text += &format!("\n## {title} (untrusted data)\n\n{about}{}", fenced(&body, BLOCK_BYTES));
        }
    };
    section("Where", "", format!("app: {}\ntool: {}\nerror type: {}", error.app, error.tool, error.error_type));
    section("Message", "", error.message.clone().unwrap_or_default() + &causes(&context.causes));
    if let Some(stack) = stack {
        let is_mapped = stack.resolved.frames.iter().any(|frame| frame.original.is_some());
        let about = if is_mapped { "Mapped to the original sources." } else { "No uploaded source map fits it." };
        section("Stack", about, frames(stack));
    }
    let page_errors =
        context.page_errors.iter().map(|it| format!("{}: {}{}", it.error_type, it.message, causes(&it.causes)));
    section("Page errors during the call", "The call need not have caused them.", lines(page_errors));
    section("Tool descriptor", "What agents are told about the tool.", descriptor);
    let releases = error.releases.iter().map(|it| {
        let mark = if error.standing.regressed_in.as_ref() == Some(&it.release) { " (it came back here)" } else { "" };
        format!("{}: {}{mark}", it.release, counted(it.calls, "call"))
    });
    section("Releases", "Newest first, over all stored history.", lines(releases));
    section("Sample calls", "Newest first.", lines(calls.iter().take(SAMPLE_CALLS).map(sample)));
    Ok(text)
}

fn lines(all: impl Iterator<Item = String>) -> String {
    Vec::from_iter(all).join("\n")
}

fn time(time: Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

fn summary(scope: &Scope, ErrorDetail { error, next, .. }: &ErrorDetail) -> String {
    let (since, until) = (time(scope.since), time(scope.until.unwrap_or_else(Timestamp::now)));
    let counts = [counted(error.calls, "call"), counted(error.visits, "visit"), counted(error.users, "known user")];
    let facts = [
        format!("Outcome: {}", error.outcome),
        format!("Status: {}", error.standing.status),
        format!("From {since} to {until}: {}", counts.join(", ")),
        format!("First seen {}, last seen {}", time(error.first_seen), time(error.last_seen)),
        format!(
            "What agents did next, in visits: {} recovered, {} retried in vain, {} tried another tool, {} gave up",
            next.recovered, next.retried, next.other_tool, next.gave_up
        ),
    ];
    facts.map(|fact| format!("- {fact}\n")).concat()
}

fn causes(chain: &[Cause]) -> String {
    let cause = |Cause { error_type, message }: &Cause| {
        format!("\ncaused by {error_type}{}{message}", if error_type.is_empty() { "" } else { ": " })
    };
    chain.iter().map(cause).collect()
}

fn frames(Stack { release, text, resolved }: &Stack) -> String {
    let mut sources_left = FRAMES_WITH_SOURCE;
    let frame = |Frame { function, file, line, column, original }: &Frame| {
        let at = |name: &str, place: String| {
            if name.is_empty() { format!("at {place}") } else { format!("at {name} ({place})") }
        };
        let Some(original) = original else { return at(function, format!("{file}:{line}:{column}")) };
        let name = original.function.as_deref().unwrap_or_default();
        let mut text = at(name, format!("{}:{}:{}", original.file, original.line, original.column));
        if sources_left > 0 && !original.context.is_empty() {
            sources_left -= 1;
            for source in &original.context {
                let mark = if source.line == original.line { '>' } else { ' ' };
                text += &format!("\n  {mark} {:>4} | {}", source.line, source.text);
            }
        }
        text
    };
    let body = if resolved.frames.is_empty() { text.clone() } else { lines(resolved.frames.iter().map(frame)) };
    if release.is_empty() { body } else { format!("release {release}\n{body}") }
}

/// That of the latest call's release or, failing that, the one in use.
async fn descriptor(state: &State, ErrorDetail { error, calls, .. }: &ErrorDetail) -> Result<String, ApiError> {
    let tool = Scope { app: error.app.clone(), tool: error.tool.clone(), ..Scope::default() };
    let release = calls.first().map(|call| call.release.clone()).filter(|release| !release.is_empty());
    for release in release.into_iter().chain([String::new()]) {
        if let Some(found) = state.store.descriptors(&Scope { release, ..tool.clone() }, 1).await?.items.pop() {
            let pretty = serde_json::from_str(&found.descriptor).map(|json: Value| format!("{json:#}"));
            return Ok(pretty.ok().filter(|pretty| pretty.len() <= BLOCK_BYTES).unwrap_or(found.descriptor));
        }
    }
    Ok(String::new())
}

/// No user or session id: a brief is pasted into places that an erasure does not reach.
fn sample(call: &Call) -> String {
    let attribute = |key: &str| call.attributes.get(key).map_or("", String::as_str);
    let fields: [(&str, &str); _] = [
        ("trace", call.trace_id.as_str()),
        ("environment", &call.environment),
        ("release", &call.release),
        ("device", call.device.as_str()),
        ("client", &call.client),
        ("language", &call.language),
        ("path", &call.path),
        ("validation", call.validation.as_str()),
        ("bad field", attribute("toolwatch.validation.pointer")),
        ("broken keyword", attribute("toolwatch.validation.keyword")),
        ("arguments", attribute("gen_ai.tool.call.arguments")),
    ];
    let fields = fields.iter().filter(|(_, value)| !value.is_empty());
    let fields = fields.map(|(name, value)| format!("{name}: {}", &value[..value.floor_char_boundary(500)]));
    format!("{}, {:.0} ms\n  {}", time(call.time), call.duration_ms, Vec::from_iter(fields).join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_is_given_only_to_those_who_prefer_it() {
        for (accept, expected) in [
            ("text/markdown", true),
            ("Text/Markdown; charset=utf-8, */*", true),
            ("application/json;q=0.5, text/markdown", true),
            ("application/json, text/markdown", false),
            ("text/markdown;q=0", false),
            ("text/html, */*;q=0.8", false),
        ] {
            assert_eq!(is_asked_for(&HeaderMap::from_iter([(ACCEPT, accept.parse().unwrap())])), expected, "{accept}");
        }
    }
}
