//! Where a provider is, and how to sign in to it, by the variables that its own libraries read.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, ensure};
use reqwest::header::{HeaderMap, HeaderValue};
use url::Url;

/// Local servers take any word for a key, and such a word may well occur in an answer.
const LEAST_SECRET_CHARS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(super) enum Provider {
    OpenAi,
    Gemini,
    Ollama,
    Anthropic,
}

/// `PROVIDER:NAME`.
#[derive(Clone, PartialEq)]
pub(crate) struct ModelName(Provider, String);

impl FromStr for ModelName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once(':').filter(|(_, name)| !name.trim().is_empty());
        let name = parts.and_then(|(provider, name)| Some(Self(provider.trim().parse().ok()?, name.trim().to_owned())));
        name.ok_or("expected PROVIDER:NAME, where the provider is openai, anthropic, gemini or ollama")
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.0, self.1)
    }
}

pub(super) struct Endpoint {
    pub(super) provider: Provider,
    pub(super) model: String,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) key_variable: &'static str,
    key: Option<String>,
}

impl Endpoint {
    pub(super) fn of(name: &ModelName, environment: impl Fn(&str) -> Option<String>) -> anyhow::Result<Self> {
        let ModelName(provider, model) = name.clone();
        let (keys, bases, default): (&[&'static str], &[&'static str], _) = match provider {
            Provider::OpenAi => (&["OPENAI_API_KEY"], &["OPENAI_BASE_URL"], "https://api.openai.com/v1"),
            Provider::Gemini => (
                &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
                &["GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL"],
                "https://generativelanguage.googleapis.com",
            ),
            Provider::Ollama => (&["OLLAMA_API_KEY"], &["OLLAMA_HOST"], "http://127.0.0.1:11434"),
            Provider::Anthropic => {
                (&["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"], &["ANTHROPIC_BASE_URL"], "https://api.anthropic.com")
            }
        };
        // CI sets a secret that is not there to the empty string.
        let first_set = |variables: &[&'static str]| {
            let value = |variable: &'static str| Some((variable, environment(variable)?.trim().to_owned()));
            variables.iter().copied().filter_map(value).find(|(_, value)| !value.is_empty())
        };
        let (key, base) = (first_set(keys), first_set(bases));
        ensure!(key.is_some() || base.is_some() || provider == Provider::Ollama, "{name} needs a key: set {}", keys[0]);

        let (variable, base) = base.unwrap_or((bases[0], default.to_owned()));
        let url =
            address(provider, &base).with_context(|| format!("{variable} is not an address such as {default}"))?;
        let mut headers = HeaderMap::new();
        if provider == Provider::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        if let Some((variable, key)) = &key {
            let (header, value) = if *variable == "ANTHROPIC_API_KEY" {
                ("x-api-key", key.clone())
            } else {
                ("authorization", format!("Bearer {key}"))
            };
            let mut value = HeaderValue::try_from(value)
                .ok()
                .with_context(|| format!("{variable} holds a character that no key has"))?;
            value.set_sensitive(true);
            headers.insert(header, value);
        }
        let (key_variable, key) = key.map_or((keys[0], None), |(variable, key)| (variable, Some(key)));
        Ok(Self { provider, model, url, headers, key_variable, key })
    }

    /// A response's text, less the key, which some gateways quote.
    pub(super) fn without_key(&self, text: &str, is_answer: bool) -> String {
        let least = if is_answer { LEAST_SECRET_CHARS } else { LEAST_SECRET_CHARS / 2 };
        match self.key.as_ref().filter(|key| key.len() >= least) {
            Some(key) => text.replace(key, "[key]"),
            None => text.to_owned(),
        }
    }
}

fn address(provider: Provider, base: &str) -> Option<Url> {
    let bare_host = provider == Provider::Ollama && !base.contains("://");
    let mut url = Url::parse(&if bare_host { format!("http://{base}") } else { base.to_owned() }).ok()?;
    if bare_host && url.port().is_none() && !base.ends_with(":80") {
        url.set_port(Some(11434)).ok()?;
    }
    let given = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").trim_end_matches("/messages");
    let path = match provider {
        Provider::OpenAi => format!("{given}/chat/completions"),
        Provider::Gemini if given.ends_with("/openai") || given.ends_with("/v1") => format!("{given}/chat/completions"),
        Provider::Gemini => format!("{}/v1beta/openai/chat/completions", given.trim_end_matches("/v1beta")),
        Provider::Ollama => format!("{}/v1/chat/completions", given.trim_end_matches("/v1")),
        Provider::Anthropic => format!("{}/v1/messages", given.trim_end_matches("/v1")),
    };
    url.set_path(&path);
    matches!(url.scheme(), "http" | "https").then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(model: &str, variable: &str, value: &str) -> String {
        let endpoint = Endpoint::of(&model.parse().unwrap(), |name| (name == variable).then(|| value.to_owned()));
        endpoint.map_or_else(|error| error.to_string(), |endpoint| endpoint.url.into())
    }

    #[test]
    fn each_provider_is_found_by_its_usual_variables() {
        for (model, variable, value, expected) in [
            ("openai:m", "OPENAI_API_KEY", "k", "https://api.openai.com/v1/chat/completions"),
            ("openai:m", "OPENAI_BASE_URL", "http://h.test/v1/?v=2\n", "http://h.test/v1/chat/completions?v=2"),
            ("openai:m", "OPENAI_API_KEY", " ", "openai:m needs a key: set OPENAI_API_KEY"),
            ("openai:m", "OPENAI_API_KEY", "a\nb", "OPENAI_API_KEY holds a character that no key has"),
            (
                "openai:m",
                "OPENAI_BASE_URL",
                "h.test:80",
                "OPENAI_BASE_URL is not an address such as https://api.openai.com/v1",
            ),
            (
                "gemini:m",
                "GOOGLE_API_KEY",
                "k",
                "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions",
            ),
            ("ollama:m:7b", "OLLAMA_HOST", "h.test", "http://h.test:11434/v1/chat/completions"),
            ("ollama:m", "OLLAMA_HOST", "https://h.test/", "https://h.test/v1/chat/completions"),
            ("anthropic:m", "ANTHROPIC_BASE_URL", "http://h.test/v1", "http://h.test/v1/messages"),
        ] {
            assert_eq!(url(model, variable, value), expected);
        }
    }
}
