//! The DevTools connection: JSON messages over a pair of pipes, each message ended by a zero byte.
//!
//! Unlike a debugging port, pipes give no other user of the machine a way into a signed-in
//! profile, and the browser exits when they close, however this process has ended.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Context;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::timeout;

const CLOSED: &str = "the browser closed";
/// For commands that no page can hold up.
const BROWSER_LIMIT: Duration = Duration::from_secs(60);

/// The answer to a command if it has an `id`, and otherwise an event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Message {
    pub(super) id: Option<u64>,
    session_id: Option<String>,
    result: Value,
    error: Option<Refusal>,
    pub(super) method: String,
    pub(super) params: Value,
}

impl Message {
    pub(super) fn into_result(self, method: &str) -> anyhow::Result<Value> {
        match self.error {
            Some(refusal) => Err(refusal).context(format!("the browser refused {method}")),
            None => Ok(self.result),
        }
    }
}

/// Why the browser did not carry out a command.
#[derive(Debug, Deserialize, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Refusal {
    message: String,
}

/// Who waits for a message.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Recipient {
    Tab(String),
    Command(u64),
}

struct Shared {
    to_browser: UnboundedSender<String>,
    last_id: AtomicU64,
    /// `None` once the browser has hung up.
    inboxes: Mutex<Option<HashMap<Recipient, UnboundedSender<Message>>>>,
}

/// The connection to the browser as a whole.
#[derive(Clone)]
pub(super) struct Connection(Arc<Shared>);

impl Connection {
    pub(super) fn new(mut to_browser: ChildStdin, from_browser: ChildStdout) -> Self {
        let (sender, mut unsent) = unbounded_channel::<String>();
        tokio::spawn(async move {
            while let Some(command) = unsent.recv().await
                && to_browser.write_all(command.as_bytes()).await.is_ok()
            {}
        });
        let inboxes = Mutex::new(Some(HashMap::new()));
        let connection = Self(Arc::new(Shared { to_browser: sender, last_id: AtomicU64::new(0), inboxes }));
        tokio::spawn(connection.clone().distribute(from_browser));
        connection
    }

    async fn distribute(self, from_browser: ChildStdout) {
        let mut messages = BufReader::new(from_browser).split(0);
        while let Ok(Some(bytes)) = messages.next_segment().await {
            // A page can make a message that nests too deeply to read. Whoever waits for it times out.
            let Ok(mut message) = serde_json::from_str::<Message>(&well_formed(&String::from_utf8_lossy(&bytes)))
            else {
                continue;
            };
            let recipient = message.session_id.take().map(Recipient::Tab).or(message.id.map(Recipient::Command));
            if let Some(inbox) = self.inboxes().as_ref().and_then(|inboxes| inboxes.get(&recipient?)) {
                _ = inbox.send(message);
            }
        }
        *self.inboxes() = None;
    }

    fn inboxes(&self) -> MutexGuard<'_, Option<HashMap<Recipient, UnboundedSender<Message>>>> {
        self.0.inboxes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn inbox(&self, recipient: Recipient) -> Inbox {
        let (sender, messages) = unbounded_channel();
        if let Some(inboxes) = self.inboxes().as_mut() {
            inboxes.insert(recipient.clone(), sender);
        }
        Inbox { connection: self.clone(), recipient, messages }
    }

    fn next_id(&self) -> u64 {
        self.0.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    fn write(&self, command: Value) {
        // A closed pipe shows when the answer is awaited.
        _ = self.0.to_browser.send(format!("{command}\0"));
    }

    /// Sends a command whose answer does not matter.
    pub(super) fn tell(&self, method: &str, params: Value) {
        self.write(json!({ "id": self.next_id(), "method": method, "params": params }));
    }

    pub(super) async fn command(&self, method: &str, params: Value) -> anyhow::Result<Value> {
        let id = self.next_id();
        let mut inbox = self.inbox(Recipient::Command(id));
        self.write(json!({ "id": id, "method": method, "params": params }));
        let answer = timeout(BROWSER_LIMIT, inbox.receive()).await;
        answer.with_context(|| format!("the browser did not answer {method}"))??.into_result(method)
    }

    pub(super) async fn attach(&self, target: &str) -> anyhow::Result<Session> {
        let attached = self.command("Target.attachToTarget", json!({ "targetId": target, "flatten": true })).await?;
        let id = attached["sessionId"].as_str().context("the browser gave the tab no session")?.to_owned();
        Ok(Session { inbox: self.inbox(Recipient::Tab(id.clone())), id })
    }
}

struct Inbox {
    connection: Connection,
    recipient: Recipient,
    messages: UnboundedReceiver<Message>,
}

impl Inbox {
    async fn receive(&mut self) -> anyhow::Result<Message> {
        self.messages.recv().await.context(CLOSED)
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        if let Some(inboxes) = self.connection.inboxes().as_mut() {
            inboxes.remove(&self.recipient);
        }
    }
}

/// The connection to one tab. Its answers and events arrive in the order in which the browser sent them.
pub(super) struct Session {
    id: String,
    inbox: Inbox,
}

impl Session {
    /// Sends a command, and gives the id that its answer will have.
    pub(super) fn submit(&self, method: &str, params: Value) -> u64 {
        let id = self.inbox.connection.next_id();
        self.inbox.connection.write(json!({ "id": id, "sessionId": self.id, "method": method, "params": params }));
        id
    }

    /// The next message. Giving up the wait loses nothing.
    pub(super) async fn receive(&mut self) -> anyhow::Result<Message> {
        self.inbox.receive().await
    }
}

/// Replaces half surrogate pairs, which a page makes by cutting an emoji and serde refuses.
pub(super) fn well_formed(json: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)").expect("a constant pattern"));
    let mend = |found: &Captures| if found.get(1).is_some() { "\u{fffd}" } else { &found[0] }.to_owned();
    ESCAPE.replace_all(json, mend).into_owned()
}
