//! The collector's own logs and traces.

use std::io::{IsTerminal, stderr};
use std::sync::OnceLock;

use anyhow::Context;
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use url::Url;

static TRACES: OnceLock<SdkTracerProvider> = OnceLock::new();

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum LogFormat {
    Text,
    Json,
}

/// Only Toolwatch's own events are logged: those of HTTP libraries can hold URLs, and so secrets.
pub(super) fn start(format: LogFormat, default_level: &str, otlp_endpoint: Option<&Url>) -> anyhow::Result<()> {
    let level = std::env::var("TOOLWATCH_LOG").ok().filter(|level| !level.is_empty());
    let level: Level = level.as_deref().unwrap_or(default_level).parse().context("TOOLWATCH_LOG")?;
    let ours = |level: Level| Targets::new().with_target("toolwatch", level);
    let lines = tracing_subscriber::fmt::layer().with_writer(stderr).with_target(false);
    let lines = match format {
        LogFormat::Text => lines.with_ansi(stderr().is_terminal()).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    let mut layers = vec![lines.with_filter(ours(level)).boxed()];
    if let Some(endpoint) = otlp_endpoint {
        let url = crate::otlp::traces_url(endpoint.as_str());
        let exporter =
            SpanExporter::builder().with_http().with_endpoint(url).build().context("telemetry.otlp_endpoint")?;
        let resource = Resource::builder().with_service_name("toolwatch-collector").build();
        let provider = TRACES
            .get_or_init(|| SdkTracerProvider::builder().with_resource(resource).with_batch_exporter(exporter).build());
        layers.push(
            tracing_opentelemetry::layer()
                .with_tracer(provider.tracer("toolwatch"))
                .with_filter(ours(Level::DEBUG))
                .boxed(),
        );
    }
    Ok(tracing_subscriber::registry().with(layers).try_init()?)
}

/// Sends the traces that are still waiting.
pub(super) fn flush() {
    if let Some(provider) = TRACES.get() {
        _ = provider.shutdown();
    }
}
