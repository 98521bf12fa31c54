//! Tells what is said about a credential from the credential itself.

use std::sync::LazyLock;

use regex::Regex;

use super::extent::bare;

/// A value that begins with one of these is a complaint about a credential, and not the credential.
#[rustfmt::skip]
const PROSE: &[&str] = &[
    "a", "access", "account", "already", "an", "at", "authentication", "bad", "blank", "blocked", "can", "can't",
    "cannot", "client", "connection", "contains", "could", "couldn't", "database", "denied", "did", "disabled", "do",
    "does", "doesn't", "don't", "empty", "ensure", "enter", "error", "expected", "expired", "failed", "false",
    "fetch", "field", "forbidden", "has", "http", "include", "incorrect", "input", "insufficient", "internal",
    "invalid", "is", "isn't", "jwt", "length", "load", "login", "malformed", "max", "maximum", "may", "min",
    "minimum", "mismatch", "missing", "must", "needs", "network", "nil", "no", "none", "not", "null", "only",
    "passwords", "permission", "please", "rate", "rejected", "request", "required", "revoked", "server", "service",
    "session", "should", "signature", "something", "status", "string", "the", "this", "timed", "timeout", "token",
    "too", "true", "try", "unable", "unauthorized", "unavailable", "undefined", "unexpected", "unknown",
    "unsupported", "user", "value", "was", "weak", "wrong", "you", "your",
    // How validators begin in German, French, Spanish, Portuguese, Italian and Dutch.
    "bitte", "darf", "falsch", "ist", "muss", "zu", "doit", "est", "le", "trop", "veuillez", "debe", "demasiado", "el",
    "es", "la", "deve", "muito", "troppo", "moet", "te",
];

/// The last word of an error's code, as in `login_required`.
const CODE_ENDINGS: [&str; 9] =
    ["denied", "error", "expired", "failed", "found", "invalid", "missing", "required", "revoked"];

/// Whether it could be a word of a sentence.
pub(super) fn is_word(text: &str) -> bool {
    (1..=16).contains(&text.chars().count())
        && text.chars().skip(1).all(|c| c.is_lowercase() || c == '\'')
        && text.starts_with(char::is_alphabetic)
}

/// Whether a value that begins with this word says what went wrong.
pub(super) fn is_complaint(word: &str) -> bool {
    let word = word.trim_end_matches([':', '!', '?']);
    let is_plain = word.chars().all(|c| c.is_ascii_alphabetic() || "_'".contains(c));
    let is_constant = word.chars().all(|c| c.is_ascii_uppercase() || c == '_') && word.contains('_');
    let is_status = word.parse().is_ok_and(|status: u16| (400..600).contains(&status));
    let is_error = word.ends_with("Error")
        || word.ends_with("Exception")
        || ["ECONN", "ETIMEDOUT", "ENOT", "ENOENT"].iter().any(|code| word.starts_with(code));
    let head = word.split('_').next().unwrap_or_default().to_ascii_lowercase();
    let is_code = word.chars().all(|c| c.is_ascii_alphabetic() || "_-/:".contains(c))
        && word.rsplit_once(['_', '-']).is_some_and(|(_, last)| CODE_ENDINGS.contains(&&*last.to_ascii_lowercase()));
    is_status || is_code || (is_plain && (is_constant || is_error || PROSE.contains(&&*head)))
}

/// Where a machine's token would stand: whether this is too short for one, or reads as English.
pub(super) fn reads_as_prose(ends_a_phrase: bool, first: &str, after: &str) -> bool {
    // A lone short word is prose after `refresh token`, and a value after a field's name such as `api_key`.
    let is_lone_word = first.len() < 8 && ends_a_phrase;
    let next = after.strip_prefix(' ').map(|after| &after[..bare(after, ",;:")]);
    let is_inflected = ["ed", "ing", "ion", "able", "ly"].iter().any(|ending| first.ends_with(ending));
    first.len() < 4
        || (is_word(first.trim_end_matches(':')) && (is_lone_word || is_inflected || next.is_some_and(is_word)))
}

/// Whether the label ends a clause such as `Failed to reset password:`, and words follow.
pub(super) fn gives_a_cause(before: &str, value: &str) -> bool {
    static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?i-u)\b(?:(?:failed|unable) to|could ?n[o']t|can(?:no|')t|error) \w+ (?:the |your )?(?:\w+ )?$";
        Regex::new(pattern).expect("a valid pattern")
    });
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(64))..];
    let is_given = ["with ", "using ", "for "].iter().any(|word| near.ends_with(word));
    let mut words = value.split(' ').map(|word| &word[..bare(word, ",;:")]);
    !is_given && words.next().is_some_and(is_word) && words.next().is_some_and(is_word) && FAILURE.is_match(near)
}

/// Whether a word in the midst of a sentence can only be a secret: it mixes letters and digits.
pub(super) fn stands_out(word: &str, least_length: usize) -> bool {
    word.len() >= least_length
        && word.bytes().any(|byte| byte.is_ascii_digit())
        && word.bytes().any(|byte| byte.is_ascii_alphabetic())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-+=*!@#$%^&".contains(&byte))
}

/// Whether it begins with a call or a lookup, as a line of source in a Python traceback may.
pub(super) fn is_code(value: &str) -> bool {
    let value = value.strip_prefix("await ").unwrap_or(value);
    let after_name = value.trim_start_matches(|c: char| c.is_ascii_alphabetic() || "_.".contains(c));
    after_name.len() < value.len() && after_name.starts_with(['(', '['])
}

/// A value that is absent or already hidden, or a validator's message in a field's place.
pub(super) fn is_no_secret(value: &str) -> bool {
    static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?xi-u) ^(?: null | undefined | none | nil | true | false | \*+ | \[\] | \{\} | \[object\ \w+\]
                | (?:(?:bearer|basic|token)\ )? \[(?:token|input|redacted|filtered)\]? )$
            | ^(?:\[["'])? (?: (?:string\ |password\ )?(?:must|should|cannot|can't)\ (?:be|contain|have|match|not)\ [\w\ ,()-]+
                | (?:this\ field\ )?(?:is\ )?(?:required|invalid|missing|expired|too\ (?:short|long|weak)) ) \.? (?:["']\])? $"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    HARMLESS.is_match(value)
}
