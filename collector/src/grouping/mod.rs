//! Which errors are one fault, and what to call it.
//!
//! A fingerprint is stored with each call, and links and alerts name it. A change to what it joins is
//! therefore a new version: the last one stays, as [`v1`] has, to tie new groups to their history.
//! The stack is no part of it, since minified names and positions change with every build.

pub mod arguments;
mod codes;
mod dialects;
mod issues;
#[cfg(test)]
mod tests;
pub mod v1;
mod words;

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use issues::{Issue, Report};

const VERSION: u64 = 2;
/// The SDK cuts a long message or cause at a length that depends on its values. These end before that.
const MESSAGE_WORDS: usize = 64;
const CAUSE_WORDS: usize = 32;
const MOST_CAUSES: usize = 5;
const TITLE_CHARS: usize = 200;

/// What tells one fault from another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fault<'a> {
    /// The tool that failed.
    pub tool: &'a str,
    /// The error's type.
    pub kind: &'a str,
    /// A code or status that the error holds apart from its message.
    pub code: &'a str,
    /// The message as it is stored.
    pub message: &'a str,
    /// The message with the call's arguments taken out.
    pub template: &'a str,
    /// One `Type: message` a line, likewise without arguments.
    pub causes: &'a str,
}

impl Fault<'_> {
    /// The same for every occurrence of the fault.
    pub fn fingerprint(&self) -> u64 {
        let mut parts = vec![self.tool.to_owned(), dialects::kind(self.kind).to_owned(), self.code.to_owned()];
        match Report::parse(self.message) {
            Some(report) => {
                parts.extend(essence(report.preamble, MESSAGE_WORDS));
                parts.extend(report.keys());
            }
            None => parts.extend(essence(self.template, MESSAGE_WORDS)),
        }
        for (kind, message) in causes(self.causes) {
            parts.extend(essence(dialects::kind(kind), CAUSE_WORDS));
            parts.extend(essence(message, CAUSE_WORDS));
        }
        parts.iter().fold(VERSION, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash))
    }
}

/// The type and the message of each line of a chain of causes. A cause that is only a text has no type.
pub fn causes(chain: &str) -> impl Iterator<Item = (&str, &str)> {
    let typed = |(kind, _): &(&str, &str)| !kind.contains(' ');
    chain.lines().take(MOST_CAUSES).map(move |line| line.split_once(": ").filter(typed).unwrap_or(("", line)))
}

/// A text's lasting words, and its codes.
fn essence(text: &str, most_words: usize) -> [String; 2] {
    let text = dialects::unify(&text[..text.floor_char_boundary(words::READ_BYTES)]);
    [words::lasting(&text).take(most_words).collect::<Vec<_>>().join(" "), codes::find(&text).join(" ")]
}

/// A message as one readable line.
pub fn title(message: &str) -> String {
    let mut title = Report::parse(message).map_or_else(|| opening(message), |report| report.to_string());
    if let Some((end, _)) = title.char_indices().nth(TITLE_CHARS) {
        title.replace_range(end.., "…");
    }
    title
}

/// The first line, and those that it only introduces.
fn opening(message: &str) -> String {
    let mut lines = Vec::new();
    for line in message.lines().map(str::trim).filter(|line| !line.is_empty()) {
        lines.push(line);
        if !line.ends_with([':', '[', '{', ',']) {
            break;
        }
    }
    lines.join(" ")
}
