//! One call of a tool, made as an agent makes it.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::time::Instant;

use super::observed::{Observed, Tool, exception, text};
use super::page::Page;
use super::record::Record;
use super::settings::Profile;
use crate::model::{DEFAULT_DEADLINE_MS, Outcome, Validation};
use crate::text::excerpt;

pub(crate) type Input = Map<String, Value>;

/// How long the page gets to react to an abort, and the SDK to report.
const GRACE: Duration = Duration::from_secs(1);
/// The result of a call that awaits a person, in the words that suites of `webmcp-evals` expect.
const PENDING_FORM: &str = "pending form submission";

/// How the wait for a call ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum End {
    Answered,
    Navigated,
    /// It filled in a form, which a person has yet to submit.
    AwaitsPerson,
    /// The time ran out. `stopped` says whether the tool then heeded the abort.
    TimedOut {
        stopped: bool,
        blocked_page: bool,
    },
    /// We cancelled it on purpose, and it ran on for this long.
    Cancelled {
        ran_on: Duration,
    },
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Call {
    pub(crate) tool: String,
    pub(crate) input: Input,
    pub(crate) outcome: Outcome,
    pub(crate) validation: Validation,
    pub(crate) duration_ms: u64,
    pub(crate) error_message: Option<String>,
    /// What the page threw, uncaught, from the start of the call until it had come to rest.
    pub(crate) page_errors: Vec<String>,
    /// The errors that it logged in that time.
    #[serde(skip)]
    pub(crate) logged_errors: Vec<String>,
    /// What the caller was told, where the call failed for the host too.
    #[serde(skip)]
    pub(crate) rejection: Option<String>,
    /// Kept out of reports, which end up in CI logs: it may be a signed-in user's data.
    #[serde(skip)]
    pub(crate) result: Value,
    #[serde(skip)]
    pub(crate) end: End,
    #[serde(skip)]
    pub(crate) started: jiff::Timestamp,
    /// The address of the page on which the call began.
    #[serde(skip)]
    pub(crate) page: String,
    /// What the SDK reported; empty where it could not see the call.
    #[serde(skip)]
    pub(crate) record: Record,
}

impl Call {
    /// The outcome and its message, for a reader.
    pub(crate) fn summary(&self) -> String {
        let message = self.error_message.as_ref().map(|message| format!(": {}", excerpt(message)));
        let thrown = self.page_errors.first().map(|error| format!(", and the page threw {}", excerpt(error)));
        format!("{}{}{}", self.outcome, message.unwrap_or_default(), thrown.unwrap_or_default())
    }
}

/// A cancel part of the way through a call.
#[derive(Clone, Copy)]
pub(crate) struct Cancel {
    pub(crate) after: Duration,
    /// How long to watch the tool afterwards.
    pub(crate) watch: Duration,
}

impl Page {
    pub(crate) async fn call(&mut self, tool: &Tool, input: Input, cancel: Option<Cancel>) -> anyhow::Result<Call> {
        let name = &tool.descriptor.name;
        let limit = match (cancel, self.settings.profile) {
            (Some(cancel), _) => cancel.after,
            _ if tool.awaits_person() => GRACE,
            (None, Profile::Meta) => Duration::from_millis(DEFAULT_DEADLINE_MS.into()),
            (None, Profile::Chrome) => self.settings.timeout,
        };
        let (document, first_record) = (self.seen.document, self.seen.records.len());
        let page = self.seen.url.clone();
        self.seen.wound_down.clear();
        self.seen.logged.clear();
        let first_error = self.seen.errors.len();
        self.background.0.extend(self.seen.errors[self.background.1..].iter().cloned());

        let (started, clock) = (jiff::Timestamp::now(), Instant::now());
        let invoke = json!({ "frameId": tool.frame, "toolName": name, "input": input });
        let id = text(&self.command("WebMCP.invokeTool", invoke).await?["invocationId"]);
        let over = |seen: &Observed| seen.responses.contains_key(&id) || seen.document != document;
        self.until(limit.saturating_sub(clock.elapsed()), over).await?;
        let duration = clock.elapsed();

        let response = self.seen.responses.remove(&id);
        let end = match (&response, cancel) {
            (Some(_), _) => End::Answered,
            _ if self.seen.document != document => End::Navigated,
            _ if tool.awaits_person() => End::AwaitsPerson,
            (None, Some(Cancel { watch, .. })) => {
                End::Cancelled { ran_on: self.abort(&id, name, watch).await?.0.unwrap_or(watch) }
            }
            (None, None) => {
                let (ran_on, blocked_page) = self.abort(&id, name, GRACE).await?;
                End::TimedOut { stopped: ran_on.is_some(), blocked_page }
            }
        };
        let reported =
            |seen: &Observed| seen.records[first_record..].iter().find(|record| record.is_call_of(name)).cloned();
        self.until(GRACE, |seen| reported(seen).is_some()).await?;
        let record = reported(&self.seen).unwrap_or_default();

        // The browser makes up an answer for a call whose page has gone.
        let end = if record.text("toolwatch.outcome") == Outcome::Abandoned.as_str() { End::Navigated } else { end };
        let mut response = response.unwrap_or_default();
        if end == End::AwaitsPerson {
            response = json!({ "output": PENDING_FORM });
        }
        let failed = response["status"] == "Error";
        let rejection = failed.then(|| exception(&response));

        // What a call sets off, such as a render or a timer that navigates, is not the next call's doing.
        if end == End::Answered && !self.seen.leaving && self.seen.document == document {
            // This fails where the page goes away meanwhile.
            _ = self.ask("rest", Value::Null).await;
        }
        let is_news = |error: &&String| !self.background.0.contains(*error) && Some(*error) != rejection.as_ref();
        let page_errors = self.seen.errors[first_error..].iter().filter(is_news).take(3).cloned().collect();
        self.background.1 = self.seen.errors.len();
        let logged_errors = std::mem::take(&mut self.seen.logged);
        if self.seen.leaving || self.seen.document != document || self.seen.promises > 0 {
            self.settle().await?;
        }

        let outcome = match (end, record.text("toolwatch.outcome").parse()) {
            // The host's deadline holds whatever the app told the SDK.
            (End::TimedOut { .. }, _) => Outcome::DeadlineMissed,
            (_, Ok(outcome)) => outcome,
            (End::Navigated, _) => Outcome::Abandoned,
            (End::Cancelled { .. }, _) => Outcome::Cancelled,
            (End::Answered, _) if failed => Outcome::Thrown,
            (End::Answered | End::AwaitsPerson, _) => Outcome::Ok,
        };
        let error_message = match record.text("exception.message") {
            "" if failed => rejection.clone(),
            // The app has turned the SDK's messages off.
            "" if matches!(outcome, Outcome::ReturnedError | Outcome::InvalidInput) => {
                response.get("output").map(Value::to_string)
            }
            "" => None,
            message => Some(message.to_owned()),
        };
        Ok(Call {
            tool: name.clone(),
            input,
            outcome,
            validation: record.text("toolwatch.validation").parse().unwrap_or(Validation::Unchecked),
            duration_ms: duration.as_millis() as u64,
            error_message,
            page_errors,
            logged_errors,
            rejection,
            result: response.get_mut("output").map(Value::take).unwrap_or_default(),
            end,
            started,
            page,
            record,
        })
    }

    /// Aborts a call. Gives how long the tool ran on, if it ended while we watched, and whether it
    /// held the page's thread and had to be interrupted.
    async fn abort(&mut self, id: &str, tool: &str, watch: Duration) -> anyhow::Result<(Option<Duration>, bool)> {
        let cancel = json!({ "invocationId": id });
        // A refusal means that the call ended a moment ago.
        match self.command_within(watch.max(GRACE * 2), "WebMCP.cancelInvocation", cancel).await {
            Err(_) => return Ok((Some(Duration::ZERO), false)),
            Ok(None) => {
                self.command("Runtime.terminateExecution", json!({})).await?;
                return Ok((None, true));
            }
            Ok(Some(_)) => {}
        }
        let ran_on = |seen: &Observed| {
            let (_, millis) = seen.wound_down.iter().find(|(name, _)| name == tool)?;
            Duration::try_from_secs_f64(millis / 1000.0).ok()
        };
        self.until(watch, |seen| ran_on(seen).is_some()).await?;
        Ok((ran_on(&self.seen), false))
    }
}
