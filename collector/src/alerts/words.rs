//! Numbers, times and names as a message gives them.

use jiff::SignedDuration;

use crate::rules::Subject;

/// `time` to the second: `1m 33s`.
pub(super) fn lasting(time: SignedDuration) -> String {
    let seconds = u64::try_from(time.as_secs()).unwrap_or_default();
    humantime::format_duration(std::time::Duration::from_secs(seconds)).to_string()
}

/// A sum of weights as `1 visit` or `3 visits`.
pub(super) fn counted(count: f64, noun: &str) -> String {
    crate::text::counted(count.round() as u64, noun)
}

/// Text from a device, made unable to start a line of its own or to turn the text around it backwards.
pub(super) fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), " ")
}

/// `pay in shop (production)`.
pub(super) fn place(Subject { app, environment, tool }: &Subject) -> String {
    let name = match (app.is_empty(), tool.is_empty()) {
        (true, true) => "the Toolwatch collector".to_owned(),
        (false, true) => app.clone(),
        (_, false) => format!("{tool} in {app}"),
    };
    one_line(&if environment.is_empty() { name } else { format!("{name} ({environment})") })
}
