//! Takes a call's own arguments out of its error's text.

use std::ops::Range;

use serde_json::Value;

use super::codes;
use super::words::READ_BYTES;

const MOST_VALUES: usize = 64;
/// Larger arguments are not worth parsing for this.
const MOST_BYTES: usize = 64 << 10;

/// `text` without the byte ranges that the SDK marked, as in `16-21,30-35`. None if they don't fit it.
pub fn without_ranges(text: &str, ranges: &str) -> Option<String> {
    let ranges = ranges.split(',').take(MOST_VALUES).map(|range| {
        let (start, end) = range.split_once('-')?;
        Some(start.parse().ok()?..end.parse().ok()?)
    });
    without(text, &ranges.collect::<Option<Vec<_>>>()?)
}

/// `text` without the strings that `arguments`, a JSON text, holds. None if it has none of them.
pub fn without_values(text: &str, arguments: &str) -> Option<String> {
    let arguments: Value = serde_json::from_str(arguments.get(..arguments.len().min(MOST_BYTES))?).ok()?;
    let text = &text[..text.floor_char_boundary(READ_BYTES)];
    let codes = codes::find(text);
    let (mut values, mut pending) = (Vec::new(), vec![&arguments]);
    while let Some(value) = pending.pop().filter(|_| values.len() < MOST_VALUES) {
        match value {
            Value::String(value) if value.len() > 1 && !codes.contains(&&**value) => values.push(value),
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values()),
            _ => {}
        }
    }
    let stands_alone = |range: &Range<usize>| {
        let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
        !text[..range.start].ends_with(is_letter) && !text[range.end..].starts_with(is_letter)
    };
    let places = values.iter().flat_map(|value| text.match_indices(*value).map(|(at, found)| at..at + found.len()));
    let mut ranges: Vec<_> = places.filter(stands_alone).collect();
    ranges.sort_by_key(|range| (range.start, usize::MAX - range.end));
    ranges.dedup_by(|next, kept| next.start < kept.end);
    without(text, &ranges).filter(|_| !ranges.is_empty())
}

/// A number leaves one that is too long for a code, so that "3 seats" is still read as a count.
fn without(text: &str, ranges: &[Range<usize>]) -> Option<String> {
    let (mut rest, mut from) = (String::new(), 0);
    for range in ranges {
        rest += text.get(from..range.start)?;
        rest += if text.get(range.clone())?.bytes().all(|byte| byte.is_ascii_digit()) { "0000000" } else { " " };
        from = range.end;
    }
    Some(rest + &text[from..])
}
