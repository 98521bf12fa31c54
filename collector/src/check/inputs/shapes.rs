//! Spells out a schema's `$ref`, `allOf`, `anyOf` and `oneOf` as plain alternatives.

use serde_json::{Map, Value};

use crate::lint::Descriptor;

/// Schemas may be recursive, and alternatives multiply.
const MAX_DEPTH: usize = 4;
const MAX_ALTERNATIVES: usize = 8;

/// The tool once for each form that its input may take, with every parameter directly in `properties`.
pub(in crate::check) fn shapes(tool: &Descriptor) -> Vec<Descriptor> {
    let shape = |input_schema| Descriptor { input_schema, ..tool.clone() };
    alternatives(tool, &tool.input_schema).into_iter().map(shape).collect()
}

/// At least one.
pub(super) fn alternatives(tool: &Descriptor, schema: &Value) -> Vec<Value> {
    expand(tool, schema, 0).into_iter().map(Value::from).collect()
}

fn expand(tool: &Descriptor, schema: &Value, depth: usize) -> Vec<Map<String, Value>> {
    let mut plain = schema.as_object().cloned().unwrap_or_default();
    plain.retain(|key, _| !["$ref", "allOf", "anyOf", "oneOf"].contains(&key.as_str()));
    let mut all = vec![plain];
    if depth >= MAX_DEPTH {
        return all;
    }
    let branches = |key: &str| schema[key].as_array().into_iter().flatten().take(MAX_ALTERNATIVES).collect::<Vec<_>>();
    let referenced = schema["$ref"].as_str().and_then(|target| tool.input_schema.pointer(target.strip_prefix('#')?));
    let musts = referenced.into_iter().chain(branches("allOf")).map(|part| vec![part]);
    for choice in musts.chain([branches("anyOf"), branches("oneOf")]).filter(|choice| !choice.is_empty()) {
        let parts: Vec<_> =
            choice.into_iter().flat_map(|part| expand(tool, part, depth + 1)).take(MAX_ALTERNATIVES).collect();
        all = all
            .iter()
            .flat_map(|base| parts.iter().map(|part| merged(base.clone(), part)))
            .take(MAX_ALTERNATIVES)
            .collect();
    }
    all
}

fn merged(mut base: Map<String, Value>, part: &Map<String, Value>) -> Map<String, Value> {
    for (key, value) in part {
        match (base.get_mut(key), value) {
            (Some(Value::Array(names)), Value::Array(more)) if key == "required" => names.extend(more.iter().cloned()),
            (Some(Value::Object(known)), Value::Object(more)) => *known = merged(std::mem::take(known), more),
            _ => drop(base.insert(key.clone(), value.clone())),
        }
    }
    base
}
