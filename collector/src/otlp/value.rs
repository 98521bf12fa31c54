//! OTLP's `AnyValue`, and the text that it is stored as.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value as Json;

use super::{DecodeError, MAX_DEPTH};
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
    #[inline]
    pub(super) fn into_text(self) -> Result<Text<'a>, DecodeError> {
        Ok(match self {
            Self::Empty => "".into(),
            Self::Text(text) => text,
            Self::Bool(value) => if value { "true" } else { "false" }.into(),
            Self::Int(value) => value.to_string().into(),
            Self::Double(value) => value.to_string().into(),
            nested => nested.into_json(0)?.to_string().into(),
        })
    }

    fn into_json(self, depth: usize) -> Result<Json, DecodeError> {
        if depth > MAX_DEPTH {
            return Err(DecodeError::TooDeep);
        }
        Ok(match self {
            Self::Empty => Json::Null,
            Self::Text(text) => text.into(),
            Self::Bool(value) => value.into(),
            Self::Int(value) => value.into(),
            Self::Double(value) if value.is_finite() => value.into(),
            Self::Double(value) => value.to_string().into(),
            Self::Array(items) => items.into_iter().map(|item| item.into_json(depth + 1)).collect::<Result<_, _>>()?,
            Self::Map(entries) => entries
                .into_iter()
                .map(|(key, item)| Ok((key, item.into_json(depth + 1)?)))
                .collect::<Result<_, DecodeError>>()?,
        })
    }
}

/// Bytes as text. JavaScript strings can hold half a surrogate pair: each becomes one U+FFFD.
#[inline]
pub(super) fn text(bytes: &[u8]) -> Text<'_> {
    static SURROGATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\xED[\xA0-\xBF][\x80-\xBF]").expect("a valid pattern"));
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => String::from_utf8_lossy(&SURROGATE.replace_all(bytes, "\u{FFFD}".as_bytes())).into_owned().into(),
    }
}
