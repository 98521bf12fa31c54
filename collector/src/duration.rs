//! Durations as people type them, such as `90s` or `1h 30m`. Use it with `#[serde(with = "crate::duration")]`.

use std::time::Duration;

use anyhow::{Context, ensure};
pub use humantime_serde::serialize;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// Reads a duration. Units may be in capitals, but for `M`, which is months to some and minutes to others.
pub fn parse(text: &str) -> anyhow::Result<Duration> {
    ensure!(
        !text.split(|c: char| !c.is_alphabetic()).any(|unit| unit == "M"),
        "{text:?} could mean minutes or months; write \"m\" for minutes, or \"months\""
    );
    humantime::parse_duration(&text.trim().to_lowercase())
        .with_context(|| format!("{text:?} is not a duration, such as \"90s\", \"5m\" or \"2h\""))
}

/// Reads a duration from a file.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    const NO_UNIT: &str = "a duration is a number with its unit, in quotes, such as \"90s\"";
    parse(&String::deserialize(deserializer).map_err(|_| D::Error::custom(NO_UNIT))?).map_err(D::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn capitals_are_read_unless_they_are_ambiguous() {
        for (text, seconds) in [("5m", 300), (" 30S ", 30), ("1H 30m", 5400), ("5 Min", 300), ("2D", 172_800)] {
            assert_eq!(parse(text).unwrap().as_secs(), seconds, "{text}");
        }
        for text in ["5M", "5 M", "1H30M", "5M30s"] {
            assert!(parse(text).unwrap_err().to_string().contains("minutes or months"), "{text}");
        }
    }
}
