//! Asks a model, through the API of OpenAI or of Anthropic.
//!
//! - What the provider does wrong is retried or reported as such, and is never the model's failure.
//! - A key goes only into its header: never into a message, and never after a redirect.

mod anthropic;
mod endpoint;
mod openai;
mod retry;
mod wire;

use std::cell::{Cell, RefCell};
use std::time::Duration;

use serde_json::Value;

pub(crate) use self::endpoint::ModelName;
use self::endpoint::{Endpoint, Provider};
use self::retry::Setback;
pub(super) use self::wire::Tokens;
use super::conversation::{Answer, Prompt};
use crate::text::progress;

/// After this many requests in a row have used up their retries, the provider counts as down.
const PATIENCE: u32 = 3;

/// A model, shared by the trials that run side by side.
pub(crate) struct Model {
    pub(super) name: String,
    endpoint: Endpoint,
    client: reqwest::Client,
    pub(super) tokens: Cell<Tokens>,
    given_up_in_a_row: Cell<u32>,
    /// Why no more requests are made.
    down: RefCell<Option<String>>,
    /// Whether the provider has refused an array parameter that has no `items`, as the glasses' view leaves it.
    needs_items: Cell<bool>,
}

impl Model {
    /// Reads the provider's address and key from the environment.
    pub(crate) fn new(name: &ModelName, timeout: Duration) -> anyhow::Result<Self> {
        let client = reqwest::Client::builder().timeout(timeout).connect_timeout(Duration::from_secs(15));
        Ok(Self {
            name: name.to_string(),
            endpoint: Endpoint::of(name, |variable| std::env::var(variable).ok())?,
            client: client.redirect(reqwest::redirect::Policy::none()).build()?,
            tokens: Cell::default(),
            given_up_in_a_row: Cell::new(0),
            down: RefCell::new(None),
            needs_items: Cell::new(false),
        })
    }

    pub(super) fn down(&self) -> Option<String> {
        self.down.borrow().clone()
    }

    /// An error says why the provider gave no answer.
    pub(super) async fn ask(&self, prompt: &Prompt<'_>) -> Result<Answer, String> {
        let mut tries = 0;
        loop {
            if let Some(cause) = self.down() {
                return Err(cause);
            }
            let with_items = self.needs_items.get();
            let setback = match self.request(prompt, with_items).await {
                Ok(answer) => {
                    self.given_up_in_a_row.set(0);
                    return Ok(answer);
                }
                Err(setback) => setback,
            };
            if matches!(&setback, Setback::Rejected(cause) if cause.contains("items")) && !with_items {
                self.needs_items.set(true);
                continue;
            }
            tries += 1;
            let cause = format!("{} {}", self.name, setback.cause());
            if let Some(pause) = setback.pause(tries) {
                progress(&format!("{cause}; trying again in {:.1} s", pause.as_secs_f64()));
                tokio::time::sleep(pause).await;
                continue;
            }
            if matches!(setback, Setback::Passing { .. }) {
                self.given_up_in_a_row.set(self.given_up_in_a_row.get() + 1);
            }
            if matches!(setback, Setback::Lasting(_)) || self.given_up_in_a_row.get() >= PATIENCE {
                self.down.replace(Some(cause.clone()));
            }
            return Err(cause);
        }
    }

    async fn request(&self, prompt: &Prompt<'_>, with_items: bool) -> Result<Answer, Setback> {
        let Endpoint { provider, model, url, headers, .. } = &self.endpoint;
        let body = match provider {
            Provider::Anthropic => anthropic::request(model, prompt),
            _ => openai::request(model, prompt, with_items, *provider == Provider::Gemini),
        };
        let unreached = |error| Setback::unreached(url, error);
        let reply =
            self.client.post(url.clone()).headers(headers.clone()).json(&body).send().await.map_err(unreached)?;
        let (status, headers) = (reply.status(), reply.headers().clone());
        let text = reply.text().await.map_err(unreached)?;
        let body =
            serde_json::from_str::<Value>(&self.endpoint.without_key(&text, status.is_success())).unwrap_or_default();
        if !status.is_success() || body["error"].is_object() {
            return Err(Setback::of(status, &headers, &body, self.endpoint.key_variable));
        }
        let (tokens, answer) =
            if *provider == Provider::Anthropic { anthropic::read(&body) } else { openai::read(&body) };
        self.tokens.set(self.tokens.get() + tokens);
        answer.map_err(|unusable| Setback::unusable(url, unusable))
    }
}
