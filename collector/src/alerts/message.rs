//! What Slack shows for an incident. Text from devices goes only into plain-text blocks, escaped and cut to length.

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::incidents::{Incident, between};
use super::judge::Subject;
use crate::store::alerting::Evidence;

const HEADER_LIMIT: usize = 150;
const SECTION_LIMIT: usize = 3000;
const ERROR_LIMIT: usize = 500;

pub(super) fn firing(incident: &Incident, evidence: Option<&Evidence>, console: &Url) -> Value {
    let worst = incident.rules.keys().next();
    let title = format!("{}: {}", worst.map_or("Alert", |rule| rule.definition().title), place(&incident.subject));
    let summaries = incident.rules.values().map(String::as_str).collect::<Vec<_>>().join("\n");
    let mut blocks = vec![header(&title)];
    if incident.subject != Subject::default() {
        // The header may be too short for long names.
        let Subject { app, environment, tool } = &incident.subject;
        let tool = if tool.is_empty() { "all" } else { tool };
        blocks.push(plain(&format!("App: {app}\nEnvironment: {}\nTool: {tool}", or_unset(environment)), SECTION_LIMIT));
    }
    blocks.push(plain(&summaries, SECTION_LIMIT));
    if let Some(Evidence { release, error_type, error_message, sessions }) = evidence {
        let (release, error_type) = (or_unset(release), or_unset(error_type));
        let facts =
            format!("Leading release: {release}\nLeading error type: {error_type}\nBrowser sessions hit: {sessions}");
        blocks.push(plain(&facts, SECTION_LIMIT));
        if !error_message.is_empty() {
            blocks.push(plain(&format!("Error: {error_message}"), ERROR_LIMIT));
        }
    }
    let mut runbook = page(console, "runbooks", &[]);
    runbook.set_fragment(worst.map(|rule| rule.name()));
    blocks.push(links(&incident.subject, console, Some(runbook)));
    envelope(&format!("{title}. {summaries}"), &blocks)
}

pub(super) fn resolved(incident: &Incident, console: &Url) -> Value {
    let title = format!("Resolved: {}", place(&incident.subject));
    let lasted = between(incident.since, incident.quiet_since.unwrap_or(incident.since));
    let text = format!("No rule trips any more. It lasted {}.", lasting(lasted));
    envelope(&title, &[header(&title), plain(&text, SECTION_LIMIT), links(&incident.subject, console, None)])
}

pub(super) fn test(console: &Url) -> Value {
    let title = "Test alert from Toolwatch";
    let text = "Nothing is wrong. Real alerts will arrive in this channel; check that the links below open.";
    let runbooks = page(console, "runbooks", &[]);
    envelope(title, &[header(title), plain(text, SECTION_LIMIT), links(&Subject::default(), console, Some(runbooks))])
}

/// `time` to the second, as people write it.
pub(super) fn lasting(time: Duration) -> String {
    humantime::format_duration(Duration::from_secs(time.as_secs())).to_string()
}

fn place(Subject { app, environment, tool }: &Subject) -> String {
    let mut place = match (app.is_empty(), tool.is_empty()) {
        (true, _) => "the Toolwatch collector".to_owned(),
        (false, true) => app.clone(),
        (false, false) => format!("{tool} in {app}"),
    };
    if !environment.is_empty() {
        place += &format!(" ({environment})");
    }
    place
}

fn or_unset(name: &str) -> &str {
    if name.is_empty() { "not set" } else { name }
}

fn links(Subject { app, environment, tool }: &Subject, console: &Url, runbook: Option<Url>) -> Value {
    let calls =
        || page(console, "calls", &[("app", app), ("environment", environment), ("tool", tool), ("since", "1h")]);
    let links = [
        Some(if app.is_empty() { ("Console", page(console, "", &[])) } else { ("Calls", calls()) }),
        (!tool.is_empty()).then(|| ("Tool", page(console, "tool", &[("app", app), ("tool", tool)]))),
        runbook.map(|url| ("Runbook", url)),
    ];
    let mut text = String::new();
    for (label, url) in links.into_iter().flatten() {
        let link = format!("<{}|{label}>  ", url.as_str().replace('&', "&amp;"));
        // Percent-encoding can make a link of long names too long, and Slack would refuse the whole message.
        if text.len() + link.len() <= SECTION_LIMIT {
            text += &link;
        }
    }
    json!({ "type": "section", "text": { "type": "mrkdwn", "text": text.trim_end(), "verbatim": true } })
}

fn page(console: &Url, name: &str, query: &[(&str, &str)]) -> Url {
    let mut url = console.clone();
    url.set_path(&format!("{}/{name}", console.path().trim_end_matches('/')));
    for (key, value) in query.iter().filter(|(_, value)| !value.is_empty()) {
        url.query_pairs_mut().append_pair(key, value);
    }
    url
}

fn envelope(notification: &str, blocks: &[Value]) -> Value {
    json!({ "text": escape(notification, SECTION_LIMIT), "mrkdwn": false, "unfurl_links": false, "blocks": blocks })
}

fn header(text: &str) -> Value {
    json!({ "type": "header", "text": { "type": "plain_text", "text": escape(text, HEADER_LIMIT), "emoji": false } })
}

fn plain(text: &str, limit: usize) -> Value {
    json!({ "type": "section", "text": { "type": "plain_text", "text": escape(text, limit), "emoji": false } })
}

/// Escapes Slack's control characters, in at most `limit` UTF-16 units and without splitting an escape.
fn escape(text: &str, limit: usize) -> String {
    let (mut escaped, mut length) = (String::new(), 0);
    for character in text.chars() {
        let mut buffer = [0; 4];
        let piece = match character {
            '&' => "&amp;",
            '<' => "&lt;",
            '>' => "&gt;",
            other => &*other.encode_utf8(&mut buffer),
        };
        length += piece.encode_utf16().count();
        if length >= limit {
            escaped.push('…');
            break;
        }
        escaped.push_str(piece);
    }
    escaped
}
