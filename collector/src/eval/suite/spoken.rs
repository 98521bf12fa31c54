//! Texts that may differ by language.

use std::fmt;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::browser::language_tag;

/// One text or a list of them, for every language alike or for each by its tag.
pub(in crate::eval) enum Spoken {
    Alike(Vec<String>),
    ByLanguage(Vec<(String, Vec<String>)>),
}

impl Default for Spoken {
    fn default() -> Self {
        Self::Alike(Vec::new())
    }
}

impl Spoken {
    /// The texts under this tag, or else under its base language: `de` serves `de-CH`, and `de-CH` serves `de`.
    pub(in crate::eval) fn in_language(&self, tag: &str) -> Option<&[String]> {
        let known = match self {
            Self::Alike(texts) => return Some(texts),
            Self::ByLanguage(known) => known,
        };
        let within = |long: &str, short: &str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with('-'));
        let exact = known.iter().find(|(own, _)| own == tag);
        exact
            .or_else(|| known.iter().find(|(own, _)| within(tag, own) || within(own, tag)))
            .map(|(_, texts)| &texts[..])
    }

    /// The languages that it names.
    pub(in crate::eval) fn languages(&self) -> Vec<&str> {
        match self {
            Self::Alike(_) => Vec::new(),
            Self::ByLanguage(known) => known.iter().map(|(tag, _)| tag.as_str()).collect(),
        }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &String> {
        let lists: Vec<_> = match self {
            Self::Alike(texts) => vec![texts],
            Self::ByLanguage(known) => known.iter().map(|(_, texts)| texts).collect(),
        };
        lists.into_iter().flatten()
    }
}

impl<'de> Deserialize<'de> for Spoken {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Forms)
    }
}

struct Forms;

fn alike<E: Error>(texts: Vec<String>) -> Result<Spoken, E> {
    if texts.is_empty() || texts.iter().any(|text| text.trim().is_empty()) {
        return Err(E::custom("the text is empty"));
    }
    Ok(Spoken::Alike(texts))
}

impl<'de> Visitor<'de> for Forms {
    type Value = Spoken;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a text (in quotes, if it looks like something else), a list of texts, or these by language")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Spoken, E> {
        alike(vec![text.to_owned()])
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Spoken, E> {
        alike(vec![number.to_string()])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Spoken, A::Error> {
        alike(Vec::deserialize(SeqAccessDeserializer::new(seq))?)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Spoken, A::Error> {
        let mut known: Vec<(String, Vec<String>)> = Vec::new();
        while let Some(key) = map.next_key::<String>()? {
            // Inside braces, a comma ends a text and what follows it reads as the next key.
            let hint =
                |problem| A::Error::custom(format!("{problem}; put a text that holds a comma or a colon in quotes"));
            let tag = language_tag(&key).map_err(hint)?;
            match map.next_value()? {
                Spoken::Alike(texts) if known.iter().all(|(other, _)| *other != tag) => known.push((tag, texts)),
                _ => return Err(A::Error::custom(format!("`{tag}` needs one text, or one list of them"))),
            }
        }
        if known.is_empty() { alike(Vec::new()) } else { Ok(Spoken::ByLanguage(known)) }
    }
}
