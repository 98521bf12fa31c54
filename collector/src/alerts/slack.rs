//! Posts to a Slack incoming webhook. Its URL is a secret, and appears in no error.

use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::{StatusCode, header::RETRY_AFTER, redirect};
use serde_json::Value;
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(15 * 60);

pub(super) struct Slack {
    client: reqwest::Client,
    webhook: Url,
}

/// Why a message was not delivered.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("Slack refused the message: {0}")]
    Refused(String),
    #[error("Slack is not available: {cause}")]
    Unavailable { cause: String, retry_after: Option<Duration> },
}

impl Slack {
    pub(super) fn new(webhook: &str) -> Result<Self> {
        let webhook = super::web_url(webhook)
            .context("the Slack webhook is not a URL; it should look like https://hooks.slack.com/services/...")?;
        // Slack answers a mistyped webhook with a redirect to a help page, which would read as success.
        let client = reqwest::Client::builder().timeout(TIMEOUT).redirect(redirect::Policy::none()).build()?;
        Ok(Self { client, webhook })
    }

    pub(super) async fn post(&self, message: &Value) -> Result<(), Failure> {
        let response = self.client.post(self.webhook.clone()).json(message).send().await.map_err(|error| {
            Failure::Unavailable { cause: format!("{:#}", anyhow::Error::new(error.without_url())), retry_after: None }
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(());
        }
        if status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() {
            let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
            let retry_after = seconds.map(|seconds| Duration::from_secs(seconds).min(LONGEST_RETRY_AFTER));
            return Err(Failure::Unavailable { cause: status.to_string(), retry_after });
        }
        // Slack names the cause in one word. Any other body, such as a proxy's page, might repeat the URL.
        let body = response.text().await.unwrap_or_default();
        let is_word =
            (1..64).contains(&body.len()) && body.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        Err(Failure::Refused(if is_word { format!("{status} ({body})") } else { status.to_string() }))
    }
}

impl Failure {
    /// How long to wait after this many failures in a row, or `None` if the same message can never succeed.
    pub(super) fn pause(&self, failures: u32) -> Option<Duration> {
        match self {
            Self::Refused(_) => None,
            Self::Unavailable { retry_after, .. } => {
                let backoff = Duration::from_secs(1 << failures.saturating_sub(1).min(5));
                Some(retry_after.unwrap_or(backoff).max(Duration::from_secs(1)))
            }
        }
    }
}
