//! The time range that `since` and `until` name, in the API and in the console's addresses.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) enum Moment {
    Ago(std::time::Duration),
    At(Timestamp),
}

impl TryFrom<String> for Moment {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if let Ok(ago) = humantime::parse_duration(&text) {
            return Ok(Self::Ago(ago));
        }
        // An offset's unescaped "+" arrives as a space.
        let time = text.parse().or_else(|_| text.replace(' ', "+").parse());
        time.map(Self::At).map_err(|_| {
            format!("{text:?} is not a duration such as 15m, 24h or 7d, or a time such as 2026-01-31T09:00:00Z")
        })
    }
}

/// The start and the end, if there is one. By default the start is a day before the end.
pub(super) fn resolve(since: Option<Moment>, until: Option<Moment>, now: Timestamp) -> (Timestamp, Option<Timestamp>) {
    let time = |moment| match moment {
        Moment::Ago(ago) => now.checked_sub(ago).unwrap_or_default(),
        Moment::At(time) => time,
    };
    let until = until.map(time);
    let day_before = until.unwrap_or(now).checked_sub(SignedDuration::from_hours(24));
    (since.map_or(day_before.unwrap_or(Timestamp::MIN), time), until)
}
