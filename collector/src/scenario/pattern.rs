//! JavaScript's regular expressions, in the syntax of Rust's.

/// JavaScript reads more as a plain character inside brackets, and its `\w` and `\d` are ASCII.
pub(crate) fn from_javascript(pattern: &str) -> String {
    let is_class =
        |text: &str| text.strip_prefix('\\').is_some_and(|it| it.starts_with(['w', 'W', 'd', 'D', 's', 'S']));
    let (mut out, mut rest, mut in_brackets, mut follows_class) = (String::new(), pattern, false, false);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\\' => rest.ceil_char_boundary(2),
            '[' if !in_brackets && rest.starts_with("[^]") => 3,
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        let ascii = [(r"\w", "[:word:]"), (r"\W", "[:^word:]"), (r"\d", "[:digit:]"), (r"\D", "[:^digit:]")];
        match (token, ascii.iter().find(|(escape, _)| *escape == token)) {
            (_, Some((_, class))) if in_brackets => out += class,
            (_, Some((_, class))) => out.extend(["[", class, "]"]),
            ("[^]", _) => out += r"[\s\S]",
            ("[" | "&" | "~", _) if in_brackets => out.extend(["\\", token]),
            ("-", _) if in_brackets && (follows_class || is_class(after)) => out += r"\-",
            _ => out += token,
        }
        in_brackets = token == "[" || (in_brackets && token != "]");
        (follows_class, rest) = (is_class(token), after);
    }
    out
}

#[cfg(test)]
mod tests {
    use super::from_javascript;

    #[test]
    fn a_pattern_takes_and_refuses_what_it_does_in_a_browser() {
        for (pattern, taken, refused) in [
            (r"^[\w-\.]+@([\w-]+\.)+[\w-]{2,4}$", "a-b.c@d.org", "a b@d.org"),
            (r"^[\d-+ ]+$", "+1 2-3", "1,2"),
            (r"^[.-\d]+$", "-.5", "/"),
            (r"^[a-z[\]&&~]+$", "a[]&~", "A"),
            (r"^a[^]b$", "a\nb", "ab"),
            (r"^\w+\W\D$", "Veronica!é", "Verónica!é"),
            (r"^\\d\/é?[^\d]$", r"\d/x", r"\d/1"),
        ] {
            let regex = fancy_regex::Regex::new(&from_javascript(pattern)).expect(pattern);
            assert_eq!([taken, refused].map(|text| regex.is_match(text).expect(pattern)), [true, false], "{pattern}");
        }
    }
}
