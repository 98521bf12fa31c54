//! Sends a scenario's calls to a collector, under an environment of their own.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, bail};
use serde_json::{Value, json};
use url::Url;

use super::call::{Call, Source};
use super::record::Record;
use super::{Options, Profile, judge};
use crate::lint::printable;
use crate::model::{Outcome, Span};

/// The app that `check-page/` names to the SDK, until the page's own `init` names another.
const PLACEHOLDER_APP: &str = "toolwatch-check";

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
    pub(super) async fn send(&self, options: &Options, calls: &[Call], records: &[Record]) -> anyhow::Result<usize> {
        let spans: Vec<_> = calls.iter().filter(|call| call.source == Source::Scenario).map(span).collect();
        let resource = key_values(self.resource(options, records));
        let body = json!({ "resourceSpans": [{
            "resource": { "attributes": resource },
            "scopeSpans": [{ "scope": { "name": "toolwatch check" }, "spans": spans }],
        }]});

        let base = self.endpoint.as_str().trim_end_matches('/').trim_end_matches("/v1/traces");
        let client = reqwest::Client::builder().timeout(Duration::from_secs(10)).build()?;
        let mut request = client.post(format!("{base}/v1/traces")).json(&body);
        // The calls were made on the app's page, so an allow-list of origins should admit them.
        request = request.header("origin", options.url.origin().ascii_serialization());
        if let Some(key) = &self.key {
            request = request.header("x-toolwatch-key", key);
        }
        let reply = request.send().await.context("could not reach the collector")?;
        let status = reply.status();
        let answer: Value = reply.json().await.unwrap_or_default();
        let cause = answer["message"].as_str().or(answer["partialSuccess"]["errorMessage"].as_str());
        let cause = printable(&judge::excerpt(cause.unwrap_or_default()));
        if !status.is_success() || !cause.is_empty() {
            bail!("the collector did not take the scenario's calls ({status}) {cause}");
        }
        Ok(spans.len())
    }

    fn resource(&self, options: &Options, records: &[Record]) -> BTreeMap<String, String> {
        let named_by_page = records
            .iter()
            .rev()
            .map(|record| &record.resource)
            .find(|resource| resource.get("service.name").is_some_and(|app| app != PLACEHOLDER_APP));
        let mut resource = named_by_page.cloned().unwrap_or_default();
        let host = options.url.host_str().unwrap_or_default();
        let app = self.app.clone().or(resource.remove("service.name")).unwrap_or(host.to_owned());
        let device = if options.profile == Profile::Meta { "glasses" } else { "desktop" };
        resource.remove("toolwatch.sent_at");
        resource.insert("service.name".into(), app);
        resource.insert("deployment.environment.name".into(), "synthetic".into());
        resource.insert("toolwatch.device".into(), device.into());
        resource
    }
}

/// The SDK's record of the call, with the outcome and the time that the caller saw.
fn span(call: &Call) -> Value {
    let Record { mut trace_id, mut span_id, mut attributes, .. } = call.record.clone();
    if span_id == [0; 8] {
        fastrand::fill(&mut trace_id);
        fastrand::fill(&mut span_id);
    }
    let outcome = call.outcome.as_str();
    let changed = attributes.insert("toolwatch.outcome".into(), outcome.into()).as_deref() != Some(outcome);
    if changed && call.outcome != Outcome::Ok {
        attributes.insert("error.type".into(), outcome.into());
    }
    attributes.insert("gen_ai.operation.name".into(), "execute_tool".into());
    attributes.insert("gen_ai.tool.name".into(), call.tool.clone());
    let start = call.started.as_nanosecond();
    json!({
        "traceId": hex::encode(trace_id),
        "spanId": hex::encode(span_id),
        "name": format!("execute_tool {}", call.tool),
        "kind": 1,
        "startTimeUnixNano": start.to_string(),
        "endTimeUnixNano": (start + i128::from(call.duration_ms) * 1_000_000).to_string(),
        "attributes": key_values(attributes),
        "status": { "code": if call.outcome == Outcome::Ok { 0 } else { Span::STATUS_ERROR } },
    })
}

fn key_values(attributes: BTreeMap<String, String>) -> Value {
    attributes.into_iter().map(|(key, value)| json!({ "key": key, "value": { "stringValue": value } })).collect()
}
