//! `POST /v1/traces`.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_TYPE, USER_AGENT};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use tokio::time::timeout;

use super::Ingest;
use super::body::{self, Lease};
use super::gate::Meter;
use super::refusal::Refusal;
use crate::config::DEFAULT_DEADLINE_DEVICES;
use crate::otlp::{self, Encoding};
use crate::pipeline::{Sender, prepare};

#[tracing::instrument(level = "debug", skip_all)]
pub(super) async fn export(
    State(ingest): State<Arc<Ingest>>,
    Extension(peer): Extension<IpAddr>,
    request: Request,
) -> Response {
    let (request, mut body) = request.into_parts();
    let encoding =
        request.headers.get(CONTENT_TYPE).and_then(|value| Encoding::from_content_type(value.to_str().ok()?));
    let reply = accept(&ingest, peer, &request, &mut body, encoding).await.unwrap_or_else(|refusal| {
        tracing::debug!(%refusal, "refused an export");
        if !matches!(refusal, Refusal::TooSlow) {
            tokio::spawn(timeout(ingest.body_timeout, body::discard(body)));
        }
        refusal.reply(encoding.unwrap_or(Encoding::Json))
    });
    ingest.metrics.replied(reply.status().as_str());
    reply
}

async fn accept(
    ingest: &Ingest,
    peer: IpAddr,
    request: &Parts,
    body: &mut Body,
    encoding: Option<Encoding>,
) -> Result<Response, Refusal> {
    let tenant = ingest.gate.admit(request)?;
    let encoding = encoding.ok_or(Refusal::UnsupportedType)?;
    let mut lease =
        Lease::new(&ingest.memory, tenant.map(|tenant| Meter::new(tenant, ingest.gate.client(peer, request))));
    let bytes = timeout(ingest.body_timeout, body::read(&request.headers, body, &mut lease))
        .await
        .map_err(|_| Refusal::TooSlow)??;

    let groups = otlp::decode(&bytes, encoding);
    let spans: usize = groups.iter().flatten().flat_map(|group| &group.scopes).map(|(.., spans)| spans.len()).sum();
    let count = |refusal: &Refusal| ingest.metrics.dropped(refusal.drop_reason(), spans as u64);
    lease.pay_for(spans.max(1)).inspect_err(count)?;
    let sender = Sender {
        app: tenant.map(|tenant| &*tenant.name),
        deadline_devices: tenant.map_or(&DEFAULT_DEADLINE_DEVICES, |tenant| &tenant.app.deadline_devices),
        user_agent: request.headers.get(USER_AGENT).and_then(|value| value.to_str().ok()).unwrap_or_default(),
        now: jiff::Timestamp::now().as_nanosecond() as u64,
        retention_days: ingest.intake.calls_kept.days(),
    };
    let prepared = prepare(groups?, &sender).map_err(Refusal::from).inspect_err(count)?;
    lease.grow(prepared.record.len()).inspect_err(count)?;

    let causes: Vec<String> =
        prepared.rejected.iter().map(|(reason, count)| format!("{count} rejected: {reason}")).collect();
    let reply = otlp::success_body(encoding, prepared.rejected.values().sum(), causes.join("; "));
    ingest.intake.accept(prepared).await.map_err(|_| Refusal::SpoolFull).inspect_err(count)?;
    Ok(([(CONTENT_TYPE, encoding.content_type())], reply).into_response())
}
