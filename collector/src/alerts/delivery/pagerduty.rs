//! A message as events of PagerDuty's Events API v2. Incidents that are announced together are one alert there.

use serde_json::{Value, json};
use url::Url;

use super::message::{Message, shortened};
use crate::alerts::links::base;
use crate::config::{Destination, Secret};

const SUMMARY_LIMIT: usize = 1024;

fn event(destination: &Destination, action: &str, key: &str) -> Value {
    let routing_key = destination.key.as_ref().map(Secret::expose);
    json!({ "routing_key": routing_key, "event_action": action, "dedup_key": format!("toolwatch-{key}") })
}

fn trigger(destination: &Destination, key: &str, console: &Url, payload: Value) -> Value {
    let mut event = event(destination, "trigger", key);
    (event["client"], event["client_url"]) = (json!("Toolwatch"), json!(format!("{}/alerts", base(console))));
    event["payload"] = payload;
    event
}

/// An alert that other incidents still need is not resolved, so there may be nothing to send.
pub(super) fn bodies(message: &Message, destination: &Destination, console: &Url) -> Vec<Value> {
    if !message.event.is_alarm() {
        return message.called_off.iter().map(|key| event(destination, "resolve", key)).collect();
    }
    let (first, subject) = (message.first(), message.subject());
    let figure = first.trip(first.headline()).map_or(&first.lead.opening, |trip| &trip.finding.summary);
    let source =
        [&subject.app, &first.host].into_iter().find(|name| !name.is_empty()).map_or("toolwatch", String::as_str);
    let payload = json!({
        "summary": shortened(&format!("{}. {figure}", message.title()), SUMMARY_LIMIT),
        "source": source,
        "severity": message.severity(),
        "timestamp": first.since,
        "component": subject.tool,
        "group": subject.environment,
        "class": first.headline(),
        "custom_details": { "details": message.paragraphs().concat() },
    });
    let mut event = trigger(destination, &message.key, console, payload);
    event["links"] = message.links(console).iter().map(|(text, href)| json!({ "href": href, "text": text })).collect();
    vec![event]
}

pub(super) fn test(destination: &Destination, console: &Url) -> Vec<Value> {
    let key = format!("test-{:08x}", fastrand::u32(..));
    let payload =
        json!({ "summary": "Test alert from Toolwatch. Nothing is wrong.", "source": "toolwatch", "severity": "info" });
    vec![trigger(destination, &key, console, payload), event(destination, "resolve", &key)]
}
