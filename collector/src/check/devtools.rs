//! The DevTools connection, as plain JSON: chromiumoxide has no types for the WebMCP domain.

use std::sync::LazyLock;

use anyhow::{Context, bail};
use chromiumoxide::Connection;
use chromiumoxide::error::CdpError;
use chromiumoxide::types::{CallId, CdpJsonEventMessage, Message};
use futures_util::StreamExt;
use regex::{Captures, Regex};
use serde_json::{Value, json};

pub(super) struct DevTools {
    connection: Connection<CdpJsonEventMessage>,
    /// The tab that commands go to; the browser itself until one is attached.
    pub(super) session: Option<String>,
}

impl DevTools {
    pub(super) async fn connect(address: &str) -> anyhow::Result<Self> {
        let connection = Connection::connect(address).await;
        Ok(Self { connection: connection.context("could not reach the browser")?, session: None })
    }

    /// Queues a command. It leaves at the next `receive`.
    pub(super) fn submit(&mut self, method: &'static str, params: Value) -> anyhow::Result<CallId> {
        let session = self.session.clone().map(Into::into);
        Ok(self.connection.submit_command(method.into(), session, params)?)
    }

    pub(super) async fn receive(&mut self) -> anyhow::Result<Message> {
        match self.connection.next().await {
            Some(Ok(message)) => Ok(message),
            Some(Err(CdpError::InvalidMessage(text, _))) => {
                serde_json::from_str(&well_formed(&text)).context("the browser sent unreadable JSON")
            }
            Some(Err(error)) => Err(error).context("lost the connection to the browser"),
            None => bail!("the browser closed during the check"),
        }
    }

    pub(super) async fn close_browser(mut self) {
        if self.submit("Browser.close", json!({})).is_ok() {
            while self.receive().await.is_ok() {}
        }
    }
}

/// Replaces half surrogate pairs, which a page makes by cutting an emoji and serde refuses.
pub(super) fn well_formed(json: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)").expect("a constant pattern"));
    let mend = |found: &Captures| if found.get(1).is_some() { "\u{fffd}" } else { &found[0] }.to_owned();
    ESCAPE.replace_all(json, mend).into_owned()
}
