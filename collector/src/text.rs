//! Text for a person to read, in a terminal or a report.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Spells out control characters, so that a page's text cannot steer a terminal or forge a line.
pub(crate) fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}

/// The start of a text that may be long.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// Tells the user what is going on. Standard error leaves standard output to the report.
pub(crate) fn progress(line: &str) {
    eprintln!("{}", printable(&without_logins(line)));
}

/// A count with its noun, such as "1 tool" or "2 tools".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `text` without the user and password of each address in it.
pub(crate) fn without_logins(text: &str) -> Cow<'_, str> {
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"://[^/?#\s]*@").expect("a valid pattern"));
    LOGIN.replace_all(text, "://")
}
