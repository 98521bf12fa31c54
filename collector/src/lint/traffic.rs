//! The rules that judge a tool by its calls.

use super::{Finding, Rule, Severity};
use crate::text::counted;

/// Below this many failures the normal approximation says little.
const MIN_AWAY_FAILURES: u64 = 5;
/// One-sided p of 0.005: an app has many tools, and each is tested at every look.
const CRITICAL_Z: f64 = 2.576;

/// One tool's counts over a period.
#[derive(Debug, Clone, Default)]
pub struct Traffic {
    /// The tool's name.
    pub tool: String,
    /// Calls of any outcome.
    pub calls: u64,
    /// Registrations.
    pub registrations: u64,
    /// Registrations that the SDK could not wrap.
    pub unmonitored_registrations: u64,
    /// Registrations that a library took and the browser does not list.
    pub unlisted_registrations: u64,
    /// Calls on glasses whose result had `isError`.
    pub glasses_is_error: u64,
    /// Calls on glasses whose `content` held more than text.
    pub glasses_non_text: u64,
    /// Calls that were `ok` although validation failed.
    pub accepted_invalid: u64,
    /// Successes after the deadline, where the tool is not read-only and the device enforces the deadline.
    pub late_successes: u64,
    /// The same on other devices, where the agent still got the answer.
    pub slow_successes: u64,
    /// Calls on the route that registered the tool.
    pub home_calls: u64,
    /// Those of them that failed.
    pub home_failures: u64,
    /// Calls on any other route.
    pub away_calls: u64,
    /// Those of them that failed.
    pub away_failures: u64,
    /// Whether the app declared `routes` or `isCurrent`.
    pub scoped: bool,
}

/// Judges one tool's traffic.
pub fn traffic(seen: &Traffic) -> Vec<Finding> {
    // The calls of an unmonitored tool are invisible, not absent. An unlisted one has its own finding.
    let unused = seen.calls == 0 && seen.unmonitored_registrations + seen.unlisted_registrations == 0;
    let counts = [
        (
            Rule::IsErrorIgnored,
            seen.glasses_is_error,
            "call",
            "on glasses returned `isError`, which Meta AI drops, so the wearer may hear that a \
             failed request worked. Throw, or return JSON with `error`, `message` and `next_action`.",
        ),
        (
            Rule::ContentIgnored,
            seen.glasses_non_text,
            "call",
            "on glasses returned `content` that is not text. Meta AI reads only text entries, so \
             the wearer hears nothing of the rest. Put the answer in text, and show images on the page.",
        ),
        (
            Rule::NeverCalled,
            if unused { seen.registrations } else { 0 },
            "registration",
            "led to no call. Either wearers do not ask for this, or the assistant does not match \
             their words to it. Describe it in the words that they use, or remove it.",
        ),
        (
            Rule::Unmonitored,
            seen.unmonitored_registrations,
            "registration",
            "could not be monitored, so wearers can meet failures that nobody sees. Start the SDK \
             before the tool is registered, or register `watch.wrap(tool)`.",
        ),
        (
            Rule::RegistrationCaptured,
            seen.unlisted_registrations,
            "registration",
            "went to a library and never reached the browser, so its agent cannot see the tool. \
             @mcp-b/global 2.3 does this. Upgrade it, or install a polyfill only where there is no context.",
        ),
        (
            Rule::AcceptsInvalidInput,
            seen.accepted_invalid,
            "call",
            "succeeded on input that the schema forbids, so the wearer got a confident answer to a \
             garbled request. No host enforces the schema: validate in `execute`.",
        ),
        (
            Rule::LateSuccess,
            seen.late_successes,
            "call",
            "succeeded after the deadline. The wearer heard that it failed, yet it happened, and \
             they may ask again. Stop when the signal aborts, and make a repeat harmless.",
        ),
    ];
    let mut findings: Vec<_> = counts
        .into_iter()
        .filter(|(_, count, ..)| *count > 0)
        .map(|(rule, count, noun, text)| Finding::new(&seen.tool, rule, format!("{} {text}", counted(count, noun))))
        .collect();

    if seen.slow_successes > 0 {
        let message = format!(
            "{} succeeded after the deadline on a device that waits for the answer. Such a call would time \
             out on the glasses and still take effect. Answer sooner, or stop when the signal aborts.",
            counted(seen.slow_successes, "call")
        );
        findings.push(Finding { severity: Severity::Warning, ..Finding::new(&seen.tool, Rule::LateSuccess, message) });
    }
    if !seen.scoped && fails_more_away(seen) {
        let message = format!(
            "{} of {} calls failed away from the route that registered the tool, against {} of {} on \
             it. The wearer is probably offered it after its screen has gone. Abort its registration \
             when the screen closes, or declare its `routes`.",
            seen.away_failures, seen.away_calls, seen.home_failures, seen.home_calls
        );
        findings.push(Finding::new(&seen.tool, Rule::SuspectedStale, message));
    }
    findings
}

/// A two-proportion z-test with Yates's continuity correction.
fn fails_more_away(seen: &Traffic) -> bool {
    if seen.away_failures < MIN_AWAY_FAILURES || seen.home_calls == 0 || seen.away_calls == 0 {
        return false;
    }
    let (home, away) = (seen.home_calls as f64, seen.away_calls as f64);
    let (home_failed, away_failed) = (seen.home_failures as f64, seen.away_failures as f64);
    let pooled = (home_failed + away_failed) / (home + away);
    let spread = 1.0 / home + 1.0 / away;
    let gap = away_failed / away - home_failed / home - spread / 2.0;
    gap > CRITICAL_Z * (pooled * (1.0 - pooled) * spread).sqrt()
}
