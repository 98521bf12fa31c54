//! What a name says of the value that goes with it, be it an attribute's key or a label in a message.

/// A name as lower-case words with a space between them: `X-Api-Key` and `xApiKey` are both `x api key`.
pub(super) struct Words(String);

/// A kind of credential. They differ in what their values look like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Credential {
    /// Chosen by a person, so it may be any text.
    Password,
    /// Made by a machine.
    Token,
    /// A list of names and values.
    Cookie,
    /// A scheme and its value.
    Authorization,
}

/// After a credential's name, these make it the name of something else: `token_type`, `PasswordError`.
#[rustfmt::skip]
const ABOUT_A_CREDENTIAL: &[&str] = &[
    "error", "errors", "exception", "failure", "warning", "type", "kind", "count", "length", "size", "limit", "usage",
    "name", "url", "uri", "endpoint", "path", "file", "server", "service", "provider", "source", "method", "mode",
    "scheme", "format", "version", "status", "result", "state", "policy", "strength", "field", "at", "in", "ms", "ttl",
    "time", "age", "expiry", "expires", "expired", "expiration", "required", "enabled", "valid", "present", "consent",
    "banner", "failed", "invalid", "missing", "mismatch", "denied", "scope", "scopes",
];

/// After a word for content, these make it the name of a measure: `input_tokens`, `body.size`.
#[rustfmt::skip]
const ABOUT_CONTENT: &[&str] = &[
    "tokens", "count", "size", "length", "bytes", "type", "format", "encoding", "version", "model", "duration", "ms",
    "status", "error", "reason", "reasons", "cost", "role", "empty", "truncated",
];

impl Words {
    pub(super) fn of(name: &str) -> Self {
        let mut words = String::with_capacity(name.len() + 4);
        let mut last = b' ';
        for byte in name.bytes() {
            let is_letter = byte.is_ascii_alphabetic();
            if is_letter
                && !words.is_empty()
                && (!last.is_ascii_alphabetic() || (last.is_ascii_lowercase() && byte.is_ascii_uppercase()))
            {
                words.push(' ');
            }
            if is_letter {
                words.push(byte.to_ascii_lowercase().into());
            }
            last = byte;
        }
        Self(words)
    }

    fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split(' ')
    }

    fn last(&self) -> &str {
        self.0.rsplit(' ').next().unwrap_or_default()
    }

    /// Each word with the one before it.
    fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        std::iter::once("").chain(self.iter()).zip(self.iter())
    }

    pub(super) fn credential(&self) -> Option<Credential> {
        let last = self.last();
        let kind = self.pairs().find_map(|pair| match pair {
            (_, "authorization") => Some(Credential::Authorization),
            (_, "cookie" | "cookies") => Some(Credential::Cookie),
            (_, "passphrase" | "passcode" | "pwd" | "secrets" | "credential" | "credentials") => {
                Some(Credential::Password)
            }
            (_, "apikey" | "jwt" | "cvv" | "cvc" | "otp" | "jsessionid" | "phpsessid" | "sessionid") => {
                Some(Credential::Token)
            }
            (
                "api" | "access" | "private" | "signing" | "encryption" | "auth" | "account" | "subscription"
                | "license" | "master" | "toolwatch",
                "key",
            )
            | ("card", "number") => Some(Credential::Token),
            (before, "pass") if !before.is_empty() && matches!(before, "db" | "user" | "smtp" | "admin") => {
                Some(Credential::Password)
            }
            (_, "auth" | "sid") if pair.1 == last => Some(Credential::Token),
            ("first" | "per" | "output" | "input" | "progress", "token") => None,
            (_, word) if word.ends_with("token") => Some(Credential::Token),
            (_, word) if word.ends_with("secret") || (word.len() > 5 && word.contains("passw")) => {
                Some(Credential::Password)
            }
            _ => None,
        })?;
        let is_about_one = ABOUT_A_CREDENTIAL.contains(&last) || self.pairs().any(|pair| pair == ("token", "count"));
        (!is_about_one).then_some(kind)
    }

    /// A header or the like that carries a session, a signature or a key under a name of its own.
    pub(super) fn is_secret_header(&self) -> bool {
        self.iter().any(|word| matches!(word, "header" | "headers" | "metadata"))
            && self.iter().any(|word| {
                matches!(
                    word,
                    "session" | "signature" | "auth" | "authentication" | "csrf" | "xsrf" | "key" | "assertion"
                )
            })
    }

    pub(super) fn is_client_address(&self) -> bool {
        self.last() == "forwarded"
            || self.pairs().any(|pair| {
                matches!(
                    pair,
                    (
                        "client" | "peer" | "source" | "remote" | "real" | "connecting" | "user" | "external",
                        "ip" | "address" | "addr"
                    ) | ("forwarded", "for")
                        | ("socket", "address")
                )
            })
    }

    pub(super) fn is_query(&self) -> bool {
        self.pairs().any(|pair| matches!(pair, ("url" | "http", "query") | ("query", "string")))
    }

    /// Whether it holds a tool's arguments or result, a prompt or a body, in any SDK's vocabulary.
    pub(super) fn is_content(&self) -> bool {
        let has = |wanted: fn(&str) -> bool| self.iter().any(wanted);
        // What follows these is a parameter's own name, which can be any word.
        if has(|word| {
            matches!(word, "argument" | "arguments" | "args" | "parameter" | "parameters" | "params" | "variables")
        }) {
            return true;
        }
        let last = self.last();
        let is_about_models = (!self.0.contains(' ')
            && !matches!(last, "text" | "object" | "value" | "values" | "calls"))
            || has(|word| {
                matches!(
                    word,
                    "ai" | "llm"
                        | "mcp"
                        | "tool"
                        | "agent"
                        | "function"
                        | "retrieval"
                        | "embedding"
                        | "reranker"
                        | "traceloop"
                        | "langfuse"
                        | "langsmith"
                        | "braintrust"
                        | "fastmcp"
                        | "mcpcat"
                        | "agentcat"
                )
            });
        let is_content = has(|word| {
            matches!(
                word,
                "input"
                    | "inputs"
                    | "output"
                    | "outputs"
                    | "prompt"
                    | "prompts"
                    | "completion"
                    | "completions"
                    | "body"
                    | "payload"
                    | "messages"
            )
        }) || self.pairs().any(|pair| {
            matches!(
                pair,
                ("request" | "response", "data")
                    | ("final", "result")
                    | ("message", "content")
                    | ("command", "line")
                    | ("actor", "name")
            )
        }) || (is_about_models
            && (has(|word| {
                matches!(word, "result" | "results" | "content" | "contents" | "documents" | "instructions" | "intent")
            }) || matches!(
                last,
                "request" | "response" | "text" | "object" | "value" | "values" | "query" | "calls" | "reasoning"
            )));
        let is_measure = || {
            ABOUT_CONTENT.contains(&last)
                || has(|word| matches!(word, "usage" | "count" | "header"))
                || self.0.ends_with("prompt name")
        };
        is_content && !is_measure()
    }
}
