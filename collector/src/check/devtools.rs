//! The DevTools connection: JSON messages over a pair of pipes, each message ended by a zero byte.
//!
//! Unlike a debugging port, pipes give no other user of the machine a way into a signed-in
//! profile, and the browser exits when they close, however the check has ended.

use std::collections::VecDeque;
use std::sync::LazyLock;

use anyhow::Context;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Split};
use tokio::process::{ChildStdin, ChildStdout};

const CLOSED: &str = "the browser closed during the check";

/// The answer to a command if it has an `id`, and otherwise an event.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message {
    pub(super) id: Option<u64>,
    pub(super) result: Value,
    pub(super) error: Option<Refusal>,
    pub(super) method: String,
    pub(super) params: Value,
}

/// Why the browser did not carry out a command.
#[derive(Debug, Deserialize, thiserror::Error)]
#[error("{message}")]
pub(super) struct Refusal {
    message: String,
}

pub(super) struct DevTools {
    to_browser: ChildStdin,
    from_browser: Split<BufReader<ChildStdout>>,
    unsent: VecDeque<u8>,
    last_id: u64,
    /// The tab that commands go to; the browser itself while there is none.
    pub(super) session: Option<String>,
}

impl DevTools {
    pub(super) fn new(to_browser: ChildStdin, from_browser: ChildStdout) -> Self {
        let from_browser = BufReader::new(from_browser).split(0);
        Self { to_browser, from_browser, unsent: VecDeque::new(), last_id: 0, session: None }
    }

    /// Queues a command, and gives the id that its answer will have. It leaves at the next `receive`.
    pub(super) fn submit(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(session) = &self.session {
            command["sessionId"] = json!(session);
        }
        self.unsent.extend(format!("{command}\0").bytes());
        self.last_id
    }

    /// The next message. Giving up the wait loses nothing in either direction.
    pub(super) async fn receive(&mut self) -> anyhow::Result<Message> {
        while !self.unsent.is_empty() {
            let written = self.to_browser.write(self.unsent.as_slices().0).await.context(CLOSED)?;
            self.unsent.drain(..written);
        }
        let bytes = self.from_browser.next_segment().await.context(CLOSED)?.context(CLOSED)?;
        serde_json::from_str(&well_formed(&String::from_utf8_lossy(&bytes))).context("the browser sent unreadable JSON")
    }

    /// Asks the browser to exit, and waits until it hangs up.
    pub(super) async fn close_browser(&mut self) {
        self.session = None;
        self.submit("Browser.close", json!({}));
        while self.receive().await.is_ok() {}
    }
}

/// Replaces half surrogate pairs, which a page makes by cutting an emoji and serde refuses.
pub(super) fn well_formed(json: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)").expect("a constant pattern"));
    let mend = |found: &Captures| if found.get(1).is_some() { "\u{fffd}" } else { &found[0] }.to_owned();
    ESCAPE.replace_all(json, mend).into_owned()
}
