//! Where a value ends, in text that may be JSON, a Python literal, a header or a sentence.

use std::ops::Range;

/// Quotation marks as HTML, URLs and .NET's JSON write them.
pub(super) const ENCODED_QUOTES: [&str; 8] = ["&quot;", "&#34;", "&#39;", "&#x27;", "%22", "%27", "\\u0022", "\\u0027"];

pub(super) fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// The inside of the string that `text` begins with. In JSON within JSON, its quotes have backslashes.
pub(super) fn quoted(text: &str) -> Option<Range<usize>> {
    if let Some((quote, inside)) = ENCODED_QUOTES.iter().find_map(|quote| Some((quote, text.strip_prefix(quote)?))) {
        return Some(quote.len()..quote.len() + inside.find(quote).unwrap_or_else(|| line_length(inside)));
    }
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
pub(super) fn bracketed(text: &str) -> Option<Range<usize>> {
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
pub(super) fn until(text: &str, stops: &str) -> usize {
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
pub(super) fn bare(text: &str, stops: &str) -> usize {
    let word = &text[..text.find(|c: char| c.is_whitespace() || stops.contains(c)).unwrap_or(text.len())];
    word[..until(word, "")].trim_end_matches([',', ';', '.', ')', '}', ']']).len()
}

/// The length of `a=1; b=2; HttpOnly`.
pub(super) fn cookies(text: &str) -> usize {
    let line = &text[..line_length(text)];
    let last = line.rfind(';').map_or(0, |at| line.len() - line[at + 1..].trim_start().len());
    until(line, "").max(last + bare(&line[last..], ""))
}
