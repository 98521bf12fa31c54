//! Finds the secrets that only their label gives away, as in `password=…`, and leaves prose such as
//! `Invalid token: expired` alone.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::extent::{ENCODED_QUOTES, bare, bracketed, cookies, line_length, quoted, until};
use super::names::{Credential, Words};
use super::prose::{gives_a_cause, is_code, is_complaint, is_no_secret, is_word, reads_as_prose, stands_out};

/// A name that may be a credential's, and what parts it from its value. [`Words`] then decides.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let quotes = ENCODED_QUOTES.map(regex::escape).join("|");
    let pattern = format!(
        r#"(?xi-u)
        (?<name> (?:\b(?:api|access|private|secret)\ )? [\w-]*
            (?:pass|pwd|secret|token|key|credential|cookie|auth|jwt|sid|session|signature|pin|cv[vc]|otp|card_?number|input) [\w-]* )
        (?<gap> (?:\\*["']|{quotes})? (?:\[\d*)? \]? [\ \t]* (?:=>|[=:]|%3[AD]) [\ \t]* | > | \  )"#
    );
    Regex::new(&pattern).expect("a valid pattern")
});

/// `text` with `[token]` for each labelled secret, and `[input]` for the arguments that pydantic quotes.
pub(super) fn redact(text: &str, with_arguments: bool) -> Cow<'_, str> {
    let (mut redacted, mut copied, mut from) = (String::new(), 0, 0);
    let lists_errors = LazyLock::new(|| text.contains("'loc':") || text.contains("\"loc\":"));
    // Most text has no label, and only captures cost an allocation.
    while LABEL.is_match_at(text, from)
        && let Some(found) = LABEL.captures_at(text, from)
    {
        let (start, end) = (found.get_match().start(), found.get_match().end());
        let label = Label { before: &text[..start], name: &found["name"], gap: &found["gap"], rest: &text[end..] };
        let (secret, stand_in) = match label.name {
            "input_value" if with_arguments && label.gap == "=" => (Some(0..pydantic_input(label.rest)), "[input]"),
            "input" if with_arguments && label.is_quoted() && *lists_errors => {
                (label.secret(Credential::Password), "[input]")
            }
            _ => (label.credential().and_then(|kind| label.secret(kind)), "[token]"),
        };
        from = end;
        if let Some(secret) = secret.filter(|secret| !secret.is_empty()) {
            // JSON stays JSON, if the value was a number, a list or an object.
            let quote = if secret.start == 0 && label.gap.starts_with('"') { "\"" } else { "" };
            redacted.extend([&text[copied..end + secret.start], quote, stand_in, quote]);
            (copied, from) = (end + secret.end, end + secret.end);
        }
    }
    if copied == 0 { text.into() } else { (redacted + &text[copied..]).into() }
}

/// pydantic writes `[type=missing, input_value=…, input_type=dict]`.
fn pydantic_input(rest: &str) -> usize {
    let ours = rest.find("input_value=").unwrap_or(rest.len());
    rest[..ours].rfind(", input_type=").unwrap_or_else(|| line_length(rest))
}

/// A label, and the text on each side of it.
struct Label<'t> {
    before: &'t str,
    name: &'t str,
    gap: &'t str,
    rest: &'t str,
}

impl Label<'_> {
    fn is_quoted(&self) -> bool {
        self.gap.starts_with(['"', '\'', '\\']) || ENCODED_QUOTES.iter().any(|quote| self.gap.starts_with(quote))
    }

    /// Whether the label ends a phrase, as in `refresh token:`, and is not a field's name.
    fn follows_a_word(&self) -> bool {
        self.before.strip_suffix(' ').is_some_and(|before| before.ends_with(char::is_alphabetic))
    }

    fn credential(&self) -> Option<Credential> {
        // These are common words, and name a credential only where they are given one plain value.
        let is_field = (self.is_quoted() || self.gap == "=") && !self.rest.starts_with(['{', '[']);
        let is_one_of = |names: &[&str]| names.iter().any(|name| self.name.eq_ignore_ascii_case(name));
        if is_one_of(&["pass", "pin"]) {
            let word = &self.rest[..bare(self.rest, ",;")];
            let is_lone = !self.follows_a_word() && until(self.rest, ",;}") <= word.len() + 1;
            let is_given = self.gap.contains(':') && !word.starts_with(['{', '[']) && (is_lone || stands_out(word, 5));
            (is_field || is_given).then_some(Credential::Password)
        } else if is_field && (is_one_of(&["session", "session_id", "signature"]) || self.name.ends_with("_KEY")) {
            Words::of(self.name).credential().or(Some(Credential::Token))
        } else {
            Words::of(self.name).credential()
        }
    }

    /// Where in `rest` the secret lies, if there is one.
    fn secret(&self, kind: Credential) -> Option<Range<usize>> {
        let rest = self.rest;
        let range = match self.gap {
            ">" if self.before.ends_with('<') => 0..rest.find("</")?,
            " " if self.name.starts_with("--") && !rest.starts_with('-') => quoted(rest).unwrap_or(0..bare(rest, "")),
            " " => self.in_sentence(kind)?,
            ">" => return None,
            " = " if is_code(rest) => return None,
            _ if self.before.ends_with("nexpected ") => return None,
            // `token::verify`, `token == null`, `token => …`, and a frame's `/login/token:10:5`.
            _ if rest.starts_with([':', '='])
                || (self.gap.contains("=>") && !self.is_quoted() && quoted(rest).is_none()) =>
            {
                return None;
            }
            ":" if self.before.ends_with('/') => return None,
            _ => quoted(rest).or_else(|| bracketed(rest)).or_else(|| self.unquoted(kind))?,
        };
        (!is_no_secret(&rest[range.clone()])).then_some(range)
    }

    /// As in `the password was "x"`, `password for bob: hunter2` and `API key provided: 7f3kq9z1b2c8`.
    fn in_sentence(&self, kind: Credential) -> Option<Range<usize>> {
        static LINK: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(?:for (?:\S{1,80} ){0,2}?\S{1,80}?(?::| is| was)|is:?|was|provided:|given:|used:) ")
                .expect("a valid pattern")
        });
        let value = &self.rest[LINK.find(self.rest).map_or(0, |link| link.end())..];
        let is_password = self.name.eq_ignore_ascii_case("password");
        let word = &value[..bare(value, ",;")];
        let least_length = if kind == Credential::Password { 5 } else { 12 };
        let range = quoted(value).filter(|_| is_password).or(stands_out(word, least_length).then_some(0..word.len()))?;
        let start = self.rest.len() - value.len();
        Some(start + range.start..start + range.end)
    }

    fn unquoted(&self, kind: Credential) -> Option<Range<usize>> {
        let rest = self.rest;
        let first = &rest[..bare(rest, "&,;")];
        if self.is_quoted() {
            return Some(0..first.len());
        }
        if let Some(scheme) = scheme_length(first, rest, kind) {
            let value = &rest[scheme..];
            let word = &value[..bare(value, ",;")];
            // Digest, OAuth and AWS's schemes list several values.
            let length = if word.trim_end_matches('=').contains('=') { line_length(value) } else { word.len() };
            return (!is_complaint(word)).then_some(scheme..scheme + length);
        }
        let is_assigned = !self.gap.contains(':');
        let ends_a_phrase = (self.follows_a_word() || self.name.contains(' ')) && !self.name.contains(['_', '-']);
        let length = match kind {
            Credential::Cookie if first.contains('=') => cookies(rest),
            // In a connection string, a password may hold spaces.
            Credential::Password if is_assigned && self.before.ends_with(';') => until(rest, ";"),
            Credential::Password if is_assigned => bare(rest, ""),
            _ if is_assigned => first.len(),
            _ if is_complaint(first) || gives_a_cause(self.before, rest) => return None,
            _ if first.len() < 4 && rest[first.len()..].starts_with(" char") => return None,
            Credential::Password => bare(rest, "").max(until(rest, ",;}")),
            _ if reads_as_prose(ends_a_phrase, first, &rest[first.len()..]) => return None,
            _ => first.len(),
        };
        Some(0..length)
    }
}

/// The length of an HTTP scheme such as `Bearer`, and the space after it.
fn scheme_length(first: &str, rest: &str, kind: Credential) -> Option<usize> {
    let value = rest[first.len()..].strip_prefix(' ')?;
    let is_one_of = |schemes: &[&str]| schemes.iter().any(|scheme| first.eq_ignore_ascii_case(scheme));
    let is_scheme = is_one_of(&["bearer", "basic"])
        || (kind == Credential::Authorization
            && (is_one_of(&[
                "token",
                "apikey",
                "api-key",
                "key",
                "jwt",
                "bot",
                "aws4-hmac-sha256",
                "oauth",
                "negotiate",
                "ntlm",
                "dpop",
            ]) || (is_word(first) && !is_complaint(first) && !is_word(&value[..bare(value, ",;")]))));
    is_scheme.then_some(first.len() + 1)
}
