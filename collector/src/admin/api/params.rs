//! The query string. An empty value counts as absent, and a name that no one takes is refused, so
//! that a misspelt filter cannot pass for an answer.

use std::fmt::Display;
use std::str::FromStr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use jiff::{SignedDuration, Timestamp};
use strum::IntoEnumIterator;

use super::{ApiError, State};
use crate::model::{Device, Outcome};
use crate::store::read::Scope;

pub(super) struct Params {
    given: Vec<(String, String)>,
    taken: Vec<&'static str>,
    now: Timestamp,
    raw_since: Timestamp,
}

impl FromRequestParts<State> for Params {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, ApiError> {
        let query = parts.uri.query().unwrap_or_default();
        let mut given: Vec<_> =
            url::form_urlencoded::parse(query.as_bytes()).into_owned().filter(|(_, value)| !value.is_empty()).collect();
        given.sort();
        if let Some(pair) = given.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(ApiError::BadRequest(format!("{}: given twice", pair[0].0)));
        }
        let now = Timestamp::now();
        let kept = SignedDuration::from_hours(24 * i64::from(state.config.retention.calls_days));
        let raw_since = now.checked_sub(kept).unwrap_or_default();
        Ok(Self { given, taken: Vec::new(), now, raw_since })
    }
}

pub(super) fn invalid(name: &str, value: &str, expected: impl Display) -> ApiError {
    ApiError::BadRequest(format!("{name}: {value:?} is not {expected}"))
}

fn choice<T: FromStr + IntoEnumIterator + Display>(name: &str, value: &str) -> Result<T, ApiError> {
    value.parse().map_err(|_| {
        let all: Vec<_> = T::iter().map(|known| known.to_string()).collect();
        invalid(name, value, format_args!("one of {}", all.join(", ")))
    })
}

pub(super) fn error_group(name: &str, value: &str) -> Result<u64, ApiError> {
    let mut bytes = [0; 8];
    match hex::decode_to_slice(value, &mut bytes).map(|()| u64::from_be_bytes(bytes)) {
        Ok(group) if group != 0 => Ok(group),
        _ => Err(invalid(name, value, "an error group's 16 hex digits")),
    }
}

impl Params {
    pub(super) fn optional(&mut self, name: &'static str) -> Option<String> {
        self.taken.push(name);
        let index = self.given.iter().position(|(given, _)| given == name)?;
        Some(self.given.remove(index).1)
    }

    pub(super) fn text(&mut self, name: &'static str) -> String {
        self.optional(name).unwrap_or_default()
    }

    pub(super) fn required(&mut self, name: &'static str) -> Result<String, ApiError> {
        self.optional(name).ok_or_else(|| ApiError::BadRequest(format!("{name}: required")))
    }

    pub(super) fn choice<T: FromStr + IntoEnumIterator + Display>(
        &mut self,
        name: &'static str,
    ) -> Result<Option<T>, ApiError> {
        self.optional(name).map(|value| choice(name, &value)).transpose()
    }

    pub(super) fn outcomes(&mut self) -> Result<Vec<Outcome>, ApiError> {
        self.text("outcome").split_terminator(',').map(|value| choice("outcome", value.trim())).collect()
    }

    pub(super) fn limit(&mut self, default: usize, most: usize) -> Result<usize, ApiError> {
        let Some(value) = self.optional("limit") else {
            return Ok(default);
        };
        let limit = value.parse().ok().filter(|limit| (1..=most).contains(limit));
        limit.ok_or_else(|| invalid("limit", &value, format_args!("a whole number from 1 to {most}")))
    }

    fn time(&mut self, name: &'static str) -> Result<Option<Timestamp>, ApiError> {
        let Some(value) = self.optional(name) else {
            return Ok(None);
        };
        if let Ok(ago) = humantime::parse_duration(&value) {
            return Ok(Some(self.now.checked_sub(ago).unwrap_or_default()));
        }
        // An offset's unescaped "+" arrives as a space.
        let time = value.parse().or_else(|_| value.replace(' ', "+").parse());
        let expected = "a duration such as 15m, 24h or 7d, or a time such as 2026-01-31T09:00:00Z";
        time.map(Some).map_err(|_| invalid(name, &value, expected))
    }

    /// The range and the filters that every question about traffic takes, but for the tool.
    pub(super) fn app_scope(&mut self) -> Result<Scope, ApiError> {
        let (since, until) = (self.time("since")?, self.time("until")?);
        let day_before = until.unwrap_or(self.now).checked_sub(SignedDuration::from_hours(24));
        let since = since.unwrap_or(day_before.unwrap_or(Timestamp::MIN));
        if until.is_some_and(|until| until <= since) {
            return Err(ApiError::BadRequest("until: must be later than since".into()));
        }
        Ok(Scope {
            app: self.text("app"),
            environment: self.text("environment"),
            tool: String::new(),
            release: self.text("release"),
            device: self.choice::<Device>("device")?.map(|device| device.to_string()).unwrap_or_default(),
            since,
            until,
            raw_since: self.raw_since,
        })
    }

    pub(super) fn scope(&mut self) -> Result<Scope, ApiError> {
        Ok(Scope { tool: self.text("tool"), ..self.app_scope()? })
    }

    /// For a route that takes nothing but a scope.
    pub(super) fn into_scope(mut self) -> Result<Scope, ApiError> {
        let scope = self.scope()?;
        self.finish().map(|()| scope)
    }

    pub(super) fn finish(self) -> Result<(), ApiError> {
        match self.given.first() {
            None => Ok(()),
            Some((name, _)) => Err(ApiError::BadRequest(format!(
                "{name}: no such parameter; this route takes {}",
                self.taken.join(", ")
            ))),
        }
    }
}
