//! A loopback server that answers as a Slack incoming webhook does, limits included.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::post;
use serde_json::Value;

use crate::support::eventually;

pub(crate) const SECRET: &str = "T000/B000/s3cr3tw3bh00k";

#[derive(Default)]
struct Channel {
    /// Statuses to answer with before taking messages again.
    script: VecDeque<u16>,
    attempts: Vec<Instant>,
    messages: Vec<Value>,
}

pub(crate) struct Slack {
    pub(crate) url: String,
    channel: Arc<Mutex<Channel>>,
    _runtime: tokio::runtime::Runtime,
}

impl Slack {
    pub(crate) fn start(script: &[u16]) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/services/{SECRET}", listener.local_addr().unwrap());
        let channel = Arc::new(Mutex::new(Channel { script: script.iter().copied().collect(), ..Channel::default() }));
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

    /// The first message that holds `text`, once there is one.
    pub(crate) fn wait_for(&self, text: &str) -> String {
        eventually(&format!("a Slack message with {text:?}"), || {
            self.messages().into_iter().find(|message| message.contains(text))
        })
    }
}

async fn answer(
    State(channel): State<Arc<Mutex<Channel>>>,
    axum::Json(message): axum::Json<Value>,
) -> (StatusCode, axum::response::AppendHeaders<Option<(&'static str, &'static str)>>, &'static str) {
    let mut channel = channel.lock().unwrap();
    channel.attempts.push(Instant::now());
    let (status, body) = match channel.script.pop_front() {
        Some(429) => (429, "rate_limited"),
        Some(404) => (404, "no_service"),
        Some(status) => (status, "rollup_error"),
        None if !fits(&message) => (400, "invalid_blocks"),
        None => {
            channel.messages.push(message);
            (200, "ok")
        }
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

#[track_caller]
pub(crate) fn assert_holds(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "no {part:?} in {message}");
    }
}
