//! Sends a scenario's calls to a collector, under an environment of their own.
//!
//! A call goes as the SDK encoded it, after the app's `errorMessages` and `beforeSend`. The check
//! adds only what no SDK can report: the calls that it could not make, and answers that were wrong.

use std::time::Duration;

use anyhow::{Context, bail};
use opentelemetry_proto::tonic::collector::trace::v1::{ExportTraceServiceRequest, ExportTraceServiceResponse};
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue, any_value};
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span, Status, span, status};
use prost::Message;
use serde_json::Value;
use url::Url;

use super::options::{Destination, Options};
use crate::browser::{Call, Observed, Page, Profile};
use crate::model::{Device, Outcome};
use crate::otlp::{self, Encoding};
use crate::scenario::{Step, Taken};
use crate::text::{counted, excerpt, printable, progress};

/// Stands in for the tool where a scenario that fails names none.
const NO_TOOL: &str = "page_load";

/// Reports as failed each tool that the scenario would have used.
pub(super) async fn send_dead_page(
    to: &Destination,
    options: &Options,
    seen: &Observed,
    cause: &str,
) -> anyhow::Result<()> {
    let spans = unreached(&options.scenario.steps, "page_unavailable", &format!("The page did not load: {cause}"));
    send(to, options, seen, &options.url, ResourceSpans::default(), spans).await
}

pub(super) async fn send_scenario(
    to: &Destination,
    options: &Options,
    page: &mut Page,
    taken: &[Taken],
) -> anyhow::Result<()> {
    // The SDK sends each call as it ends, so a page that no longer answers holds none back.
    _ = page.ask("flush", Value::Null).await;
    let requests = page.seen.exports.iter().filter_map(|body| ExportTraceServiceRequest::decode(&body[..]).ok());
    let exported: Vec<_> = requests.flat_map(|request| request.resource_spans).collect();

    let steps = &options.scenario.steps;
    let mut spans = Vec::new();
    for (index, (step, taken)) in steps.iter().zip(taken).enumerate() {
        let passed = taken.failure.is_none();
        match (step, &taken.call) {
            (_, Some(call)) => spans.extend(span_of(call, passed, &exported)),
            _ if passed => {}
            (Step::Gone(tool), _) => {
                spans.push(failure(tool, Outcome::Stale, "tool_not_gone", "The tool is still registered"))
            }
            _ => match step.tool() {
                Some(tool) if !taken.tool_missing => {
                    spans.push(failure(tool, Outcome::Thrown, "step_failed", "The call could not be made"))
                }
                Some(tool) => spans.push(failure(tool, Outcome::Thrown, "tool_missing", "The tool is not registered")),
                None => spans.extend(unreached(&steps[index..], "step_failed", &format!("Step {} failed", index + 1))),
            },
        }
    }
    // Not the first page, which may be a sign-in on another origin.
    let origin = taken.iter().find_map(|step| Url::parse(&step.call.as_ref()?.page).ok());
    let template = exported.into_iter().next_back().unwrap_or_default();
    send(to, options, &page.seen, origin.as_ref().unwrap_or(&options.url), template, spans).await
}

/// The SDK's span, corrected where the caller knows more. `None` where the app's `beforeSend` dropped it.
fn span_of(call: &Call, as_expected: bool, exported: &[ResourceSpans]) -> Option<Span> {
    let mut span = if call.record.span_id.is_empty() {
        new_span(&call.tool, call.started, call.duration_ms)
    } else {
        let mut spans = exported.iter().flat_map(|resource| &resource.scope_spans).flat_map(|scope| &scope.spans);
        spans.find(|span| hex::encode(&span.span_id) == call.record.span_id)?.clone()
    };
    if !as_expected && call.outcome == Outcome::Ok {
        conclude(&mut span, Outcome::ReturnedError, "unexpected_result");
        set(&mut span.attributes, "exception.message", "The answer was not what the scenario expects");
    } else if call.record.text("toolwatch.outcome") != call.outcome.as_str() {
        conclude(&mut span, call.outcome, call.outcome.as_str());
    }
    Some(span)
}

fn unreached(steps: &[Step], error_type: &str, message: &str) -> Vec<Span> {
    let mut tools: Vec<_> = steps.iter().filter(|step| !matches!(step, Step::Gone(_))).filter_map(Step::tool).collect();
    tools.sort_unstable();
    tools.dedup();
    if tools.is_empty() {
        tools.push(NO_TOOL);
    }
    tools.into_iter().map(|tool| failure(tool, Outcome::Thrown, error_type, message)).collect()
}

fn failure(tool: &str, outcome: Outcome, error_type: &str, message: &str) -> Span {
    let mut span = new_span(tool, jiff::Timestamp::now(), 0);
    conclude(&mut span, outcome, error_type);
    set(&mut span.attributes, "exception.message", message);
    span
}

fn new_span(tool: &str, start: jiff::Timestamp, duration_ms: u64) -> Span {
    let start = start.as_nanosecond() as u64;
    let mut span = Span {
        trace_id: fastrand::u128(1..).to_be_bytes().into(),
        span_id: fastrand::u64(1..).to_be_bytes().into(),
        name: format!("execute_tool {tool}"),
        kind: span::SpanKind::Internal.into(),
        start_time_unix_nano: start,
        end_time_unix_nano: start + duration_ms * 1_000_000,
        ..Span::default()
    };
    set(&mut span.attributes, "gen_ai.operation.name", "execute_tool");
    set(&mut span.attributes, "gen_ai.tool.name", tool);
    span
}

fn conclude(span: &mut Span, outcome: Outcome, error_type: &str) {
    set(&mut span.attributes, "toolwatch.outcome", outcome.as_str());
    if outcome != Outcome::Ok {
        set(&mut span.attributes, "error.type", error_type);
        span.status = Some(Status { code: status::StatusCode::Error.into(), ..Status::default() });
    }
}

fn set(attributes: &mut Vec<KeyValue>, key: &str, text: &str) {
    attributes.retain(|attribute| attribute.key != key);
    let value = Some(AnyValue { value: Some(any_value::Value::StringValue(text.to_owned())) });
    attributes.push(KeyValue { key: key.to_owned(), value, ..KeyValue::default() });
}

/// The part of a `google.rpc.Status` that says why.
#[derive(Clone, PartialEq, Message)]
struct Refused {
    #[prost(string, tag = "2")]
    message: String,
}

/// `batch` has the SDK's resource, where there is one. The injected SDK starts before the page has named its app.
async fn send(
    to: &Destination,
    options: &Options,
    seen: &Observed,
    page: &Url,
    mut batch: ResourceSpans,
    spans: Vec<Span>,
) -> anyhow::Result<()> {
    let count = counted(spans.len() as u64, "call");
    let resource = &mut batch.resource.get_or_insert_default().attributes;
    let app = to.app.as_deref().or(seen.app.as_ref().map(|app| &*app.name)).or(options.url.host_str());
    set(resource, "service.name", app.unwrap_or_default());
    if let Some(release) = seen.app.as_ref().and_then(|app| app.release.as_ref()) {
        set(resource, "service.version", release);
    }
    set(resource, "deployment.environment.name", "synthetic");
    let device = if options.settings.profile == Profile::Meta { Device::Glasses } else { Device::Desktop };
    set(resource, "toolwatch.device", device.as_str());
    // It would have the collector take the time since then for an error of the clock.
    resource.retain(|attribute| attribute.key != "toolwatch.sent_at");
    let scope = batch.scope_spans.pop().and_then(|scope| scope.scope);
    batch.scope_spans = vec![ScopeSpans { scope, spans, ..ScopeSpans::default() }];

    post(to, page, ExportTraceServiceRequest { resource_spans: vec![batch] }).await?;
    progress(&format!("sent {count} to the collector"));
    Ok(())
}

async fn post(to: &Destination, page: &Url, export: ExportTraceServiceRequest) -> anyhow::Result<()> {
    // The rest of the address may hold a password.
    let origin = to.endpoint.origin().ascii_serialization();
    let client = reqwest::Client::builder().timeout(Duration::from_secs(10)).build()?;
    let mut request = client
        .post(otlp::traces_url(to.endpoint.as_str()))
        .header("content-type", Encoding::Protobuf.content_type())
        // The calls were made on the app's page, so an allow-list of origins should admit them.
        .header("origin", page.origin().ascii_serialization())
        .body(export.encode_to_vec());
    if let Some(key) = &to.key {
        request = request.header("x-toolwatch-key", key);
    }
    let reply = request.send().await.map_err(reqwest::Error::without_url);
    let reply = reply.with_context(|| format!("could not reach the collector at {origin}"))?;
    let status = reply.status();
    let body =
        reply.bytes().await.map_err(reqwest::Error::without_url).context("the collector's answer was cut short")?;
    let cause = if status.is_success() {
        // A site that serves its app at every path answers 200 too.
        let Ok(answer) = ExportTraceServiceResponse::decode(body) else {
            bail!("{origin} answered {status}, and not in OTLP; --endpoint must name the ingest listener");
        };
        match answer.partial_success.filter(|partial| partial.rejected_spans > 0) {
            Some(partial) => partial.error_message,
            None => return Ok(()),
        }
    } else {
        Refused::decode(body).unwrap_or_default().message
    };
    bail!("the collector did not take the scenario's calls ({status}) {}", printable(&excerpt(&cause)))
}
