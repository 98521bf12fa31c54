//! Takes personal data and secrets out of a span, and cuts its text to length.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::model::{Attributes, Span, Text};

/// The longest name or key, in bytes.
pub(super) const MAX_NAME: usize = 256;
const MAX_TEXT: usize = 16 << 10;
const MAX_DESCRIPTOR: usize = 64 << 10;

static SENSITIVE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?xi-u)
        (?<scheme>://) (?u:[^/\s@]+) (?u:@[^/\s@]+)* @
      | (?<query>[\w/]) \? [\w%.&\[\]-]+ = (?u:[^\s"'<>)]*)
      | (?<bearer>\b(?:bearer|basic)\ ) (?<credential>[\w.~+/-]{8,}=*)
      | (?<key>(?:password|passwd|secret|token|api[_-]?key|access[_-]?key)\\?["']?\ ?[=:]\ ?\\?["']?)
            (?:(?:bearer|basic)\ )? (?u:[^\s"'&,;\\]{4,})
      | (?<token>(?-i) \beyJ[\w-]{8,}\.[\w-]+\.[\w-]* | \b[srp]k_(?:live|test)_\w{8,} | \bsk-[\w-]{16,}
            | \bgh[pousr]_\w{20,} | \bgithub_pat_\w{20,} | \bxox[a-z]-[\w-]{10,} | \b(?:AKIA|ASIA)[A-Z0-9]{16}\b | \bAIza[\w-]{30,})
      | (?<email>(?u:[\w.+-]|%2B)+ (?:@|%40) (?u:[\w-]+\.)+ (?<ending>[a-z]{2,})\b)
      | (?<card>\b[2-6](?:\d{12,18}|\d{3}(?:[\ -]\d{4}){3}|\d{3}[\ -]\d{6}[\ -]\d{4,5})\b)
    "#;
    // Unicode's word class would make the automaton too large to stay cached.
    Regex::new(&pattern.replace(r"(?u:[\w", r"(?u:[[:word:]\u{C0}-\u{52F}")).expect("a valid pattern")
});

fn replacement(found: &Captures) -> String {
    let whole = &found[0];
    let part = |name| found.name(name).map(|part| part.as_str());
    if part("scheme").is_some() {
        "://[credentials]@".into()
    } else if let Some(before) = part("query") {
        // A stack frame's line and column follow its URL's query.
        let tail = whole.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':').len();
        format!("{before}{}", whole[tail..].find(':').map_or("", |colon| &whole[tail + colon..]))
    } else if part("credential")
        .is_some_and(|word| word.len() < 20 && word[1..].bytes().all(|b| b.is_ascii_lowercase()))
    {
        whole.into()
    } else if let Some(label) = part("bearer").or(part("key")) {
        format!("{label}[token]")
    } else if let Some(ending) = part("ending") {
        // `save@app.js` is a Firefox stack frame, and `logo@2x.png` a file.
        let is_file = ["js", "mjs", "cjs", "jsx", "ts", "tsx", "css", "png", "jpg", "svg", "webp"].contains(&ending);
        if is_file { whole } else { "[email]" }.into()
    } else if part("card").is_some() {
        if passes_luhn(whole) { "[card]" } else { whole }.into()
    } else {
        "[token]".into()
    }
}

fn passes_luhn(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|c| c.to_digit(10));
    digits.enumerate().map(|(i, digit)| if i % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit }).sum::<u32>() % 10
        == 0
}

/// Cuts `text` to at most `limit` bytes, between characters.
pub(super) fn cut(text: &mut Text, limit: usize) {
    if text.len() > limit {
        let end = text.floor_char_boundary(limit);
        match text {
            Cow::Borrowed(borrowed) => *borrowed = &borrowed[..end],
            Cow::Owned(owned) => owned.truncate(end),
        }
    }
}

fn scrub(text: &mut Text, limit: usize) {
    // The margin keeps whole a secret that lies across the limit.
    cut(text, limit + 1024);
    if !text.is_empty() && SENSITIVE.is_match(text) {
        *text = SENSITIVE.replace_all(text, replacement).into_owned().into();
    }
    cut(text, limit);
}

pub(super) fn attributes(attributes: &mut Attributes) {
    attributes.retain_mut(|(key, value)| {
        match &**key {
            ""
            | "url.query"
            | "client.address"
            | "http.client_ip"
            | "net.peer.ip"
            | "net.sock.peer.addr"
            | "network.peer.address" => return false,
            "url.path" | "url.full" | "http.url" | "http.target" | "toolwatch.registered_path" => {
                cut(value, value.find('?').unwrap_or(usize::MAX));
                scrub(value, MAX_TEXT);
            }
            "exception.message"
            | "exception.stacktrace"
            | "error.message"
            | "toolwatch.exception.cause"
            | "toolwatch.validation.pointer"
            | "url.fragment" => scrub(value, MAX_TEXT),
            "error.type" | "exception.type" => scrub(value, MAX_NAME),
            "toolwatch.descriptor" => cut(value, MAX_DESCRIPTOR),
            _ => cut(value, MAX_TEXT),
        }
        cut(key, MAX_NAME);
        true
    });
}

pub(super) fn span(span: &mut Span) {
    if !span.name.starts_with("execute_tool ") {
        scrub(&mut span.name, MAX_NAME);
    }
    cut(&mut span.name, MAX_NAME);
    scrub(&mut span.status_message, MAX_TEXT);
    cut(&mut span.trace_state, MAX_TEXT);
    attributes(&mut span.attributes);
    for event in &mut span.events {
        scrub(&mut event.name, MAX_NAME);
        attributes(&mut event.attributes);
    }
    for link in &mut span.links {
        cut(&mut link.trace_state, MAX_TEXT);
        attributes(&mut link.attributes);
    }
}

#[cfg(test)]
mod tests {
    fn scrubbed(text: &str) -> String {
        let mut text = text.into();
        super::scrub(&mut text, super::MAX_TEXT);
        text.into_owned()
    }

    #[test]
    fn secrets_are_replaced() {
        for (text, expected) in [
            ("no user a.b+c@mail.example.co.uk.", "no user [email]."),
            ("no user zoë@example.com", "no user [email]"),
            ("/users/a%40example.com/orders", "/users/[email]/orders"),
            ("Authorization: Bearer abc123.DEF-456", "Authorization: Bearer [token]"),
            ("bad eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln here", "bad [token] here"),
            (r#"{"password": "hunter22"}"#, r#"{"password": "[token]"}"#),
            ("{ password: 'hunter22' }", "{ password: '[token]' }"),
            (r#"{\"token\":\"abcd1234\"}"#, r#"{\"token\":\"[token]\"}"#),
            ("token: Bearer abc123.DEF-456", "token: [token]"),
            ("at /cb?debug&code=abc now", "at /cb now"),
            ("access_token=abcd1234&x", "access_token=[token]&x"),
            ("key sk_test_0123456789abcdef", "key [token]"),
            ("card 4242 4242 4242 4242 declined", "card [card] declined"),
            ("4111111111111111, 3782-822463-10005", "[card], [card]"),
            ("postgres://app:p@ss@db.example/x", "postgres://[credentials]@db.example/x"),
            ("GET https://a.example/s?q=cats&n=1 failed", "GET https://a.example/s failed"),
            ("at f (https://a.example/app.js?v=12:10:5)", "at f (https://a.example/app.js:10:5)"),
        ] {
            assert_eq!(scrubbed(text), expected);
        }
    }

    #[test]
    fn what_only_looks_like_a_secret_is_kept() {
        for text in [
            "save@https://a.example/app.js:1:2",
            "save@app.min.js:1:2",
            "https://cdn.example/react@18.2.0/index.js",
            "https://a.example/node_modules/@scope/lib/x.js",
            "at 1700000000123 order 4242424242424241",
            "Unexpected token '<' in JSON",
            "Basic validation failed; is it ready? a=b",
            "/places/3f2a9c1e-aaaa-4bcd-beef-0c9d8e7f6a5b",
        ] {
            assert_eq!(scrubbed(text), text);
        }
    }

    #[test]
    fn a_cut_falls_between_characters() {
        let text = format!("{}😀", " ".repeat(super::MAX_TEXT - 2));
        assert_eq!(scrubbed(&text).len(), super::MAX_TEXT - 2);
    }
}
