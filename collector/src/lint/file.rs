//! The files that `toolwatch lint` reads.

use anyhow::{Context, bail};
use serde_json::Value;

use super::Descriptor;

/// What other APIs call `inputSchema`.
const SCHEMA_KEYS: [&str; 4] = ["inputschema", "parameters", "parametersjsonschema", "schema"];

/// Reads a JSON list of descriptors, one descriptor, or an MCP `tools/list` result with or without
/// its JSON-RPC envelope. Tools may also have the forms of OpenAI, Anthropic and Gemini.
pub fn parse_descriptors(text: &str) -> anyhow::Result<Vec<Descriptor>> {
    let document: Value = serde_json::from_str(text).context("not valid JSON")?;
    let places = [&document, &document["tools"], &document["result"]["tools"]];
    let list = match places.into_iter().find_map(Value::as_array) {
        Some(list) => list.as_slice(),
        None if document["name"].is_string() || declarations(&document).is_some() => std::slice::from_ref(&document),
        None => match document["error"]["message"].as_str() {
            Some(message) => bail!("this is a JSON-RPC error, not a list of tools: {message:?}"),
            None => bail!("expected a list of tool descriptors, or a tools/list result: {{\"tools\": [...]}}"),
        },
    };
    let entries = list.iter().flat_map(|entry| match declarations(entry) {
        Some(functions) => functions.iter().map(with_types_in_lower_case).collect(),
        None => vec![entry.clone()],
    });
    let read = |(index, entry): (usize, Value)| {
        descriptor(&entry)
            .with_context(|| format!("tool {} is not an object with a name, description and inputSchema", index + 1))
    };
    entries.enumerate().map(read).collect()
}

/// Gemini's list of functions.
fn declarations(entry: &Value) -> Option<&[Value]> {
    ["functionDeclarations", "function_declarations"].iter().find_map(|key| Some(entry[key].as_array()?.as_slice()))
}

/// Gemini writes `OBJECT` and `STRING`.
fn with_types_in_lower_case(value: &Value) -> Value {
    let field = |(key, value): (&String, &Value)| match value {
        Value::String(kind) if key == "type" => (key.clone(), kind.to_lowercase().into()),
        _ => (key.clone(), with_types_in_lower_case(value)),
    };
    match value {
        Value::Object(fields) => Value::Object(fields.iter().map(field).collect()),
        Value::Array(items) => items.iter().map(with_types_in_lower_case).collect(),
        _ => value.clone(),
    }
}

fn descriptor(entry: &Value) -> Option<Descriptor> {
    let mut fields = entry["function"].as_object().or(entry.as_object())?.clone();
    let under = |wanted: &&str| {
        fields.iter().find(|(key, value)| key.replace(['_', '-'], "").eq_ignore_ascii_case(wanted) && !value.is_null())
    };
    if let Some(schema) = SCHEMA_KEYS.iter().find_map(under).map(|(_, schema)| schema.clone()) {
        fields.insert("inputSchema".into(), schema);
    }
    Some(Descriptor::from(fields))
}
