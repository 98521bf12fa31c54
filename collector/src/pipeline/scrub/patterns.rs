//! Finds what its own shape gives away: keys, addresses, card numbers, and the private parts of URLs.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::ids;

const CREDENTIALS: &str = r#"
    (?<userinfo>://) (?u:[^/\s@"]+) (?u:@[^/\s@"]+)* @
  | (?<login>(?-i:\ (?:-u|--user|--proxy-user)[\ =]) ["']?) [\w.@+-]+ : (?u:[^\s"']+)
  | (?<bearer>\b(?:bearer|basic)\ ) (?<credential>[\w.~+/-]{8,}=*)
  | (?<token>(?-i) \beyJ[\w-]{8,}\.[\w-]+\.[\w-]* | \b[srp]k_(?:live|test)_\w{8,} | \bsk-[\w-]{16,} | \bwhsec_\w{16,}
        | \bgh[pousr]_\w{20,} | \bgithub_pat_\w{20,} | \bglpat-[\w-]{20,} | \b(?:npm|hf)_[[:alnum:]]{30,}
        | \bxox[a-z]-[\w-]{10,} | \b(?:AKIA|ASIA)[A-Z0-9]{16}\b | \bAIza[\w-]{30,} | \bya29\.[\w.-]{20,}
        | -----BEGIN\ [A-Z\ ]*PRIVATE\ KEY----- [\w\s+/=\\]* (?:-----END\ [A-Z\ ]*-----)? )"#;

const PERSONAL: &str = r#"
  | (?<query>[\w/]) \? [\w%.&\[\]-]+ = (?u:[^\s"'<>)\\]*)
  | (?<email>(?u:[[:word:]\u{C0}-\u{52F}.+-]|%2B)+ (?:@|%40) (?u:[[:word:]\u{C0}-\u{52F}-]+\.)+ (?<ending>[a-z]{2,})\b)
  | (?<card>\b[2-6](?:\d{12,18}|\d{3}(?:[\ -]\d{4}){3}|\d{3}[\ -]\d{6}[\ -]\d{4,5})\b)"#;

/// Endings of code, whose hashed names must stay whole for source maps to find them.
const CODE: [&str; 11] = ["js", "mjs", "cjs", "jsx", "ts", "tsx", "vue", "svelte", "wasm", "map", "css"];
const IMAGES: [&str; 4] = ["png", "jpg", "svg", "webp"];

// Unicode's word class would make these automatons too large to stay cached.
fn regex(parts: &[&str]) -> Regex {
    Regex::new(&format!("(?xi-u){}", parts.concat())).expect("a valid pattern")
}

pub(super) fn redact_credentials(text: &str) -> Cow<'_, str> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| regex(&[CREDENTIALS]));
    replace(&PATTERN, text, |found| replacement(found, false))
}

/// Credentials, queries and email addresses, and card numbers too if `with_cards`.
pub(super) fn redact_personal(text: &str, with_cards: bool) -> Cow<'_, str> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| regex(&[CREDENTIALS, PERSONAL]));
    replace(&PATTERN, text, |found| replacement(found, with_cards))
}

/// Masks the ids in each path or URL that `text` holds.
pub(super) fn mask_paths(text: &str) -> Cow<'_, str> {
    static PATH: LazyLock<Regex> = LazyLock::new(|| regex(&[r"/ [\w./~%+=@!\#:-]* [\w%+-]{20} [\w./~%+=@!\#:-]*"]));
    replace(&PATH, text, |found| {
        let file = found[0].trim_end_matches(|c: char| c.is_ascii_digit() || ":.".contains(c));
        let is_code = file.rsplit_once('.').is_some_and(|(_, ending)| CODE.contains(&ending));
        if is_code { found[0].to_owned() } else { ids::mask(&found[0]).into_owned() }
    })
}

/// Most text has no match, and only captures cost an allocation.
fn replace<'t>(pattern: &Regex, text: &'t str, with: impl Fn(&Captures) -> String) -> Cow<'t, str> {
    if pattern.is_match(text) { pattern.replace_all(text, with) } else { text.into() }
}

fn replacement(found: &Captures, with_cards: bool) -> String {
    let whole = &found[0];
    let part = |name| found.name(name).map(|part| part.as_str());
    if part("userinfo").is_some() {
        "://[credentials]@".into()
    } else if let Some(flag) = part("login") {
        format!("{flag}[credentials]")
    } else if let Some(before) = part("query") {
        // A stack frame's line and column follow its URL's query.
        let tail = whole.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':').len();
        format!("{before}{}", whole[tail..].find(':').map_or("", |colon| &whole[tail + colon..]))
    } else if let Some((scheme, word)) = part("bearer").zip(part("credential")) {
        let is_prose = word.len() < 20 && word[1..].trim_end_matches('.').bytes().all(|b| b.is_ascii_lowercase());
        if is_prose { whole.into() } else { format!("{scheme}[token]") }
    } else if let Some(ending) = part("ending") {
        // `save@app.js` is a Firefox stack frame, and `logo@2x.png` a file.
        if CODE.contains(&ending) || IMAGES.contains(&ending) { whole } else { "[email]" }.into()
    } else if part("card").is_some() {
        if with_cards && passes_luhn(whole) { "[card]" } else { whole }.into()
    } else {
        "[token]".into()
    }
}

fn passes_luhn(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|c| c.to_digit(10));
    digits.enumerate().map(|(i, digit)| if i % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit }).sum::<u32>() % 10
        == 0
}
