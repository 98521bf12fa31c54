//! What Meta AI keeps of a descriptor, after Meta's developer material.

use serde_json::{Map, Value, json};

use super::Descriptor;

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
