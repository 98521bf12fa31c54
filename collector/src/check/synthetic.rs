//! Sends a scenario's calls to a collector, under an environment of their own.

use std::time::Duration;

use anyhow::{Context, bail};
use serde_json::{Value, json};
use url::Url;

use super::call::{Call, Source};
use super::record::{App, Record};
use super::{Options, Profile, judge};
use crate::lint::printable;
use crate::model::{Device, Outcome, Span};
use crate::otlp;

/// A collector, and the app that the calls belong to.
pub struct Destination {
    /// The address of the ingest listener.
    pub endpoint: Url,
    /// Overrides the app that the page names.
    pub app: Option<String>,
    /// The app's ingest key.
    pub key: Option<String>,
}

impl Destination {
    /// Gives the number of calls sent.
    pub(super) async fn send(&self, options: &Options, calls: &[Call], app: Option<&App>) -> anyhow::Result<usize> {
        let messages = app.is_none_or(|app| app.error_messages);
        let calls = calls.iter().filter(|call| call.source == Source::Scenario);
        // Not the first page, which may be a sign-in on another origin.
        let page = calls.clone().find_map(|call| Url::parse(&call.page).ok());
        let spans: Vec<_> = calls.map(|call| span(call, messages)).collect();
        let resource = key_values(&json!({
            "service.name": self.app.as_deref().or(app.map(|app| &*app.name)).or(options.url.host_str()),
            "service.version": app.and_then(|app| app.release.as_ref()),
            "deployment.environment.name": "synthetic",
            "toolwatch.device": if options.profile == Profile::Meta { Device::Glasses } else { Device::Desktop },
        }));
        let body = json!({ "resourceSpans": [{
            "resource": { "attributes": resource },
            "scopeSpans": [{ "scope": { "name": "toolwatch check" }, "spans": spans }],
        }]});

        // The rest of the address may hold a password.
        let origin = self.endpoint.origin().ascii_serialization();
        let client = reqwest::Client::builder().timeout(Duration::from_secs(10)).build()?;
        let mut request = client.post(otlp::traces_url(self.endpoint.as_str())).json(&body);
        // The calls were made on the app's page, so an allow-list of origins should admit them.
        request = request.header("origin", page.as_ref().unwrap_or(&options.url).origin().ascii_serialization());
        if let Some(key) = &self.key {
            request = request.header("x-toolwatch-key", key);
        }
        let reply = request
            .send()
            .await
            .map_err(reqwest::Error::without_url)
            .with_context(|| format!("could not reach the collector at {origin}"))?;
        let status = reply.status();
        let text =
            reply.text().await.map_err(reqwest::Error::without_url).context("the collector's answer was cut short")?;
        let answer = serde_json::from_str::<Value>(if text.is_empty() { "{}" } else { &text });
        // A site that serves its app at every path answers 200 too.
        if answer.is_err() && status.is_success() {
            bail!("{origin} answered {status}, and not in OTLP; --endpoint must name the ingest listener");
        }
        let answer = answer.unwrap_or_default();
        let cause = answer["message"].as_str().or(answer["partialSuccess"]["errorMessage"].as_str());
        let cause = printable(&judge::excerpt(cause.unwrap_or_default()));
        if !status.is_success() || !cause.is_empty() {
            bail!("the collector did not take the scenario's calls ({status}) {cause}");
        }
        Ok(spans.len())
    }
}

/// The SDK's record of the call, with the outcome and the time that the caller saw.
fn span(call: &Call, error_messages: bool) -> Value {
    let Record { mut trace_id, mut span_id, mut attributes, .. } = call.record.clone();
    if span_id.is_empty() {
        trace_id = format!("{:032x}", fastrand::u128(1..));
        span_id = format!("{:016x}", fastrand::u64(1..));
    }
    if !error_messages {
        attributes.retain(|key, _| key == "exception.type" || !key.contains("exception."));
    }
    let outcome = call.outcome.as_str();
    if call.outcome != Outcome::Ok && call.record.text("toolwatch.outcome") != outcome {
        attributes.insert("error.type".into(), outcome.into());
    }
    attributes.insert("toolwatch.outcome".into(), outcome.into());
    attributes.insert("gen_ai.operation.name".into(), "execute_tool".into());
    attributes.insert("gen_ai.tool.name".into(), call.tool.as_str().into());
    let start = call.started.as_nanosecond();
    json!({
        "traceId": trace_id,
        "spanId": span_id,
        "name": format!("execute_tool {}", call.tool),
        "kind": 1,
        "startTimeUnixNano": start.to_string(),
        "endTimeUnixNano": (start + i128::from(call.duration_ms) * 1_000_000).to_string(),
        "attributes": key_values(&attributes.into()),
        "status": { "code": if call.outcome == Outcome::Ok { 0 } else { Span::STATUS_ERROR } },
    })
}

/// A flat JSON object as OTLP attributes, less its nulls.
fn key_values(object: &Value) -> Value {
    let key_value = |(key, value): (&String, &Value)| {
        let kind = match value {
            Value::String(_) => "stringValue",
            Value::Bool(_) => "boolValue",
            Value::Number(number) if number.is_i64() => "intValue",
            Value::Number(_) => "doubleValue",
            _ => return None,
        };
        Some(json!({ "key": key, "value": { kind: value } }))
    };
    object.as_object().into_iter().flatten().filter_map(key_value).collect()
}
