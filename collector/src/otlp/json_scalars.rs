//! Strings and numbers as OTLP's JSON clients really write them.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, Unexpected, Visitor};

use super::value::text;
use crate::model::Text;

/// A string that may be null or ill-formed.
#[derive(Default)]
pub(super) struct Str<'a>(pub(super) Text<'a>);

impl Str<'_> {
    /// The id that these hex digits spell.
    pub(super) fn id<const N: usize>(&self) -> Option<[u8; N]> {
        let mut id = [0; N];
        hex::decode_to_slice(&*self.0, &mut id).ok().map(|()| id)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Str<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lenient;
        impl<'de> Visitor<'de> for Lenient {
            type Value = Text<'de>;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }
            fn visit_none<E>(self) -> Result<Text<'de>, E> {
                Ok(Text::default())
            }
            // Asked for bytes, serde_json lets half a surrogate pair through.
            fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Text<'de>, D::Error> {
                deserializer.deserialize_bytes(self)
            }
            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Text<'de>, E> {
                Ok(text(bytes))
            }
            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text<'de>, E> {
                Ok(text(bytes).into_owned().into())
            }
        }
        deserializer.deserialize_option(Lenient).map(Str)
    }
}

/// A number that may be null, a string, or the name of an enum's value. Integers stay exact.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Whole(i128),
    Float(f64),
}

impl Default for Number {
    fn default() -> Self {
        Self::Whole(0)
    }
}

impl Number {
    fn whole(self) -> i128 {
        match self {
            Self::Whole(number) => number,
            Self::Float(number) => number as i128,
        }
    }

    /// The nearest value, if it is out of range.
    pub(super) fn unsigned(self) -> u64 {
        self.whole().clamp(0, u64::MAX.into()) as u64
    }

    pub(super) fn signed(self) -> Option<i64> {
        self.whole().try_into().ok()
    }

    pub(super) fn float(self) -> f64 {
        match self {
            Self::Whole(number) => number as f64,
            Self::Float(number) => number,
        }
    }
}

/// Generic protobuf-to-JSON printers write enums by name.
fn enum_value(name: &str) -> Option<i128> {
    Some(match name {
        "SPAN_KIND_UNSPECIFIED" | "STATUS_CODE_UNSET" => 0,
        "SPAN_KIND_INTERNAL" | "STATUS_CODE_OK" => 1,
        "SPAN_KIND_SERVER" | "STATUS_CODE_ERROR" => 2,
        "SPAN_KIND_CLIENT" => 3,
        "SPAN_KIND_PRODUCER" => 4,
        "SPAN_KIND_CONSUMER" => 5,
        _ => return None,
    })
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lenient;
        impl Visitor<'_> for Lenient {
            type Value = Number;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a number")
            }
            fn visit_unit<E>(self) -> Result<Number, E> {
                Ok(Number::default())
            }
            fn visit_u64<E>(self, number: u64) -> Result<Number, E> {
                Ok(Number::Whole(number.into()))
            }
            fn visit_i64<E>(self, number: i64) -> Result<Number, E> {
                Ok(Number::Whole(number.into()))
            }
            fn visit_f64<E>(self, number: f64) -> Result<Number, E> {
                Ok(Number::Float(number))
            }
            fn visit_str<E: Error>(self, text: &str) -> Result<Number, E> {
                if text.is_empty() {
                    return Ok(Number::default());
                }
                let whole = text.parse().ok().or_else(|| enum_value(text)).map(Number::Whole);
                whole
                    .or_else(|| text.parse().ok().map(Number::Float))
                    .ok_or_else(|| E::invalid_value(Unexpected::Other("other text"), &self))
            }
        }
        deserializer.deserialize_any(Lenient)
    }
}
