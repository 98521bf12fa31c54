//! Finds the secrets that only their label gives away, as in `password=…`, and leaves prose such as
//! `Invalid token: expired` alone.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::names::{Credential, Words};

/// A name that may be a credential's, and what parts it from its value. [`Words`] then decides.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?xi-u)
        (?<name> (?:\b(?:api|access|private|secret)\ )? [\w-]*
            (?:pass|pwd|secret|token|key|credential|cookie|auth|jwt|sid|sessionid|cv[vc]|otp|card_?number|input) [\w-]* )
        (?<gap> (?:\\*["'])? \]? [\ \t]* (?:=>|[=:]|%3D) [\ \t]* | > | \  )"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// A value that begins with one of these is a complaint about a credential, and not the credential.
#[rustfmt::skip]
const PROSE: &[&str] = &[
    "a", "access", "account", "already", "an", "at", "authentication", "bad", "blank", "blocked", "can", "can't", "cannot",
    "client", "connection", "could", "couldn't", "database", "denied", "did", "disabled", "do", "does", "doesn't", "empty",
    "ensure", "enter", "error", "expected", "expired", "failed", "false", "fetch", "field", "forbidden", "has", "http",
    "incorrect", "input", "insufficient", "internal", "invalid", "is", "isn't", "jwt", "length", "load", "malformed", "max",
    "maximum", "may", "min", "minimum", "mismatch", "missing", "must", "needs", "network", "nil", "no", "none", "not",
    "null", "only", "passwords", "permission", "please", "rate", "rejected", "request", "required", "revoked", "server",
    "service", "session", "should", "signature", "status", "string", "the", "this", "timed", "timeout", "token", "too",
    "true", "try", "unable", "unauthorized", "unavailable", "undefined", "unexpected", "unknown", "unsupported", "user",
    "value", "was", "weak", "wrong", "you", "your",
];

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
            name => (Words::of(name).credential().and_then(|kind| label.secret(kind)), "[token]"),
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

fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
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
        self.gap.starts_with(['"', '\'', '\\'])
    }

    /// Where in `rest` the secret lies, if there is one.
    fn secret(&self, kind: Credential) -> Option<Range<usize>> {
        let rest = self.rest;
        let range = match self.gap {
            ">" if self.before.ends_with('<') => 0..rest.find("</")?,
            " " if self.name.starts_with("--") && !rest.starts_with('-') => quoted(rest).unwrap_or(0..bare(rest, "")),
            " " if self.name.eq_ignore_ascii_case("password") => quoted(rest)?,
            ">" | " " => return None,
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
        let length = match kind {
            Credential::Cookie if first.contains('=') => cookies(rest),
            // In a connection string, a password may hold spaces.
            Credential::Password if is_assigned && self.before.ends_with(';') => until(rest, ";"),
            Credential::Password if is_assigned => bare(rest, ""),
            _ if is_assigned => first.len(),
            _ if is_complaint(first) => return None,
            Credential::Password => bare(rest, "").max(until(rest, ",;}")),
            _ if reads_as_prose(first, &rest[first.len()..]) => return None,
            _ => first.len(),
        };
        Some(0..length)
    }
}

/// The inside of the string that `text` begins with. In JSON within JSON, its quotes have backslashes.
fn quoted(text: &str) -> Option<Range<usize>> {
    let unprefixed = text.strip_prefix('b').unwrap_or(text);
    let depth = unprefixed.len() - unprefixed.trim_start_matches('\\').len();
    let quote = unprefixed[depth..].chars().next().filter(|c| "\"'`".contains(*c))?;
    let start = text.len() - unprefixed.len() + depth + 1;
    let inside = &text[start..];
    let closes = |at: &usize| (at - inside[..*at].trim_end_matches('\\').len()) % (2 * depth + 2) == depth;
    let end = inside.match_indices(quote).map(|(at, _)| at).find(closes);
    Some(start..start + end.map_or_else(|| line_length(inside), |end| end - depth))
}

/// The list or object that `text` begins with.
fn bracketed(text: &str) -> Option<Range<usize>> {
    text.starts_with(['[', '{']).then_some(())?;
    let (mut depth, mut at) = (0, 0);
    while let Some(next) = text[at..].find(['[', '{', ']', '}', '"', '\'']) {
        at += next;
        match text.as_bytes()[at] {
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth == 1 => return Some(0..at + 1),
            b']' | b'}' => depth -= 1,
            _ if text[..at].ends_with('\\') => {}
            _ => at += quoted(&text[at..])?.end,
        }
        at = text.ceil_char_boundary(at + 1);
    }
    Some(0..text.len())
}

/// The length of `text` up to one of `stops`, the line's end, or the quote that ends a string around it.
fn until(text: &str, stops: &str) -> usize {
    let ends_here = |(at, c): &(usize, char)| {
        let ends_string = |quote: usize| text[at + quote..].chars().next().is_none_or(|next| ",}]) \n:".contains(next));
        stops.contains(*c)
            || "\r\n".contains(*c)
            || ("\"'".contains(*c) && ends_string(1))
            || (text[*at..].starts_with("\\\"") && ends_string(2))
            || text[*at..].starts_with("\\n")
    };
    text[..text.char_indices().find(ends_here).map_or(text.len(), |(at, _)| at)].trim_end().len()
}

/// The length of the word that `text` begins with, less the punctuation after it.
fn bare(text: &str, stops: &str) -> usize {
    let word = &text[..text.find(|c: char| c.is_whitespace() || stops.contains(c)).unwrap_or(text.len())];
    word[..until(word, "")].trim_end_matches([',', ';', '.', ')', '}', ']']).len()
}

/// The length of `a=1; b=2; HttpOnly`.
fn cookies(text: &str) -> usize {
    let line = &text[..line_length(text)];
    let last = line.rfind(';').map_or(0, |at| line.len() - line[at + 1..].trim_start().len());
    until(line, "").max(last + bare(&line[last..], ""))
}

/// The length of an HTTP scheme such as `Bearer`, and the space after it.
fn scheme_length(first: &str, rest: &str, kind: Credential) -> Option<usize> {
    let value = rest[first.len()..].strip_prefix(' ')?;
    let is_one_of = |schemes: &[&str]| schemes.iter().any(|scheme| first.eq_ignore_ascii_case(scheme));
    let is_scheme = is_one_of(&["bearer", "basic"])
        || (kind == Credential::Authorization
            && (is_one_of(&["token", "apikey", "api-key", "key", "jwt", "bot", "aws4-hmac-sha256"])
                || (is_word(first) && !is_complaint(first) && !is_word(&value[..bare(value, ",;")]))));
    is_scheme.then_some(first.len() + 1)
}

/// Whether it could be a word of a sentence.
fn is_word(text: &str) -> bool {
    (1..=16).contains(&text.chars().count())
        && text.chars().skip(1).all(|c| c.is_lowercase() || c == '\'')
        && text.starts_with(char::is_alphabetic)
}

/// Whether a value that begins with this word says what went wrong.
fn is_complaint(word: &str) -> bool {
    let word = word.trim_end_matches([':', '!', '?']);
    let is_plain = word.chars().all(|c| c.is_ascii_alphabetic() || "_'".contains(c));
    let is_constant = word.chars().all(|c| c.is_ascii_uppercase() || c == '_') && word.contains('_');
    let is_status = word.parse().is_ok_and(|status: u16| (400..600).contains(&status));
    let is_error = word.ends_with("Error")
        || word.ends_with("Exception")
        || ["ECONN", "ETIMEDOUT", "ENOT", "ENOENT"].iter().any(|code| word.starts_with(code));
    let head = word.split('_').next().unwrap_or_default().to_ascii_lowercase();
    is_status || (is_plain && (is_constant || is_error || PROSE.contains(&&*head)))
}

/// Where a machine's token would stand: whether this is too short for one, or reads as English.
fn reads_as_prose(first: &str, after: &str) -> bool {
    let next = after.strip_prefix(' ').map(|after| &after[..bare(after, ",;:")]);
    let is_inflected = ["ed", "ing", "ion", "able", "ly"].iter().any(|ending| first.ends_with(ending));
    first.len() < 4
        || (is_word(first.trim_end_matches(':')) && (first.len() < 8 || is_inflected || next.is_some_and(is_word)))
}

/// A value that is absent or already hidden, or a validator's message in a field's place.
fn is_no_secret(value: &str) -> bool {
    static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?xi-u) ^(?: null | undefined | none | nil | true | false | \*+ | \[\] | \{\}
                | (?:(?:bearer|basic|token)\ )? \[(?:token|input|redacted|filtered)\]? )$
            | ^(?:\[["'])? (?: (?:string\ |password\ )?(?:must|should|cannot|can't)\ (?:be|contain|have|match|not)\ [\w\ ,()-]+
                | (?:this\ field\ )?(?:is\ )?(?:required|invalid|missing|expired|too\ (?:short|long|weak)) ) \.? (?:["']\])? $"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    HARMLESS.is_match(value)
}
