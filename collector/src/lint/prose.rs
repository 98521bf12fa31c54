//! Reads descriptions: which values they state, and which examples they offer.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

/// A dash counts as a sign only at the start of a word, so `1-10` holds 1 and 10.
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\B[-−])?(?:[0-9]{1,3}(?:,[0-9]{3})+\b|[0-9]+)(?:\.[0-9]+)?"));

/// A phrase that announces an example, and the quotation or word after it.
static EXAMPLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?ix)
        \b (?: (?<plain> e\.g\b\.? | eg\b\.? | for\ (?:example|instance)\b | examples?\s*: | ex\s*: )
             | such\ as\b | like\b )
        [\s,:]*
        (?<value> ["'`“‘] [^"'`”’]+ ["'`”’] | [^\s,;)]+ )"#,
    )
});

/// What goes on as a sentence, as in "For example, to filter", or names a form, as in "e.g. 3 letters".
static ONLY_PROSE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^(?: (?i: to|if|when|an?|the|for|in|on|by|with|from|after|before|use|set|pass|you|it|this|that|whether ) \s
                 | [0-9]+ [\s-] (?i: letter|digit|char )
                 | (?: YYYY|HH|MM|DD|ISO|RFC|JSON ) \b )",
    )
});

/// Whether the text holds the value as a whole word or number.
pub(super) fn states(text: &str, value: &Value) -> bool {
    match value {
        Value::String(word) => states_word(text, word),
        Value::Number(number) => number.as_f64().is_some_and(|n| states_number(text, n)),
        Value::Null => true,
        other => states_word(text, &other.to_string()),
    }
}

pub(super) fn states_word(text: &str, word: &str) -> bool {
    let (text, word) = (text.to_lowercase(), word.to_lowercase());
    // ASCII only: scripts that have no spaces set a value right against their own letters.
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    word.is_empty()
        || text
            .match_indices(&word)
            .any(|(start, _)| !text[..start].ends_with(in_word) && !text[start + word.len()..].starts_with(in_word))
}

pub(super) fn states_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| states_word(text, word))
}

/// The words of a name such as `pageToken` or `order_id`, with spaces between them.
pub(super) fn words_of(name: &str) -> String {
    static JOINT: LazyLock<Regex> = LazyLock::new(|| pattern("([a-z])([A-Z])|_"));
    JOINT.replace_all(name, "$1 $2").into_owned()
}

pub(super) fn states_number(text: &str, number: f64) -> bool {
    const SMALL: [&str; 13] =
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
    SMALL.iter().zip(0u8..).any(|(word, value)| f64::from(value) == number && states_word(text, word))
        || NUMBER.find_iter(text).any(|found| found.as_str().replace(',', "").replace('−', "-").parse() == Ok(number))
}

/// The first sample value. About a parameter, whatever follows "e.g." is one. Elsewhere the
/// phrase may introduce ordinary prose, so the value has to look like data.
pub(super) fn example(text: &str, about_parameter: bool) -> Option<&str> {
    EXAMPLE.captures_iter(text).find_map(|found| {
        let value = found.name("value")?.as_str().trim_end_matches('.');
        let quotes = ['"', '\'', '`', '“', '‘', '”', '’'];
        let is_data = value.starts_with(quotes)
            || value.starts_with(char::is_uppercase)
            || value.contains(|c: char| c.is_ascii_digit() || c == '@' || c == '_');
        let after = &text[found.get(0)?.end()..];
        if !value.starts_with(quotes)
            && ONLY_PROSE.is_match(&format!("{value}{}", after.chars().take(12).collect::<String>()))
        {
            return None;
        }
        // A plain word may begin a sentence, and "7 for 7%" explains a notation.
        let ends_phrase = !after.starts_with(' ');
        let announced = about_parameter && found.name("plain").is_some() && ends_phrase;
        let is_data = is_data && !after.starts_with(" for ");
        Some(value.trim_matches(quotes)).filter(|value| !value.is_empty() && (is_data || announced))
    })
}
