//! Which of a provider's refusals are worth another try, and when.
//!
//! OpenAI and Anthropic both retry a lost connection, a timeout, 408, 409, 429 and 5xx, with a
//! doubling pause or the one that `Retry-After` names. A 429 for a spent budget does not pass.

use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;
use url::Url;

use super::wire::Unusable;
use crate::text::excerpt;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A provider that asks for more than this means a daily quota.
const LONGEST_ASKED_PAUSE: Duration = Duration::from_secs(300);
const TRIES: u32 = 5;
/// Enough for the pauses to outlast a limit per minute.
const TRIES_WHEN_LIMITED: u32 = 9;
const TRIES_WHEN_UNUSABLE: u32 = 3;
const BUDGET_SPENT: [&str; 4] = ["insufficient_quota", "credit_balance", "spend_limit", "billing"];

/// A request that gave no answer. Each text follows the model's name.
pub(super) enum Setback {
    Passing {
        cause: String,
        tries: u32,
        asked: Option<Duration>,
    },
    /// The provider answered, but with nothing to judge. Another sample may do.
    Unusable(String),
    /// This request will never be taken.
    Rejected(String),
    /// No request will be.
    Lasting(String),
}

impl Setback {
    pub(super) fn unreached(url: &Url, error: reqwest::Error) -> Self {
        // The rest of the address may hold a password.
        let origin = url.origin().ascii_serialization();
        let cause = if error.is_timeout() && !error.is_connect() {
            "gave no answer in time (--model-timeout)".to_owned()
        } else {
            format!("could not be reached at {origin}: {}", anyhow::Error::new(error.without_url()).root_cause())
        };
        Self::Passing { cause, tries: TRIES, asked: None }
    }

    pub(super) fn unusable(url: &Url, why: Unusable) -> Self {
        match why {
            Unusable::Filtered => Self::Unusable("was stopped by its provider's safety filter".into()),
            Unusable::CutShort => Self::Unusable("reached its limit on tokens before it had answered".into()),
            Unusable::Foreign => Self::Passing {
                cause: format!("got no model's answer from {}; check the base URL", url.origin().ascii_serialization()),
                tries: TRIES_WHEN_UNUSABLE,
                asked: None,
            },
        }
    }

    pub(super) fn of(status: StatusCode, headers: &HeaderMap, body: &Value, key_variable: &str) -> Self {
        // Gemini wraps its error in a list, and Ollama's may be bare text.
        let error = &body.get(0).unwrap_or(body)["error"];
        // A gateway that has already sent its 200 gives the true status in the body.
        let inner = error["code"].as_u64().filter(|_| status.is_success());
        let status = inner.unwrap_or(if status.is_success() { 500 } else { status.as_u16().into() });
        let said = excerpt(error["message"].as_str().or(error.as_str()).unwrap_or_default());
        let cause = format!("answered {status}{}{said}", if said.is_empty() { "" } else { ": " });
        let codes = format!("{} {} {}", error["code"], error["type"], error["details"]["error_code"]);
        let asked = asked_pause(headers, error);
        let should_retry = headers.get("x-should-retry").map(|value| value == "true");
        match status {
            // OpenAI's message quotes a part of the key.
            401 => Self::Lasting(format!("answered 401: it did not take the key in {key_variable}")),
            300..=399 | 404 => Self::Lasting(format!("{cause}; check the model's name and the base URL")),
            402 | 403 => Self::Lasting(cause),
            _ if BUDGET_SPENT.iter().any(|code| codes.contains(code)) => Self::Lasting(cause),
            _ if asked.is_some_and(|pause| pause > LONGEST_ASKED_PAUSE) => Self::Lasting(cause),
            _ if should_retry == Some(false) => Self::Rejected(cause),
            429 => Self::Passing { cause, tries: TRIES_WHEN_LIMITED, asked },
            408 | 409 | 500.. => Self::Passing { cause, tries: TRIES, asked },
            _ if should_retry == Some(true) => Self::Passing { cause, tries: TRIES, asked },
            _ => Self::Rejected(cause),
        }
    }

    pub(super) fn cause(&self) -> &str {
        match self {
            Self::Passing { cause, .. } | Self::Unusable(cause) | Self::Rejected(cause) | Self::Lasting(cause) => cause,
        }
    }

    /// How long to wait after `tried` tries; `None` to give up.
    pub(super) fn pause(&self, tried: u32) -> Option<Duration> {
        let (tries, asked) = match self {
            Self::Passing { tries, asked, .. } => (*tries, *asked),
            Self::Unusable(_) => (TRIES_WHEN_UNUSABLE, None),
            Self::Rejected(_) | Self::Lasting(_) => return None,
        };
        let doubled = || (FIRST_PAUSE * (1 << (tried - 1))).min(LONGEST_PAUSE);
        // Trials that were refused together should not come back together.
        (tried < tries).then(|| asked.unwrap_or_else(doubled).mul_f64(1.0 + fastrand::f64() / 4.0))
    }
}

fn asked_pause(headers: &HeaderMap, error: &Value) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let date = || {
        let time = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        Some(time.duration_since(jiff::Timestamp::now()).as_secs_f64().max(0.0))
    };
    let gemini = || {
        error["details"]
            .as_array()?
            .iter()
            .find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok())
    };
    let millis = header("retry-after-ms").and_then(|text| text.parse::<f64>().ok());
    let seconds = millis
        .map(|millis| millis / 1000.0)
        .or_else(|| header("retry-after")?.parse().ok())
        .or_else(date)
        .or_else(gemini);
    Duration::try_from_secs_f64(seconds?).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_pause_is_the_one_asked_for_and_a_spent_budget_gets_none() {
        let gemini =
            json!([{ "error": { "message": "Check your plan and billing.", "details": [{ "retryDelay": "17s" }] } }]);
        for (status, header, body, least) in [
            (429, Some(("retry-after", "7")), Value::Null, Some(7.0)),
            (429, Some(("retry-after-ms", "250")), Value::Null, Some(0.25)),
            (503, Some(("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT")), Value::Null, Some(0.0)),
            (429, None, gemini, Some(17.0)),
            (529, None, Value::Null, Some(0.5)),
            (200, None, json!({ "error": { "code": 502 } }), Some(0.5)),
            (429, Some(("retry-after", "86400")), Value::Null, None),
            (429, None, json!({ "error": { "code": "insufficient_quota" } }), None),
            (500, Some(("x-should-retry", "false")), Value::Null, None),
            (400, None, Value::Null, None),
        ] {
            let headers =
                header.into_iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            let setback = Setback::of(StatusCode::from_u16(status).unwrap(), &headers, &body, "KEY");
            let pause = setback.pause(1).map(|pause| pause.as_secs_f64());
            assert!(
                pause >= least && pause <= least.map(|least| least * 1.25),
                "{status} {header:?} {body}: {pause:?}"
            );
            assert_eq!(setback.pause(TRIES_WHEN_LIMITED), None);
        }
    }
}
