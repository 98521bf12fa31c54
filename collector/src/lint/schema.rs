//! Whether an input schema can be read at all.

use serde_json::Value;

use super::constraints::BOUNDS;
use super::finding::Rule;

const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];
/// Keywords that hold one schema or a list of them, and those that hold schemas by name.
#[rustfmt::skip]
const NESTING: [&str; 13] = [
    "items", "prefixItems", "contains", "additionalProperties", "unevaluatedProperties", "propertyNames", "anyOf",
    "oneOf", "allOf", "not", "if", "then", "else",
];
const NAMING: [&str; 4] = ["properties", "patternProperties", "$defs", "definitions"];
const MAX_NAMED: usize = 5;

pub(super) fn faults(schema: &Value) -> Vec<(Rule, String)> {
    let mut faults = Vec::new();
    if let Some(flaw) = flaw(schema) {
        let message = format!("{flaw}, so the assistant cannot tell what to send, and the wearer's request fails.");
        faults.push((Rule::InvalidSchema, message));
    }
    let mut unknown = Vec::new();
    unknown_types(schema, "inputSchema", &mut unknown);
    if !unknown.is_empty() {
        unknown.truncate(MAX_NAMED);
        let message = format!(
            "JSON Schema has no type {}. A model's provider may refuse the whole list of tools, and \
             nothing validates the value. The types, in lower case, are {}.",
            unknown.join(", nor "),
            TYPES.join(", ")
        );
        faults.push((Rule::UnknownType, message));
    }
    faults
}

fn flaw(schema: &Value) -> Option<String> {
    let fields = match schema {
        Value::Null => return None,
        Value::Object(fields) => fields,
        Value::String(text) => {
            return Some(format!(
                "`inputSchema` is text that is not JSON ({})",
                serde_json::from_str::<Value>(text).err()?
            ));
        }
        _ => return Some("`inputSchema` is not an object".into()),
    };
    let is_parameter = |(key, value): &(&String, &Value)| value["type"].is_string() && !NESTING.contains(&key.as_str());
    if let Some(kind) = schema["type"].as_str().filter(|kind| *kind != "object" && TYPES.contains(kind)) {
        Some(format!("`inputSchema` has the type {kind}, where an input is always an object"))
    } else if !schema["properties"].is_null() && !schema["properties"].is_object() {
        Some("`properties` is not an object that holds each parameter by its name".into())
    } else if !schema["required"].is_null() && !schema["required"].is_array() {
        Some("`required` is not a list of names".into())
    } else if let Some((name, _)) =
        schema["properties"].as_object().into_iter().flatten().find(|(_, each)| !each.is_object() && !each.is_boolean())
    {
        Some(format!("\"{name}\" has no schema of the form {{\"type\": \"string\"}}"))
    } else if let Some((name, keyword)) = bound_that_is_no_number(schema) {
        Some(format!("The {keyword} of \"{name}\" is not a number"))
    } else {
        let (name, _) = fields.iter().find(is_parameter).filter(|_| !fields.contains_key("properties"))?;
        Some(format!("\"{name}\" stands directly in `inputSchema`, and not under `properties`"))
    }
}

fn bound_that_is_no_number(schema: &Value) -> Option<(&String, &'static str)> {
    schema["properties"].as_object()?.iter().find_map(|(name, parameter)| {
        BOUNDS.into_iter().find(|keyword| parameter[*keyword].is_string()).map(|keyword| (name, keyword))
    })
}

fn unknown_types(schema: &Value, path: &str, found: &mut Vec<String>) {
    // An object under `type` is a parameter of that name in the wrong place.
    let unknown =
        each(&schema["type"]).iter().filter(|kind| !kind.is_object() && !TYPES.iter().any(|known| *kind == known));
    found.extend(unknown.map(|kind| format!("{kind} (at {path})")));
    for keyword in NESTING {
        each(&schema[keyword]).iter().for_each(|inner| unknown_types(inner, path, found));
    }
    for (name, inner) in NAMING.iter().filter_map(|keyword| schema[keyword].as_object()).flatten() {
        unknown_types(inner, &format!("\"{name}\""), found);
    }
}

fn each(one_or_many: &Value) -> &[Value] {
    match one_or_many {
        Value::Array(items) => items,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}
