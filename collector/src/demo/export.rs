//! Sends the demo's spans to the collector as any OpenTelemetry program would.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use futures_util::FutureExt;
use opentelemetry::trace::{SpanContext, SpanKind, Status};
use opentelemetry::{InstrumentationScope, KeyValue, SpanId, TraceFlags, TraceId};
use opentelemetry_otlp::{Protocol, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::{SpanData, SpanExporter};

use crate::model::Device;

const SPANS_PER_REQUEST: usize = 2000;

/// Who sent a span: what becomes its resource.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Source {
    app: String,
    release: String,
    device: &'static str,
    simulated: bool,
}

impl Source {
    pub(super) fn simulated(app: &str, release: &str, device: Device) -> Self {
        Self { app: app.to_owned(), release: release.to_owned(), device: device.as_str(), simulated: true }
    }

    /// The sample app's server, whose spans are of requests that really happened.
    pub(super) fn sample_backend() -> Self {
        Self { simulated: false, ..Self::simulated("sample-app-backend", "1.0.0", Device::Server) }
    }

    fn resource(&self) -> Resource {
        let mut attributes = vec![
            KeyValue::new("service.name", self.app.clone()),
            KeyValue::new("service.version", self.release.clone()),
            KeyValue::new("deployment.environment.name", "demo"),
            KeyValue::new("toolwatch.device", self.device),
            KeyValue::new("toolwatch.sent_at", jiff::Timestamp::now().as_millisecond()),
        ];
        if self.simulated {
            attributes.push(KeyValue::new("toolwatch.simulated", true));
        }
        Resource::builder_empty().with_attributes(attributes).build()
    }
}

/// A finished span and its sender.
pub(super) type Record = (Source, SpanData);

/// A span with no attributes yet, in a new trace unless it has a parent.
pub(super) fn span(
    name: impl Into<String>,
    start: SystemTime,
    duration: Duration,
    parent: Option<&SpanContext>,
) -> SpanData {
    let trace_id = parent.map_or_else(|| TraceId::from(fastrand::u128(1..)), SpanContext::trace_id);
    let span_id = SpanId::from(fastrand::u64(1..));
    SpanData {
        span_context: SpanContext::new(trace_id, span_id, TraceFlags::SAMPLED, false, Default::default()),
        parent_span_id: parent.map_or(SpanId::INVALID, SpanContext::span_id),
        parent_span_is_remote: false,
        span_kind: SpanKind::Internal,
        name: name.into().into(),
        start_time: start,
        end_time: start + duration,
        attributes: Vec::new(),
        dropped_attributes_count: 0,
        events: Default::default(),
        links: Default::default(),
        status: Status::Unset,
        instrumentation_scope: InstrumentationScope::builder("toolwatch-demo").build(),
    }
}

/// An OTLP/HTTP exporter that speaks for many resources. It blocks: keep it off the async runtime.
pub(super) struct Exporter(opentelemetry_otlp::SpanExporter);

impl Exporter {
    pub(super) fn new(ingest: &str) -> anyhow::Result<Self> {
        // A proxy from the environment could not reach this machine's loopback.
        let client = reqwest::blocking::Client::builder().no_proxy().build()?;
        let exporter = opentelemetry_otlp::SpanExporter::builder()
            .with_http()
            .with_http_client(client)
            .with_protocol(Protocol::HttpBinary)
            .with_endpoint(format!("{ingest}/v1/traces"))
            .build()?;
        Ok(Self(exporter))
    }

    pub(super) fn send(&mut self, records: Vec<Record>) -> anyhow::Result<()> {
        let mut by_source = BTreeMap::<Source, Vec<SpanData>>::new();
        for (source, span) in records {
            by_source.entry(source).or_default().push(span);
        }
        for (source, mut spans) in by_source {
            while !spans.is_empty() {
                let request = spans.split_off(spans.len().saturating_sub(SPANS_PER_REQUEST));
                self.0.set_resource(&source.resource());
                // With the blocking client, the future does all of its work in its first poll.
                let sent = self.0.export(request).now_or_never();
                sent.context("the exporter did not finish")??;
            }
        }
        Ok(())
    }
}
