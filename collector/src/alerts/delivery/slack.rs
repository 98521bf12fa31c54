//! A message as Slack's blocks. Text from devices goes only into plain-text blocks, escaped and cut to length.

use serde_json::{Value, json};
use url::Url;

use super::message::Message;
use crate::alerts::links::base;

const HEADER_LIMIT: usize = 150;
const SECTION_LIMIT: usize = 3000;

pub(super) fn body(message: &Message, console: &Url) -> Value {
    let paragraphs = Vec::from_iter(message.paragraphs().iter().map(|lines| lines.join("\n")));
    let first = message.first();
    let summary = first.trip(first.headline()).filter(|_| message.event.is_alarm()).map(|trip| &trip.finding.summary);
    blocks(&message.title(), summary, &paragraphs, &message.links(console))
}

pub(super) fn test(console: &Url) -> Value {
    let text = "Nothing is wrong. Real alerts will arrive in this channel; check that the links below open.";
    let links = [("Alerts", "alerts"), ("Runbooks", "runbooks")]
        .map(|(label, page)| (label, format!("{}/{page}", base(console))));
    blocks("Test alert from Toolwatch", None, &[text.to_owned()], &links)
}

/// `summary` follows the title in a notification.
fn blocks(title: &str, summary: Option<&String>, paragraphs: &[String], links: &[(&str, String)]) -> Value {
    let plain = |kind, text: &str, limit| json!({ "type": kind, "text": { "type": "plain_text", "text": escape(text, limit), "emoji": false } });
    let mut blocks = vec![plain("header", title, HEADER_LIMIT)];
    blocks.extend(paragraphs.iter().map(|text| plain("section", text, SECTION_LIMIT)));
    let mut text = String::new();
    for (label, url) in links {
        let link = format!("<{}|{label}>  ", url.replace('&', "&amp;"));
        // Percent-encoding can make a link of long names too long, and Slack would refuse the whole message.
        if text.len() + link.len() <= SECTION_LIMIT {
            text += &link;
        }
    }
    blocks.push(json!({ "type": "section", "text": { "type": "mrkdwn", "text": text.trim_end(), "verbatim": true } }));
    blocks.retain(|block| block["text"]["text"] != "");
    let notification = summary.map_or_else(|| title.to_owned(), |summary| format!("{title}. {summary}"));
    json!({ "text": escape(&notification, SECTION_LIMIT), "mrkdwn": false, "unfurl_links": false, "blocks": blocks })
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
