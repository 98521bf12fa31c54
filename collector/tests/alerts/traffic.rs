//! Calls of shop 1.4.2, sent to a collector.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Collector, call, export_with};

pub(crate) fn send(collector: &Collector, environment: &str, spans: impl IntoIterator<Item = Value>) {
    let resource = [
        ("service.name", json!("shop")),
        ("service.version", json!("1.4.2")),
        ("deployment.environment.name", json!(environment)),
    ];
    assert_eq!(collector.send(&export_with(&resource, spans)).status, 200);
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
    send(collector, "production", (0..2).map(|_| call(tool).attr("toolwatch.sample_weight", 1000).json()));
}
