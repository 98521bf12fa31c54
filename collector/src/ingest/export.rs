//! One export, whichever way it came: admit it, read it, and put its spans on disk.

use std::collections::BTreeMap;
use std::net::IpAddr;

use axum::body::Body;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::USER_AGENT;
use axum::http::request::Parts;
use tokio::time::timeout;

use super::body::{self, Framing, Sent};
use super::gate::Meter;
use super::lease::Lease;
use super::refusal::Refusal;
use super::state::{Ingest, Size};
use crate::config::DEFAULT_DEADLINE_DEVICES;
use crate::metrics::RefusalReason;
use crate::model::DropReason;
use crate::otlp::{self, Encoding};
use crate::pipeline::{Sender, pieces, prepare, row_bytes, trim_resources};

/// The spans of an accepted request that were left out, by reason.
type Rejected = BTreeMap<DropReason, u64>;

/// Gives the `ExportTraceServiceResponse`, once the spans are on disk. `encoding` is `None` if it is unknown.
#[tracing::instrument(level = "debug", skip_all)]
pub(super) async fn export(
    ingest: &Ingest,
    peer: IpAddr,
    request: Request,
    framing: Framing,
    encoding: Option<Encoding>,
) -> Result<Vec<u8>, Refusal> {
    let (request, mut body) = request.into_parts();
    let reply = accept(ingest, peer, &request, &mut body, framing, encoding).await;
    if let Err(refusal) = &reply {
        tracing::debug!(%refusal, "refused an export");
        if let Some((app, reason, detail)) = ingest.gate.explain(&request, refusal) {
            ingest.metrics.refused(app, reason, &detail);
        }
        if !matches!(refusal, Refusal::TooSlow) {
            body::discard(body, ingest.timeout);
        }
    }
    ingest.metrics.replied(reply.as_ref().map_or_else(|refusal| refusal.codes().0, |_| StatusCode::OK).as_str());
    reply
}

async fn accept(
    ingest: &Ingest,
    peer: IpAddr,
    request: &Parts,
    body: &mut Body,
    framing: Framing,
    encoding: Option<Encoding>,
) -> Result<Vec<u8>, Refusal> {
    let tenant = ingest.gate.admit(request)?;
    let encoding = encoding.ok_or(Refusal::UnsupportedType)?;
    let mut lease =
        Lease::new(&ingest.memory, tenant.map(|tenant| Meter::new(tenant, ingest.gate.client(peer, request))));
    let read = body::read(&request.headers, body, framing, ingest.largest.body_bytes, &mut lease);
    let sent = timeout(ingest.timeout, read).await.map_err(|_| Refusal::TooSlow)??;
    let sender = Sender {
        app: tenant.map(|tenant| &*tenant.name),
        apps: &ingest.apps,
        keep_content: tenant.is_some_and(|tenant| tenant.app.keep_content),
        deadline_devices: tenant.map_or(&DEFAULT_DEADLINE_DEVICES, |tenant| &tenant.app.deadline_devices),
        user_agent: request.headers.get(USER_AGENT).and_then(|value| value.to_str().ok()).unwrap_or_default(),
        now: jiff::Timestamp::now().as_nanosecond() as u64,
        retention_days: ingest.intake.calls_kept.days(),
        past_alerts: ingest.past_alerts,
    };
    let mut export = Export { ingest, sent: &sent, encoding, sender, lease, unstored: 0 };
    let stored = export.store().await;
    let rejected = stored.inspect_err(|refusal| ingest.metrics.dropped(refusal.drop_reason(), export.unstored))?;

    let causes: Vec<String> = rejected.iter().map(|(reason, count)| format!("{count} rejected: {reason}")).collect();
    Ok(otlp::success_body(encoding, rejected.values().sum(), causes.join("; ")))
}

/// A request whose body has arrived.
struct Export<'a> {
    ingest: &'a Ingest,
    sent: &'a Sent,
    encoding: Encoding,
    sender: Sender<'a>,
    lease: Lease<'a>,
    /// The spans that have been read, and that a refusal would leave out.
    unstored: u64,
}

impl Export<'_> {
    /// Only reading a request shows its size, so each is first tried as a small one.
    async fn store(&mut self) -> Result<Rejected, Refusal> {
        let Ingest { small, largest, turn, .. } = self.ingest;
        match self.store_within(*small, false).await {
            Err(refusal) if refusal.is_for_size() => {
                // A sender that gave up waiting would learn nothing.
                let _turn = timeout(self.ingest.timeout / 2, turn.acquire()).await.map_err(|_| Refusal::Busy)?;
                self.store_within(*largest, true).await
            }
            stored => stored,
        }
    }

    async fn store_within(&mut self, size: Size, has_turn: bool) -> Result<Rejected, Refusal> {
        let Ingest { intake, metrics, .. } = self.ingest;
        let mut unzipped = None;
        let plain = self.sent.plain(size.body_bytes, &mut unzipped, &mut self.lease)?;
        let otlp::Decoded { mut groups, cut } = otlp::decode(plain, self.encoding, size.spans)?;
        let spans: usize = groups.iter().flat_map(|group| &group.scopes).map(|(.., spans)| spans.len()).sum();
        self.unstored = spans as u64;
        trim_resources(&mut groups, self.sender.keep_content);
        let rows = row_bytes(&groups);
        self.lease.pay_for(spans.max(1), plain.len() + rows.min(size.row_bytes))?;
        if rows > size.row_bytes {
            return Err(Refusal::RowsTooLarge(size.row_bytes));
        }
        if !has_turn {
            self.lease.hold(plain.len() + rows)?;
        }
        metrics.cut(cut);
        intake.layers.assign(&mut groups, &self.sender);

        // A refusal may come after some pieces are stored. A retry then repeats them, and repeats are dropped.
        let (mut rejected, mut other_app, mut misnamed) = (Rejected::new(), None, None);
        for piece in pieces(groups) {
            let mut prepared = prepare(piece, &self.sender)?;
            let handled = prepared.accepted + prepared.rejected.values().sum::<u64>();
            prepared.rejected.iter().for_each(|(reason, count)| *rejected.entry(*reason).or_default() += count);
            (other_app, misnamed) = (other_app.or(prepared.other_app.take()), misnamed.or(prepared.misnamed.take()));
            metrics.cut(prepared.cut);
            intake.accept(prepared).await.map_err(|_| Refusal::SpoolFull)?;
            self.unstored = self.unstored.saturating_sub(handled);
        }
        let app = self.sender.app.unwrap_or_default();
        other_app.inspect(|name| metrics.refused(app, RefusalReason::App, name));
        misnamed.inspect(|name| metrics.misnamed(app, name));
        Ok(rejected)
    }
}
