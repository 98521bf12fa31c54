//! Calls sent to a collector, by default of shop 1.4.2, and what it then says of them.

use std::time::Duration;

use serde_json::{Value, json};

use crate::receiver::Receiver;
use crate::support::{Collector, call, export_with};

/// Settings under which verdicts come quickly.
pub(crate) const QUICK: &str = "console_url = 'https://watch.example/base/'\nadmin_auth = 'proxy'\n[alerts]\ninterval = '500ms'\nresolve_after = '1s'\n";

pub(crate) fn send(collector: &Collector, environment: &str, spans: impl IntoIterator<Item = Value>) {
    send_as(collector, ["shop", environment, "1.4.2"], spans);
}

/// Sends as this app, environment and release.
pub(crate) fn send_as(collector: &Collector, names: [&str; 3], spans: impl IntoIterator<Item = Value>) {
    let keys = ["service.name", "deployment.environment.name", "service.version"];
    let mut resource = Vec::from_iter(keys.into_iter().zip(names.map(|name| json!(name))));
    resource.push(("toolwatch.device", json!("glasses")));
    assert_eq!(collector.send(&export_with(&resource, spans)).status, 200);
}

pub(crate) fn firing(collector: &Collector) -> Vec<Value> {
    collector.api("/api/v1/alerts")["alerts"].as_array().unwrap().clone()
}

/// The newest incident of a tool.
pub(crate) fn incident(collector: &Collector, tool: &str) -> Value {
    collector.api(&format!("/api/v1/incidents?tool={tool}"))["incidents"][0].clone()
}

/// Whether the collector's gauge says that the tool is down.
pub(crate) fn is_down(collector: &Collector, tool: &str) -> bool {
    collector.metric("toolwatch_incident", &[("tool", tool), ("rule", "tool_down"), ("severity", "critical")]) == 1.0
}

/// The messages that came before those about a tool that fails now, and so all that were owed.
pub(crate) fn messages_so_far(collector: &Collector, slack: &Receiver, marker: &str) -> Vec<String> {
    send_as(collector, [marker, "", ""], (0..10).map(|_| call("marker").outcome("stale").json()));
    slack.wait_for(marker);
    slack.messages().into_iter().filter(|message| !message.contains("marker")).collect()
}

/// Sends `count` failed calls of `tool`, from three browser sessions.
pub(crate) fn fail(collector: &Collector, environment: &str, tool: &str, count: usize, seconds_ago: u64) {
    let calls = (0..count).map(|index| {
        call(tool)
            .outcome("thrown")
            .attr("error.type", "TypeError")
            .attr("exception.message", "cart is <!channel> & undefined")
            .attr("session.id", format!("session-{}", index % 3))
            .ago(Duration::from_secs(seconds_ago))
            .json()
    });
    send(collector, environment, calls);
}

/// Sends so many successes of `tool` in production that its failures no longer trip any rule.
pub(crate) fn recover(collector: &Collector, tool: &str) {
    send(collector, "production", (0..1000).map(|_| call(tool).attr("toolwatch.sample_weight", 2).json()));
}
