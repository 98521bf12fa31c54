//! Reads files of steps or cases, in YAML or JSON, so that every mistake is named with its line.

use std::fmt;
use std::path::Path;

use anyhow::{anyhow, ensure};
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// Reads the text of the file at `path`.
pub(crate) fn parse<T: DeserializeOwned>(text: &str, path: &Path) -> anyhow::Result<T> {
    ensure!(!text.trim().is_empty(), "the file is empty");
    // The YAML parser reads most JSON, but not an emoji that is escaped as a surrogate pair.
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        return Ok(serde_json::from_str(text)?);
    }
    serde_norway::from_str(text).map_err(|error| {
        let line = error.location().and_then(|at| text.lines().nth(at.line().saturating_sub(1))).unwrap_or_default();
        let hint = match line {
            _ if line.contains(" ${") => "; put \"${...}\" in quotes",
            _ if line.trim_start_matches(' ').starts_with('\t') => "; indent with spaces, not tabs",
            _ => "",
        };
        anyhow!("{error}{hint}")
    })
}

/// Reads a map as `Written`, and converts it. Only an error raised inside a visitor carries the map's own line.
pub(crate) fn checked_map<'de, D: Deserializer<'de>, Written: Deserialize<'de>, T>(
    deserializer: D,
    expected: &'static str,
    convert: fn(Written) -> Result<T, String>,
) -> Result<T, D::Error> {
    struct Checked<Written, T>(&'static str, fn(Written) -> Result<T, String>);
    impl<'de, Written: Deserialize<'de>, T> Visitor<'de> for Checked<Written, T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(self.0)
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
            self.1(Written::deserialize(MapAccessDeserializer::new(map))?).map_err(A::Error::custom)
        }
    }
    deserializer.deserialize_map(Checked(expected, convert))
}

/// Keeps a `null`, which serde would take for a missing key: `result: null` expects null.
pub(crate) fn even_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}
