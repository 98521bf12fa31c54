//! Turns one request's spans into a spool record. It does no I/O, and is told the time.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::classify::classify;
use super::clock::{Clock, SECOND};
use super::fingerprint::identity;
use super::scrub::{self, MAX_NAME};
use super::visitor::Visitor;
use crate::metrics::Sample;
use crate::model::{Attributes, Device, DropReason, Origin, Record, Span, SpanGroup, attribute};
use crate::store::rows;

/// The most attributes, events or links on one span, and the most attributes on a resource.
const MAX_ATTRIBUTES: usize = 128;
/// Each row repeats its resource, so a small request could otherwise grow without bound.
const MAX_RECORD_BYTES: usize = 16 << 20;

/// What the listener knows of a request.
pub struct Sender<'a> {
    /// The app that its key belongs to, if keys are in use.
    pub app: Option<&'a str>,
    /// The device classes on which a missed deadline spends the error budget.
    pub deadline_devices: &'a [Device],
    /// Its `User-Agent`.
    pub user_agent: &'a str,
    /// When it arrived, in Unix nanoseconds.
    pub now: u64,
    /// Spans older than this many days are refused.
    pub retention_days: u32,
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
    pub(super) samples: Vec<Sample<'a>>,
}

/// The request's rows would be too large.
#[derive(Debug, thiserror::Error)]
#[error("the request makes more than {} MiB of rows; send smaller batches", MAX_RECORD_BYTES >> 20)]
pub struct TooLarge;

/// Checks, corrects, scrubs and encodes each span.
pub fn prepare<'a>(groups: Vec<SpanGroup<'a>>, sender: &Sender) -> Result<Prepared<'a>, TooLarge> {
    let mut prepared = Prepared::default();
    let mut resource_bytes = 0;
    for SpanGroup { mut resource, scopes } in groups {
        let clock = Clock::new(sender.now, attribute(&resource, "toolwatch.sent_at"), sender.retention_days);
        let crowded = resource.len() > MAX_ATTRIBUTES;
        resource.truncate(MAX_ATTRIBUTES);
        // The send time differs in every request, and would make each resource unique.
        resource.retain(|(key, _)| key != "toolwatch.sent_at");
        scrub::attributes(&mut resource);
        // Some SDKs put the session here. It moves to each span, where `erase` will find it.
        let session = resource.extract_if(.., |(key, _)| key == "session.id").last();
        let device = declared_device(&resource).unwrap_or_else(|| Device::from_user_agent(sender.user_agent));
        let visitor = Visitor::of(&mut resource, sender.user_agent, device);

        for (mut scope, mut version, spans) in scopes.into_iter().filter(|(.., spans)| !spans.is_empty()) {
            scrub::cut(&mut scope, MAX_NAME);
            scrub::cut(&mut version, MAX_NAME);
            let origin =
                if crowded { Err(DropReason::TooManyAttributes) } else { origin(&resource, &scope, &version, sender) };
            let row_bytes = 320 + origin.as_ref().map_or(0, |origin| origin.resource.len());
            // Each scope's resource is work done, even if none of its spans turns out to be sound.
            resource_bytes += row_bytes;
            if resource_bytes > MAX_RECORD_BYTES {
                return Err(TooLarge);
            }
            prepared.record.reserve((spans.len() * row_bytes).min(MAX_RECORD_BYTES));
            for mut span in spans {
                span.attributes.splice(..0, session.clone());
                let accepted = origin.clone().and_then(|origin| {
                    let record = record(span, &origin, device, &visitor, &clock, sender)?;
                    rows::encode(&origin, &record, &mut prepared.record);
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

fn origin(resource: &Attributes, scope: &str, version: &str, sender: &Sender) -> Result<Arc<Origin>, DropReason> {
    let name = |key| attribute(resource, key).filter(|v| !v.is_empty()).map(|v| &v[..v.floor_char_boundary(MAX_NAME)]);
    let app = match (name("service.name"), sender.app) {
        // OpenTelemetry's SDKs make up such a name when they are given none.
        (Some(named), Some(keyed)) if named.starts_with("unknown_service") => keyed,
        (Some(named), Some(keyed)) if named != keyed => return Err(DropReason::WrongApp),
        (named, keyed) => named.or(keyed).unwrap_or("unknown_service"),
    };
    Ok(Arc::new(Origin {
        app: app.into(),
        environment: name("deployment.environment.name")
            .or_else(|| name("deployment.environment"))
            .unwrap_or_default()
            .into(),
        release: name("service.version").unwrap_or_default().into(),
        resource: rows::resource(resource, scope, version),
    }))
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
    let nested =
        span.events.iter().map(|event| &event.attributes).chain(span.links.iter().map(|link| &link.attributes));
    if [span.attributes.len(), span.events.len(), span.links.len()]
        .into_iter()
        .chain(nested.map(Vec::len))
        .any(|n| n > MAX_ATTRIBUTES)
    {
        return Err(DropReason::TooManyAttributes);
    }
    let device_second = (span.end.max(span.start) / SECOND) as u32;
    let late = clock.correct(&mut span)?;
    let delay = if late { 0 } else { clock.delay(&span) };
    scrub::span(&mut span);
    // A server's span may name its caller's user agent, so only an explicit class counts here.
    let device = attribute(&span.attributes, "toolwatch.device").and_then(|class| class.parse().ok()).unwrap_or(device);
    let (subject, detail) = classify(&mut span, sender.deadline_devices.contains(&device));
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
