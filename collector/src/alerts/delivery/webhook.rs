//! A message as Toolwatch's own JSON. docs/alerts.md describes it.

use jiff::Timestamp;
use serde_json::{Value, json};
use url::Url;

use super::message::Message;
use crate::alerts::ledger::Ledger;
use crate::alerts::links::base;
use crate::alerts::view::IncidentView;

/// Further incidents go in the next request.
pub(super) const MOST_INCIDENTS: usize = 250;

pub(super) fn body(message: &Message, ledger: &Ledger, console: &Url) -> Value {
    let incidents = message.incidents.iter().map(|incident| IncidentView::of(incident, ledger, Timestamp::now()));
    json!({
        "id": message.key,
        "event": message.event,
        "title": message.title(),
        "text": message.paragraphs().concat().join("\n"),
        "console_url": base(console),
        "incidents": Vec::from_iter(incidents),
    })
}

pub(super) fn test(console: &Url) -> Value {
    json!({
        "id": format!("test-{:08x}", fastrand::u32(..)),
        "event": "test",
        "title": "Test alert from Toolwatch",
        "text": "Nothing is wrong.",
        "console_url": base(console),
        "incidents": [],
    })
}
