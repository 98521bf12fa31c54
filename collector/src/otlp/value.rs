//! OTLP's `AnyValue`, and the text that it is stored as.

use serde_json::Value as Json;

use crate::model::Text;

#[derive(Default)]
pub(super) enum Value<'a> {
    #[default]
    Empty,
    /// Bytes are text too, in base64.
    Text(Text<'a>),
    Bool(bool),
    Int(i64),
    Double(f64),
    Array(Vec<Value<'a>>),
    Map(Vec<(Text<'a>, Value<'a>)>),
}

impl<'a> Value<'a> {
    /// Stands for an array or a map that lay too deep.
    pub(super) const CUT: Self = Self::Text(Text::Borrowed("[cut]"));

    #[inline]
    pub(super) fn into_text(self) -> Text<'a> {
        match self {
            Self::Empty => "".into(),
            Self::Text(text) => text,
            Self::Bool(value) => if value { "true" } else { "false" }.into(),
            Self::Int(value) => value.to_string().into(),
            Self::Double(value) => value.to_string().into(),
            nested => nested.into_json().to_string().into(),
        }
    }

    fn into_json(self) -> Json {
        match self {
            Self::Empty => Json::Null,
            Self::Text(text) => text.into(),
            Self::Bool(value) => value.into(),
            Self::Int(value) => value.into(),
            Self::Double(value) if value.is_finite() => value.into(),
            Self::Double(value) => value.to_string().into(),
            Self::Array(items) => items.into_iter().map(Self::into_json).collect(),
            Self::Map(entries) => entries.into_iter().map(|(key, item)| (key, item.into_json())).collect(),
        }
    }
}

/// Bytes as text, with one U+FFFD for each run that is not UTF-8, such as half a surrogate pair from JavaScript.
#[inline]
pub(super) fn text(bytes: &[u8]) -> Text<'_> {
    str::from_utf8(bytes).map_or_else(|_| mended(bytes).into(), Text::from)
}

fn mended(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        if !chunk.invalid().is_empty() && !text.ends_with(char::REPLACEMENT_CHARACTER) {
            text.push(char::REPLACEMENT_CHARACTER);
        }
    }
    text
}

/// An enum's value, or its zero where OTLP defines no such value.
pub(super) fn known(value: u64, last: u8) -> u8 {
    u8::try_from(value).ok().filter(|value| *value <= last).unwrap_or(0)
}
