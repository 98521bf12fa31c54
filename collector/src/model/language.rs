//! Language tags, spelled one way.

/// A BCP 47 tag's language, script and region in their usual case, such as `zh-Hant-TW`; none if `text`
/// is no tag. Variants and extensions are left out, so that a device cannot put free text in a rollup's key.
pub fn language_tag(text: &str) -> Option<String> {
    let letters = |part: &str, length| part.len() == length && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    let digits = |part: &str| part.len() == 3 && part.bytes().all(|byte| byte.is_ascii_digit());
    let mut parts = text.trim().split(['-', '_', '.', '@']).peekable();
    let mut tag = parts.next().filter(|part| letters(part, 2) || letters(part, 3))?.to_ascii_lowercase();
    if let Some(script) = parts.next_if(|part| letters(part, 4)) {
        tag = format!("{tag}-{}{}", script[..1].to_ascii_uppercase(), script[1..].to_ascii_lowercase());
    }
    if let Some(region) = parts.next_if(|part| letters(part, 2) || digits(part)) {
        tag = format!("{tag}-{}", region.to_ascii_uppercase());
    }
    Some(tag)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tag_has_one_spelling_and_holds_no_free_text() {
        for (text, expected) in [
            ("de", Some("de")),
            ("en-us", Some("en-US")),
            ("pt_BR.UTF-8", Some("pt-BR")),
            ("en-US@posix", Some("en-US")),
            ("ZH-hant-tw", Some("zh-Hant-TW")),
            ("es-419", Some("es-419")),
            ("de-DE-x-anything", Some("de-DE")),
            ("", None),
            ("<script>", None),
        ] {
            assert_eq!(super::language_tag(text).as_deref(), expected, "{text}");
        }
    }
}
