//! The first version of the fingerprint, by which earlier calls are stored. It must never change.
//!
//! It was taken of the scrubbed message, so the scrubbing of that time is part of it. Nothing that is
//! stored passes through here.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const MOST_BYTES: usize = 16 << 10;

/// The group of an error, from its type and message as they were sent.
pub fn fingerprint(tool: &str, kind: &str, message: &str) -> u64 {
    let first_line = message[..message.floor_char_boundary(MOST_BYTES)].lines().next().unwrap_or_default();
    let [kind, first_line] = [kind, first_line].map(|text| SENSITIVE.replace_all(text, replacement));
    let words = first_line.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_' && c != '$');
    let is_stable = |word: &&str| {
        let is_hex = word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        word.len() > 2 && !is_hex && !word.bytes().any(|byte| byte.is_ascii_digit())
    };
    [tool, &kind[..kind.floor_char_boundary(256)]]
        .into_iter()
        .chain(words.filter(is_stable))
        .fold(0, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash))
}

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
