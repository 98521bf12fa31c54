//! One wording for what browsers, minifiers and bundlers each write in their own way.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex, RegexSet};

use super::words::{ascii, is_value};

/// What stands in place of a match.
enum Rewrite {
    To(&'static str),
    With(fn(&Captures) -> String),
}
use Rewrite::{To, With};

/// Applied in order. Where browsers differ, the first pattern of a fault is Chromium's, then Firefox's, then Safari's.
const RULES: &[(&str, Rewrite)] = &[
    // A stack inside a message.
    (r"(?s)\n\s*(?:at [^\n]*:\d+\)?|[^\s@]*@[^\s]+:\d+|Traceback \(most recent call last\):)(?:\n.*|$)", To("")),
    // A property of nothing.
    (r"Cannot (?:read|set) properties of (?<of>undefined|null) \((?:reading|setting) '(?<name>[^']*)'\)", With(access)),
    (r"Cannot (?:read|set) property '(?<name>[^']*)' of (?<of>undefined|null)", With(access)),
    (r"Cannot destructure property '(?<name>[^']*)' of '.*' as it is (?<of>undefined|null)", With(access)),
    (r#"can't access property "?(?<name>[^",]*)"?(?:, .* is| of) (?<of>undefined|null)"#, With(access)),
    (r"(?<of>undefined|null) is not an object \(evaluating '[^=]*\.(?<name>[^.'\]=]*)(?:=.*)?'\)", With(access)),
    (r"(?<of>undefined|null) is not an object \(evaluating '.*\]'\)", With(access)),
    // An expression, of which only the last name outlives a minifier.
    (r"\. \(In '.*', '.*' is [^)]*\)", To("")),
    (r"\(0 ?, ?[\w$]+\.[\w$]{1,2}\)(?:\(\.\.\.\))? is not", To("is not")),
    (
        r"(?:\(0 ?, ?)?(?<path>[\w$.?\[\]()]*\.)?(?<name>[\w$]+)\)?(?:\(\.\.\.\))? (?<fault>is not (?:a function|a constructor|iterable))",
        With(expression),
    ),
    (r"(?:^|: )(?<path>[\w$.]*\.)?(?<name>[\w$]+) (?<fault>is (?:undefined|null))$", With(expression)),
    (r"Cannot access '[\w$]{1,3}' before", To("Cannot access before")),
    (r"can't access lexical declaration '[\w$]{1,3}' before", To("Cannot access before")),
    (r"can't access lexical declaration", To("Cannot access")),
    (r"Cannot access uninitialized variable", To("Cannot access before initialization")),
    (r"Can't find variable: ([\w$]+)", To("$1 is not defined")),
    // The browser's own errors.
    (r"NetworkError when attempting to fetch resource", To("Failed to fetch")),
    (r"(^|: )Load failed$", To("${1}Failed to fetch")),
    (r"error loading dynamically imported module", To("Failed to fetch dynamically imported module")),
    (r"too much recursion", To("Maximum call stack size exceeded")),
    (r"signal is aborted without reason|The user aborted a request|Fetch is aborted", To("The operation was aborted")),
    (r"This operation was aborted", To("The operation was aborted")),
    (r"signal timed out|The operation was aborted due to timeout", To("The operation timed out")),
    (
        r"Failed to execute '\w+' on 'Storage': Setting the value of '.*' exceeded the quota",
        To("The quota has been exceeded"),
    ),
    (r"Failed to execute 'json' on 'Response': ", To("")),
    (r"JSON\.parse: unexpected end of data.*|JSON Parse error: Unexpected EOF", To("Unexpected end of JSON input")),
    (r"(?s)Unexpected token '.', .* is not valid JSON|Unexpected token . in JSON at position", To("not JSON")),
    (r"JSON\.parse: unexpected (?:character|keyword).*", To("not JSON")),
    (r"JSON Parse error: (?:Unrecognized token|Unexpected identifier).*", To("not JSON")),
    // Values that hold words.
    (r#"(?:[^\s'"(]*/)?(?<stem>[^\s'"(/]+)\.(?:m?js|css|wasm)\b(?:\?[^\s'")]*)?"#, With(chunk)),
    (r#"(?i)[^\s'"(/]+\.(?:pdf|docx?|xlsx?|pptx?|csv|txt|zip|png|jpe?g|gif|webp|heic|mp[34]|mov)\b"#, To("")),
    (r"(?i)[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}", To("")),
    (r"GMT[+-]\d{4} \([^)]*\)", To("")),
    (r"Key \(([^)]*)\)=\(.*\)", To("Key $1")),
    (r"Duplicate entry '.*' for key", To("Duplicate entry for key")),
    (r"dup key: \{ (\w+):.*\}", To("dup key $1")),
    // What scrubbing left, where another call's value was taken out as an argument.
    (r"\[(?:email|token|card|credentials)\]|/:id\b", To(" ")),
];

static PATTERNS: LazyLock<(RegexSet, Vec<Regex>)> = LazyLock::new(|| {
    let patterns: Vec<String> = RULES.iter().map(|(pattern, _)| ascii(pattern)).collect();
    let each = patterns.iter().map(|pattern| Regex::new(pattern).expect("a valid pattern")).collect();
    (RegexSet::new(&patterns).expect("valid patterns"), each)
});

pub(super) fn unify(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text.trim());
    if text.is_empty() {
        return text;
    }
    let (any, each) = &*PATTERNS;
    for index in any.matches(&text) {
        let rewritten = match RULES[index].1 {
            To(template) => each[index].replace_all(&text, template),
            With(write) => each[index].replace_all(&text, write),
        };
        text = rewritten.into_owned().into();
    }
    text
}

/// An error's type. A class that a minifier renamed has another name in the next build.
pub(super) fn kind(name: &str) -> &str {
    match name {
        "InternalError" => "RangeError",
        _ if is_minified(name) => "Error",
        _ => name,
    }
}

fn is_minified(name: &str) -> bool {
    matches!(name.len(), 1 | 2) && !name.starts_with(|c: char| c.is_ascii_digit())
}

/// A property's name. An index or an id is a value, but the digit of `line2` is spelled so that it lasts.
fn property(name: &str) -> String {
    const DIGITS: [&str; 10] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    let stem = name.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or(name);
    if stem.is_empty() || is_value(stem) {
        return String::new();
    }
    format!("{stem} {}", name[stem.len()..].parse().map_or("", |digit: usize| DIGITS[digit]))
}

fn access(found: &Captures) -> String {
    format!("no property {} of {}", property(found.name("name").map_or("", |name| name.as_str())), &found["of"])
}

fn expression(found: &Captures) -> String {
    let name = &found["name"];
    let is_variable = found.name("path").is_none() && name.len() <= 3;
    format!(" {} {}", if is_variable { String::new() } else { property(name) }, &found["fault"])
}

/// A built file's name, without its folder and its hash.
fn chunk(found: &Captures) -> String {
    let stem = found["stem"].trim_end_matches(".chunk").trim_end_matches(".bundle");
    // Turbopack names a chunk by its hash alone, which may hold dots and hyphens.
    if found[0].contains("/static/chunks/") {
        return " ".into();
    }
    // Rollup's hashes have eight characters, which may be hyphens themselves.
    let rollup = stem.get(..stem.len().saturating_sub(8)).and_then(|name| name.strip_suffix(['-', '.']));
    let name = rollup.or_else(|| Some(stem.rsplit_once(['-', '.']).filter(|_| stem.len() > 8)?.0));
    // A file with one name is named by its hash alone, as often as not.
    format!(" {} ", name.unwrap_or_default())
}
