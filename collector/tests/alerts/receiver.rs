//! A loopback server that answers as a Slack incoming webhook or PagerDuty's Events API does, limits included, or
//! that takes any JSON.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use serde_json::Value;

use crate::support::eventually;

pub(crate) const SECRET: &str = "T000/B000/s3cr3tw3bh00k";

pub(crate) const PAGER_KEY: &str = "0123456789abcdef0123456789s3cr3t";

/// The status with which a service answers a request.
type Check = fn(&HeaderMap, &Value) -> u16;

struct Channel {
    check: Check,
    /// Statuses to answer with before taking messages again.
    script: VecDeque<u16>,
    attempts: Vec<Instant>,
    messages: Vec<Value>,
}

pub(crate) struct Receiver {
    pub(crate) url: String,
    channel: Arc<Mutex<Channel>>,
    _runtime: tokio::runtime::Runtime,
}

impl Receiver {
    /// It answers the first requests with the statuses in `script`.
    pub(crate) fn slack(script: &[u16]) -> Self {
        Self::start(script, |_, message| if fits(message) { 200 } else { 400 })
    }

    pub(crate) fn pagerduty(script: &[u16]) -> Self {
        Self::start(script, |_, event| if is_event(event) { 202 } else { 400 })
    }

    pub(crate) fn webhook() -> Self {
        Self::start(
            &[],
            |headers, _| if headers.get("authorization").is_some_and(|it| it == "Bearer t0ken") { 204 } else { 401 },
        )
    }

    fn start(script: &[u16], check: Check) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/services/{SECRET}", listener.local_addr().unwrap());
        let channel = Arc::new(Mutex::new(Channel {
            check,
            script: script.iter().copied().collect(),
            attempts: Vec::new(),
            messages: Vec::new(),
        }));
        let router =
            axum::Router::new().route(&format!("/services/{SECRET}"), post(answer)).with_state(channel.clone());
        runtime.spawn(axum::serve(listener, router).into_future());
        Self { url, channel, _runtime: runtime }
    }

    pub(crate) fn attempts(&self) -> Vec<Instant> {
        self.channel.lock().unwrap().attempts.clone()
    }

    /// The accepted messages as JSON text.
    pub(crate) fn messages(&self) -> Vec<String> {
        self.channel.lock().unwrap().messages.iter().map(Value::to_string).collect()
    }

    pub(crate) fn json(&self) -> Vec<Value> {
        self.channel.lock().unwrap().messages.clone()
    }

    /// How many accepted messages hold `text`.
    pub(crate) fn count(&self, text: &str) -> usize {
        self.messages().iter().filter(|message| message.contains(text)).count()
    }

    /// The first message that holds `text`, once there is one.
    pub(crate) fn wait_for(&self, text: &str) -> String {
        eventually(&format!("a message with {text:?}"), || {
            self.messages().into_iter().find(|message| message.contains(text))
        })
    }
}

async fn answer(
    State(channel): State<Arc<Mutex<Channel>>>,
    headers: HeaderMap,
    axum::Json(message): axum::Json<Value>,
) -> (StatusCode, axum::response::AppendHeaders<Option<(&'static str, &'static str)>>, &'static str) {
    let mut channel = channel.lock().unwrap();
    channel.attempts.push(Instant::now());
    let (status, body) = match channel.script.pop_front() {
        Some(429) => (429, "rate_limited"),
        Some(404) => (404, "no_service"),
        Some(status) => (status, "rollup_error"),
        None => match (channel.check)(&headers, &message) {
            status @ 400.. => (status, "invalid_payload"),
            status => {
                channel.messages.push(message);
                (status, "ok")
            }
        },
    };
    (
        StatusCode::from_u16(status).unwrap(),
        axum::response::AppendHeaders((status == 429).then_some(("retry-after", "2"))),
        body,
    )
}

fn fits(message: &Value) -> bool {
    let blocks = message["blocks"].as_array().map_or(&[][..], Vec::as_slice);
    let fits = |block: &Value| {
        let limit = if block["type"] == "header" { 150 } else { 3000 };
        (1..=limit).contains(&block["text"]["text"].as_str().unwrap().chars().count())
    };
    blocks.len() <= 50 && blocks.iter().all(fits)
}

fn is_event(event: &Value) -> bool {
    let has = |text: &Value, most| text.as_str().is_some_and(|text| (1..=most).contains(&text.chars().count()));
    let payload = &event["payload"];
    let is_trigger = event["event_action"] == "trigger"
        && (has(&payload["summary"], 1024) && has(&payload["source"], 1024))
        && ["critical", "error", "warning", "info"].iter().any(|severity| payload["severity"] == *severity);
    event["routing_key"] == PAGER_KEY
        && has(&event["dedup_key"], 255)
        && (is_trigger || event["event_action"] == "resolve")
}

#[track_caller]
pub(crate) fn assert_holds(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "no {part:?} in {message}");
    }
}
