//! The words of a message that are the same each time its fault occurs.

use std::sync::LazyLock;

use regex::Regex;

/// No more of a text is searched for words and codes.
pub(super) const READ_BYTES: usize = 2048;

/// A word of an alphabet, with its digits and hyphens; or a run of a script that is written without
/// spaces, where a number or a Latin id is a word of its own.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let spaced = r"\p{Latin}\p{Cyrillic}\p{Greek}\d_";
    Regex::new(&format!(r"[{spaced}]+(?:-+[{spaced}]+)*|[\p{{L}}\p{{M}}--[{spaced}]]+")).expect("a valid pattern")
});

const CALENDAR: &str = "January February March April May June July August September October November December \
                        Monday Tuesday Wednesday Thursday Friday Saturday Sunday";
/// These belong to the number beside them. Plurals are found by their singular.
const UNITS: &str = "m sec second min minute h hr hour day week byte B kB KB MB GB KiB MiB GiB AM PM am pm UTC GMT \
                     USD EUR GBP JPY CHF CAD AUD INR CNY BRL";

pub(super) fn lasting(text: &str) -> impl Iterator<Item = &str> {
    let words: Vec<&str> = WORD.find_iter(text).map(|word| word.as_str()).collect();
    (0..words.len()).filter_map(move |at| {
        let number_within = |before: usize, after: usize| {
            let near = &words[at.saturating_sub(before)..words.len().min(at + after + 1)];
            near.iter().any(|word| word.starts_with(char::is_numeric))
        };
        let word = words[at];
        // "1 seat left" and "3 seats left" are one message.
        let singular = word.strip_suffix('s').filter(|_| word.starts_with(char::is_lowercase)).unwrap_or(word);
        let is_unit = || UNITS.split(' ').any(|unit| unit == singular);
        let is_date = || CALENDAR.split(' ').any(|name| name == word || name[..3] == *word);
        let varies = is_value(word) || number_within(1, 1) && is_unit() || number_within(2, 2) && is_date();
        (!varies).then_some(if number_within(1, 0) { singular } else { word })
    })
}

/// Whether a word is a number or an id.
pub(super) fn is_value(word: &str) -> bool {
    if word.contains(char::is_numeric) {
        return !is_constant(word);
    }
    let is_hex = word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    is_hex || word.split(['_', '-']).any(is_random)
}

/// Such as `ERR_HTTP2_PROTOCOL_ERROR`, but not `ORDER_1207`.
fn is_constant(word: &str) -> bool {
    let is_name = |part: &str| {
        let letters = part.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or(part);
        !letters.is_empty() && letters.bytes().all(|byte| byte.is_ascii_uppercase())
    };
    word.contains('_') && word.split('_').all(is_name)
}

/// Letters whose case changes too often for a name: `getElementById` has a capital in five, an id one in two.
fn is_random(word: &str) -> bool {
    let bytes = word.as_bytes();
    let changes = bytes.windows(2).filter(|pair| pair[0].is_ascii_uppercase() != pair[1].is_ascii_uppercase()).count();
    let capitals = bytes.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    word.is_ascii() && bytes.len() >= 8 && changes * 3 >= bytes.len() && capitals * 3 > bytes.len()
}

/// A pattern whose words and digits are ASCII's. Unicode's would make its automaton large and slow.
pub(super) fn ascii(pattern: &str) -> String {
    let classes = [(r"\w", "[[:word:]]"), (r"\W", "[[:^word:]]"), (r"\d", "[0-9]"), (r"\b", r"(?-u:\b)")];
    classes.iter().fold(pattern.to_owned(), |pattern, (class, ascii)| pattern.replace(class, ascii))
}
