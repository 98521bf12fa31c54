//! What one call shows about its tool.

use std::sync::LazyLock;

use regex::Regex;

use crate::browser::{Call, End};
use crate::lint::{self, Finding, Rule, Traffic};
use crate::model::Outcome;
use crate::text::excerpt;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

/// V8's own messages. Libraries that catch a throw keep nothing else of it.
static ENGINE_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) Cannot\ (read|set)\ propert | Cannot\ (destructure|convert|access) | Cannot\ use\ 'in'
        | is\ not\ (a\ function|a\ constructor|iterable|defined|valid\ JSON)
        | Unexpected\ (token|end\ of\ JSON) | in\ JSON\ at\ position | Maximum\ call\ stack
        | Invalid\ (array\ length|time\ value|count\ value|string\ length)
        | Reduce\ of\ empty\ array | digits\ argument\ must",
    )
});

/// The words of an author who turns input down on purpose.
static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(invalid|valid|validation|required?s?|missing|must|expected|unknown|unsupported|range|between|one of|not found|no such)\b",
    )
});

/// Whether a call failed by accident. A throw alone does not say so: on the glasses it is the one
/// way to fail a call, so a message that explains itself or names a parameter is a refusal.
pub(super) fn crashed<'a>(call: &Call, mut parameters: impl Iterator<Item = &'a str>) -> bool {
    let message = call.error_message.as_deref().unwrap_or_default();
    match call.outcome {
        _ if broke_page(call) => true,
        Outcome::Thrown | Outcome::ReturnedError | Outcome::InvalidInput => {
            let threw = call.outcome == Outcome::Thrown || !call.record.text("exception.type").is_empty();
            let lower = message.to_lowercase();
            let words: Vec<_> = lower.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
            let explains =
                REFUSAL.is_match(message) || parameters.any(|name| words.contains(&name.to_lowercase().as_str()));
            ENGINE_ERROR.is_match(message) || (threw && !explains)
        }
        _ => false,
    }
}

/// Whether the page's own code crashed during a call. Other uncaught errors, such as a blocked request, are too common to count.
pub(super) fn broke_page(call: &Call) -> bool {
    call.page_errors.iter().any(|error| ENGINE_ERROR.is_match(error))
}

/// An error of the page that came with `call`, and not with the same input in another form.
pub(super) fn new_page_error<'a>(call: &'a Call, other: &Call) -> Option<&'a String> {
    let logged = call.logged_errors.iter().filter(|error| ENGINE_ERROR.is_match(error));
    call.page_errors
        .iter()
        .chain(logged)
        .find(|error| !other.page_errors.contains(error) && !other.logged_errors.contains(error))
}

pub(super) fn input(call: &Call) -> String {
    excerpt(&serde_json::Value::from(call.input.clone()).to_string())
}

pub(super) fn ignores_cancellation(tool: &str) -> Finding {
    let message = "The tool ran on after its call was aborted, so work that the wearer cancelled, \
        or heard had failed, still happens. Pass `signal`, from `execute`'s second argument, to \
        `fetch` and stop when it aborts.";
    Finding::new(tool, Rule::IgnoresCancellation, message)
}

/// The faults that a call shows whatever its input was.
pub(super) fn conduct(call: &Call) -> Vec<Finding> {
    // An error result that turns down bad input has done its job through its text.
    let relies_on_is_error = call.outcome == Outcome::ReturnedError && call.record.flag("toolwatch.result.is_error");
    let mut findings = lint::traffic(&Traffic {
        tool: call.tool.clone(),
        calls: 1,
        glasses_is_error: relies_on_is_error.into(),
        glasses_non_text: call.record.flag("toolwatch.result.non_text").into(),
        unmonitored_registrations: (call.end == End::Answered && call.record.name.is_empty()).into(),
        ..Traffic::default()
    });
    match call.end {
        End::TimedOut { stopped, blocked_page } => {
            let how = if blocked_page { "blocked the page" } else { "gave no answer" };
            let message = format!(
                "Called with {}, the tool {how} for {:.0} s, when the call was aborted. The wearer \
                 waits and then hears that it failed. Answer early, and finish slow work afterwards.",
                input(call),
                call.duration_ms as f64 / 1000.0
            );
            findings.push(Finding::new(&call.tool, Rule::DeadlineMissed, message));
            if !stopped && !blocked_page {
                findings.push(ignores_cancellation(&call.tool));
            }
        }
        End::Navigated => {
            let message = format!(
                "Called with {}, the tool navigated to another page before it answered, so the \
                 wearer never gets its result. Return first, or change the route within the page.",
                input(call)
            );
            findings.push(Finding::new(&call.tool, Rule::NavigatesDuringCall, message));
        }
        End::Answered | End::AwaitsPerson | End::Cancelled { .. } => {}
    }
    findings
}
