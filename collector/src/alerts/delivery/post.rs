//! Posts JSON to a destination. Its URL and key are secrets, and appear in no error.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::RETRY_AFTER;
use reqwest::{Response, StatusCode, redirect};
use serde_json::Value;

use crate::config::{Destination, Service};

const TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(15 * 60);

pub(super) struct Poster {
    client: reqwest::Client,
    destination: Destination,
}

/// Why a message was not delivered.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub(super) struct Failure {
    cause: String,
    /// Whether it is of a kind that goes by itself. Any other lasts until a person mends it.
    pub(super) is_passing: bool,
    /// Whether the service asks not to be sent the same again.
    pub(super) is_final: bool,
    retry_after: Option<Duration>,
}

impl Failure {
    /// How long to wait after this many failures in a row.
    pub(super) fn pause(&self, failures: u32) -> Duration {
        let backoff = Duration::from_secs(1 << failures.saturating_sub(1).min(5));
        self.retry_after.unwrap_or(backoff).max(Duration::from_secs(1))
    }
}

impl Poster {
    pub(super) fn new(destination: &Destination) -> reqwest::Result<Self> {
        // Slack answers a mistyped webhook with a redirect to a help page, which would read as success.
        let client = reqwest::Client::builder().timeout(TIMEOUT).redirect(redirect::Policy::none()).build()?;
        Ok(Self { client, destination: destination.clone() })
    }

    /// Posts each body in turn, and stops at the first that fails.
    pub(super) async fn post(&self, bodies: &[Value]) -> Result<(), Failure> {
        let Destination { service, url, key, .. } = &self.destination;
        for body in bodies {
            let mut request = self.client.post(url.clone()).json(body);
            if let (Service::Webhook, Some(key)) = (service, key) {
                request = request.bearer_auth(key.expose());
            }
            let response = request.send().await.map_err(|error| Failure {
                cause: format!("it is not available: {:#}", anyhow::Error::new(error.without_url())),
                is_passing: true,
                is_final: false,
                retry_after: None,
            })?;
            if !response.status().is_success() {
                return Err(failure(*service, response).await);
            }
        }
        Ok(())
    }
}

async fn failure(service: Service, response: Response) -> Failure {
    let status = response.status();
    let is_passing =
        status.is_server_error() || matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT);
    let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| retry_after(value.to_str().ok()?));
    // Slack names the cause in one word. Any other body, such as a proxy's page, might repeat a secret.
    let body = if service == Service::Slack { response.text().await.unwrap_or_default() } else { String::new() };
    let is_word = (1..64).contains(&body.len()) && body.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let is_final = service == Service::PagerDuty && status == StatusCode::BAD_REQUEST;
    let detail = match (is_word, is_final) {
        (true, _) => format!(" ({body})"),
        (_, true) => "; check the integration key".to_owned(),
        _ => String::new(),
    };
    Failure { cause: format!("it answered {status}{detail}"), is_passing, is_final, retry_after }
}

/// The header holds seconds or a date.
fn retry_after(text: &str) -> Option<Duration> {
    let until = || jiff::fmt::rfc2822::parse(text).ok()?.timestamp().duration_since(Timestamp::now()).try_into().ok();
    text.parse().ok().map(Duration::from_secs).or_else(until).map(|time| time.min(LONGEST_RETRY_AFTER))
}
