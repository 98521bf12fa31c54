//! Scrubs a tool's descriptor, which apps sometimes build from a user's data. It stays JSON of the same shape.

use serde_json::Value;

use super::names::Words;
use super::text::{Kind, scrub};
use crate::model::Text;

const MAX_DESCRIPTOR: usize = 64 << 10;
/// A longer one is not even parsed.
const MAX_READ: usize = 4 * MAX_DESCRIPTOR;

/// The longest list and string that are kept.
#[derive(Clone, Copy)]
struct Room {
    entries: usize,
    bytes: usize,
}

/// Scrubs `text`. One that is too long loses the ends of its lists and strings, or else all.
pub(super) fn descriptor(text: &mut Text) {
    if text.len() > MAX_READ {
        return *text = Text::default();
    }
    let Ok(sent) = serde_json::from_str::<Value>(text) else {
        return scrub(text, Kind::Prose, MAX_DESCRIPTOR);
    };
    for room in [Room { entries: usize::MAX, bytes: MAX_READ }, Room { entries: 100, bytes: 2048 }] {
        let mut value = sent.clone();
        walk(&mut value, "", room);
        let scrubbed = if value == sent { text.to_string() } else { value.to_string() };
        if scrubbed.len() <= MAX_DESCRIPTOR {
            return *text = scrubbed.into();
        }
    }
    *text = Text::default();
}

fn scrubbed(string: String, room: Room) -> String {
    let mut text = string.into();
    scrub(&mut text, Kind::Prose, room.bytes);
    text.into_owned()
}

/// `name` is the key under which `value` stands.
fn walk(value: &mut Value, name: &str, room: Room) {
    match value {
        // A pattern only looks like text, and scrubbing would break it.
        Value::String(_) if name == "pattern" => {}
        Value::String(string) => *string = scrubbed(std::mem::take(string), room),
        Value::Array(items) => {
            items.truncate(room.entries);
            items.iter_mut().for_each(|item| walk(item, name, room));
        }
        Value::Object(fields) => {
            let is_credential = Words::of(name).credential().is_some();
            for (key, mut field) in std::mem::take(fields) {
                if is_credential && matches!(&*key, "default" | "const" | "example" | "examples") {
                    hide(&mut field);
                } else {
                    walk(&mut field, &key, room);
                }
                fields.insert(scrubbed(key, room), field);
            }
        }
        _ => {}
    }
}

/// Hides the values that a credential's schema gives for it.
fn hide(value: &mut Value) {
    match value {
        Value::String(string) if !string.is_empty() => *string = "[token]".to_owned(),
        Value::Array(items) => items.iter_mut().for_each(hide),
        Value::Object(fields) => fields.values_mut().for_each(hide),
        _ => {}
    }
}
