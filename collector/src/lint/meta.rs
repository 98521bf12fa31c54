//! What Meta AI keeps of a descriptor, after Meta's developer material.

use serde_json::{Map, Value, json};

use super::Descriptor;
use crate::text::excerpt;

pub(super) const NAME_CHARS: usize = 57;
pub(super) const DESCRIPTION_CHARS: usize = 1024;
pub(super) const PARAMETER_DESCRIPTION_CHARS: usize = 256;
pub(super) const RESERVED_NAMES: [&str; 7] =
    ["openUrl", "goBack", "goForward", "reload", "getCurrentUrl", "getPageTitle", "getPageText"];

/// The first `chars` characters.
pub(super) fn cut(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}

/// The descriptor as it reaches the assistant: texts cut, and of the schema only `required`
/// and each top-level property's `type` and `description`.
pub fn as_meta_receives(tool: &Descriptor) -> Value {
    let mut properties = Map::new();
    for parameter in tool.parameters() {
        let mut kept = Map::new();
        if let Some(types) = parameter.schema.get("type") {
            kept.insert("type".into(), types.clone());
        }
        let description = cut(parameter.description(), PARAMETER_DESCRIPTION_CHARS);
        if !description.is_empty() {
            kept.insert("description".into(), description.into());
        }
        properties.insert(parameter.name.into(), kept.into());
    }
    json!({
        "name": cut(&tool.name, NAME_CHARS),
        "description": cut(&tool.description, DESCRIPTION_CHARS),
        "inputSchema": {
            "type": "object",
            "properties": properties,
            "required": tool.required().collect::<Vec<_>>(),
        },
    })
}

/// Why the glasses would not offer a tool at all, given those that were registered before it.
pub fn why_meta_drops(tool: &Descriptor, earlier: &[Descriptor]) -> Option<String> {
    if RESERVED_NAMES.contains(&tool.name.as_str()) {
        return Some("the glasses reserve its name".into());
    }
    let rival = earlier.iter().find(|other| cut(&other.name, NAME_CHARS) == cut(&tool.name, NAME_CHARS))?;
    Some(format!("the glasses cannot tell its name from {}", rival.name))
}

/// Each part of a descriptor that [`as_meta_receives`] leaves out, for a reader.
pub fn what_meta_drops(tool: &Descriptor) -> Vec<String> {
    let past =
        |what: &str, text: &str, limit| (cut(text, limit) != text).then(|| format!("{what} past {limit} characters"));
    let keywords = |schema: &Value, kept: &[&str]| -> Vec<String> {
        let lost = schema.as_object().into_iter().flatten().filter(|(key, _)| !kept.contains(&key.as_str()));
        lost.map(|(key, value)| format!("{key} {}", excerpt(&value.to_string()))).collect()
    };
    let mut lost: Vec<_> = past("its name", &tool.name, NAME_CHARS).into_iter().collect();
    lost.extend(past("its description", &tool.description, DESCRIPTION_CHARS));
    lost.extend(keywords(&tool.input_schema, &["type", "properties", "required", "$schema", "additionalProperties"]));
    for parameter in tool.parameters() {
        let mut own = keywords(parameter.schema, &["type", "description"]);
        own.extend(past("the description", parameter.description(), PARAMETER_DESCRIPTION_CHARS));
        lost.extend(own.into_iter().map(|what| format!("{what} of \"{}\"", parameter.name)));
    }
    lost
}
