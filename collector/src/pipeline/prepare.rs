//! Turns one request's spans into a spool record. It does no I/O, and is told the time.

use std::collections::BTreeMap;

use super::classify::{AsSent, classify};
use super::clock::{Clock, SECOND};
use super::excess;
use super::filing::Filing;
use super::fingerprint::identity;
use super::scrub::{self, MAX_NAME};
use super::visitor::Visitor;
use crate::metrics::Sample;
use crate::model::{Attributes, Device, DropReason, Origin, Record, Span, SpanGroup, attribute};
use crate::store::rows;

/// A large request comes in pieces, so only a huge span can reach this.
const MAX_RECORD_BYTES: usize = 16 << 20;

/// What the listener knows of a request.
#[derive(Default)]
pub struct Sender<'a> {
    /// The app that its key belongs to, if keys are in use.
    pub app: Option<&'a str>,
    /// Every configured app.
    pub apps: &'a [String],
    /// Whether the app asked for other SDKs' arguments, results and prompts.
    pub keep_content: bool,
    /// The device classes on which a missed deadline spends the error budget.
    pub deadline_devices: &'a [Device],
    /// Its `User-Agent`.
    pub user_agent: &'a str,
    /// When it arrived, in Unix nanoseconds.
    pub now: u64,
    /// Spans older than this many days are refused.
    pub retention_days: u32,
    /// Whether alerts count spans however late they come. Metrics never do.
    pub past_alerts: bool,
}

/// A request that is ready for the spool.
#[derive(Default)]
pub struct Prepared<'a> {
    /// The spool record.
    pub record: Vec<u8>,
    /// How many spans it holds.
    pub accepted: u64,
    /// How many spans were left out, by reason.
    pub rejected: BTreeMap<DropReason, u64>,
    /// How many attributes, events and links were cut.
    pub cut: u64,
    /// Another configured app that its spans named, for which they were left out.
    pub other_app: Option<String>,
    /// An unknown name that the browser SDK gave for its app.
    pub misnamed: Option<String>,
    pub(super) samples: Vec<Sample<'a>>,
}

/// A span's row would be too large.
#[derive(Debug, thiserror::Error)]
#[error("a span makes more than {} MiB of rows; send less in its events", MAX_RECORD_BYTES >> 20)]
pub struct TooLarge;

/// Checks, corrects, scrubs and encodes each span.
pub fn prepare<'a>(groups: Vec<SpanGroup<'a>>, sender: &Sender) -> Result<Prepared<'a>, TooLarge> {
    let mut prepared = Prepared::default();
    for SpanGroup { mut resource, scopes } in groups {
        let clock = Clock::new(sender.now, attribute(&resource, "toolwatch.sent_at"), sender.retention_days);
        let filing = Filing::of(&resource, sender.app, sender.apps);
        // The send time differs in every request, and would make each resource unique.
        resource.retain(|(key, _)| key != "toolwatch.sent_at");
        // The browser SDK sends content only where the app has set `capture`.
        let sender = &Sender { keep_content: sender.keep_content || filing.is_own_sdk, ..*sender };
        scrub::attributes(&mut resource, sender.keep_content);
        // Some SDKs put the session here. It moves to each span, where `erase` will find it.
        let session = resource.extract_if(.., |(key, _)| key == "session.id").last();
        let device = declared_device(&resource).unwrap_or_else(|| Device::from_user_agent(sender.user_agent));
        let visitor = Visitor::of(&mut resource, sender.user_agent, device);
        prepared.cut += excess::attributes(&mut resource);
        prepared.other_app = prepared.other_app.or(filing.other_app.clone());
        prepared.misnamed = prepared.misnamed.or(filing.misnamed.clone());

        for (mut scope, mut version, spans) in scopes.into_iter().filter(|(.., spans)| !spans.is_empty()) {
            scrub::cut(&mut scope, MAX_NAME);
            scrub::cut(&mut version, MAX_NAME);
            let origin = filing.origin(rows::resource(&resource, &scope, &version));
            let row_bytes = 320 + origin.as_ref().map_or(0, |origin| origin.resource.len());
            prepared.record.reserve((spans.len() * row_bytes).min(MAX_RECORD_BYTES));
            for mut span in spans {
                span.attributes.splice(..0, session.clone());
                let accepted = origin.clone().and_then(|origin| {
                    let mut record = record(span, &origin, device, &visitor, &clock, sender)?;
                    prepared.cut += excess::span(&mut record.span);
                    let late = record.late;
                    record.late &= !sender.past_alerts;
                    rows::encode(&origin, &record, &mut prepared.record);
                    record.late = late;
                    prepared.samples.extend(Sample::of(origin, record));
                    Ok(())
                });
                match accepted {
                    Ok(()) => prepared.accepted += 1,
                    Err(reason) => *prepared.rejected.entry(reason).or_default() += 1,
                }
                if prepared.record.len() > MAX_RECORD_BYTES {
                    return Err(TooLarge);
                }
            }
        }
    }
    Ok(prepared)
}

fn declared_device(attributes: &Attributes) -> Option<Device> {
    let class = attribute(attributes, "toolwatch.device").and_then(|class| class.parse().ok());
    class.or_else(|| attribute(attributes, "user_agent.original").map(Device::from_user_agent))
}

fn record<'a>(
    mut span: Span<'a>,
    origin: &Origin,
    device: Device,
    visitor: &Visitor<'a>,
    clock: &Clock,
    sender: &Sender,
) -> Result<Record<'a>, DropReason> {
    if span.trace_id == [0; 16] || span.span_id == [0; 8] || span.parent_span_id.is_none() {
        return Err(DropReason::MalformedId);
    }
    let device_second = (span.end.max(span.start) / SECOND) as u32;
    let late = clock.correct(&mut span)?;
    let delay = if late { 0 } else { clock.delay(&span) };
    let as_sent = AsSent::take(&mut span);
    scrub::span(&mut span, sender.keep_content);
    // A server's span may name its caller's user agent, so only an explicit class counts here.
    let device = attribute(&span.attributes, "toolwatch.device").and_then(|class| class.parse().ok()).unwrap_or(device);
    let (subject, detail) = classify(&mut span, &as_sent, device, sender.deadline_devices);
    let Visitor { user, language, client } = visitor.at(&mut span);
    let identity = identity(&origin.app, &span);
    Ok(Record {
        span,
        identity,
        device_second,
        device,
        tool: subject.tool,
        session: subject.session,
        user,
        language,
        client,
        path: subject.path,
        late,
        delay,
        detail,
    })
}
