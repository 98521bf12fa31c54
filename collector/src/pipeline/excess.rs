//! Cuts the attributes, events and links that are past the limit. Those that Toolwatch reads go last.

use crate::model::{Attributes, Span};

/// The most attributes, events or links on one span, and the most attributes on a resource.
const MAX_ENTRIES: usize = 128;
/// OpenTelemetry's name for what a span has lost.
const DROPPED: &str = "otel.dropped_attributes_count";
/// Attributes that views, metrics and the console read.
const READ_LATER: [&str; 12] = [
    "toolwatch.",
    "service.",
    "deployment.",
    "telemetry.sdk.",
    "error.",
    "exception.",
    "mcp.",
    "gen_ai.tool.",
    "session.",
    "url.",
    "browser.",
    "user_agent.",
];

/// Cuts `list` to `limit`: the last of the entries that don't matter first. Gives how many went.
fn cut<T>(list: &mut Vec<T>, limit: usize, matters: impl Fn(&T) -> bool) -> u64 {
    let excess = list.len().saturating_sub(limit);
    if excess > 0 {
        let mut room = limit.saturating_sub(list.iter().filter(|entry| matters(entry)).count());
        list.retain(|entry| matters(entry) || room.checked_sub(1).inspect(|left| room = *left).is_some());
        list.truncate(limit);
    }
    excess as u64
}

pub(super) fn attributes(attributes: &mut Attributes) -> u64 {
    cut(attributes, MAX_ENTRIES, |(key, _)| READ_LATER.iter().any(|prefix| key.starts_with(prefix)))
}

pub(super) fn span(span: &mut Span) -> u64 {
    let mut count = attributes(&mut span.attributes);
    if count > 0 {
        span.attributes.push((DROPPED.into(), count.to_string().into()));
    }
    count += cut(&mut span.events, MAX_ENTRIES, |event| event.name == "exception");
    count += cut(&mut span.links, MAX_ENTRIES, |_| false);
    let events = span.events.iter_mut().map(|event| &mut event.attributes);
    count + events.chain(span.links.iter_mut().map(|link| &mut link.attributes)).map(attributes).sum::<u64>()
}
