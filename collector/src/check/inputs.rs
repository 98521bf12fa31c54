//! Inputs derived from a schema: a valid one, and the invalid ones that Meta AI can really send.

use serde_json::{Value, json};

use crate::browser::Input;
use crate::lint::{Descriptor, Parameter};

/// Schemas may be recursive, and may ask for any size.
const MAX_DEPTH: usize = 4;
const MAX_LENGTH: u64 = 10_000;
const MAX_ITEMS: u64 = 10;

/// An input that breaks the schema in one way.
pub(super) struct Violation {
    pub(super) parameter: String,
    /// The way, for a reader.
    pub(super) what: String,
    pub(super) input: Input,
}

/// A value for every parameter, but for optional ones whose `pattern` we cannot meet.
pub(super) fn full(tool: &Descriptor) -> Input {
    let derivable = |each: &Parameter| each.required || each.resolved.get("pattern").is_none();
    let entry = |each: Parameter| (each.name.to_owned(), sample(tool, each.schema, 0));
    tool.parameters().filter(derivable).map(entry).collect()
}

pub(super) fn required_only(tool: &Descriptor, input: &Input) -> Input {
    let mut input = input.clone();
    input.retain(|name, _| tool.required().any(|required| required == name));
    input
}

pub(super) fn violations(tool: &Descriptor, valid: &Input) -> Vec<Violation> {
    let mut all = Vec::new();
    for parameter in tool.parameters() {
        let name = parameter.name;
        let mut add = |what: String, input| all.push(Violation { parameter: name.into(), what, input });
        if parameter.required {
            let mut input = valid.clone();
            input.shift_remove(name);
            add(format!("\"{name}\" missing"), input);
        }
        for (why, value) in forbidden_values(&parameter) {
            let mut input = valid.clone();
            input.insert(name.to_owned(), value);
            add(format!("\"{name}\" {why}"), input);
        }
    }
    all
}

fn forbidden_values(parameter: &Parameter) -> Vec<(String, Value)> {
    let mut values = Vec::new();
    let mut add = |why: &str, value: Value| values.push((format!("{why} ({value})"), value));
    if let Some(choices) = parameter.choices() {
        let highest = choices.iter().filter_map(|choice| choice.as_f64()).reduce(f64::max);
        add("outside its enum", highest.map_or(json!("unlisted"), |highest| number(highest + 1.0)));
    }
    let edges = [("minimum", -1.0), ("exclusiveMinimum", 0.0), ("maximum", 1.0), ("exclusiveMaximum", 0.0)];
    for (keyword, step) in edges {
        if let Some(bound) = parameter.bound(keyword) {
            add("outside its range", number(bound + step));
        }
    }
    let types = parameter.types();
    if !types.is_empty() && !types.contains(&"string") {
        add("of the wrong type", json!("several"));
    } else if types.iter().all(|name| matches!(*name, "string" | "null")) && !types.is_empty() {
        add("of the wrong type", json!(42));
    }
    if let Some(limit) = parameter.resolved["maxLength"].as_u64().filter(|n| *n < MAX_LENGTH) {
        values.push((format!("longer than {limit}"), "a".repeat(limit as usize + 1).into()));
    }
    values
}

fn sample(tool: &Descriptor, written: &Value, depth: usize) -> Value {
    let schema = tool.resolve(written);
    let offered = [&written["default"], &schema["const"], &schema["examples"][0], &schema["enum"][0]];
    if let Some(value) = offered.into_iter().find(|value| !value.is_null()) {
        return value.clone();
    }
    if depth > MAX_DEPTH {
        return Value::Null;
    }
    if let Some(branch) = schema["anyOf"].get(0).or(schema["oneOf"].get(0)) {
        return sample(tool, branch, depth + 1);
    }
    let parameter = Parameter { name: "", schema, resolved: schema, required: true };
    match parameter.types().into_iter().find(|name| *name != "null") {
        Some("boolean") => json!(true),
        Some(kind @ ("integer" | "number")) => sample_number(&parameter, kind == "integer"),
        Some("array") => {
            let most = schema["maxItems"].as_u64().unwrap_or(MAX_ITEMS).min(MAX_ITEMS);
            let count = schema["minItems"].as_u64().unwrap_or(1).max(1).min(most);
            vec![sample(tool, &schema["items"], depth + 1); count as usize].into()
        }
        Some("object") => {
            let required = |name: &str| schema["required"].as_array().into_iter().flatten().any(|n| n == name);
            let properties = schema["properties"].as_object().into_iter().flatten();
            properties
                .filter(|(name, _)| depth == 0 || required(name))
                .map(|(name, property)| (name.clone(), sample(tool, property, depth + 1)))
                .collect()
        }
        _ => sample_string(schema).into(),
    }
}

/// 1, or the allowed number nearest to it.
fn sample_number(parameter: &Parameter, whole: bool) -> Value {
    let step = parameter.bound("multipleOf").filter(|step| *step > 0.0).or(whole.then_some(1.0));
    let (above, below) = (parameter.bound("exclusiveMinimum"), parameter.bound("exclusiveMaximum"));
    let low = parameter.bound("minimum").or(above).unwrap_or(f64::NEG_INFINITY);
    let high = parameter.bound("maximum").or(below).unwrap_or(f64::INFINITY);
    let inset = step.unwrap_or(((high - low) / 2.0).min(1.0));
    let low = if above.is_some() { low + inset } else { low };
    let high = if below.is_some() { high - inset } else { high };
    let value = 1.0_f64.max(low).min(high);
    number(step.map_or(value, |step| (value / step).ceil() * step))
}

fn sample_string(schema: &Value) -> String {
    let formatted = match schema["format"].as_str() {
        Some("date") => "2030-01-15",
        Some("time") => "12:00:00Z",
        Some("date-time") => "2030-01-15T12:00:00Z",
        Some("email") => "check@toolwatch.invalid",
        Some("uri" | "url") => "https://toolwatch.invalid/",
        Some("uuid") => "00000000-0000-4000-8000-000000000000",
        _ => {
            let least = schema["minLength"].as_u64().unwrap_or(0).max(4);
            let length = least.min(schema["maxLength"].as_u64().unwrap_or(least)).min(MAX_LENGTH);
            return "test".chars().cycle().take(length as usize).collect();
        }
    };
    formatted.to_owned()
}

/// Whole numbers are written without a fraction, as JavaScript writes them.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 { json!(value as i64) } else { json!(value) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taking(parameter: Value) -> Descriptor {
        let schema = json!({ "properties": { "p": parameter }, "required": ["p"] });
        serde_json::from_value(json!({ "inputSchema": schema })).unwrap()
    }

    #[test]
    fn an_independent_validator_agrees_on_what_is_valid_and_what_is_not() {
        let parameters = [
            json!({ "type": "string", "minLength": 6, "maxLength": 8 }),
            json!({ "type": "string", "maxLength": 2 }),
            json!({ "type": "string", "enum": ["a", "b"] }),
            json!({ "type": "integer", "enum": [3, 5] }),
            json!({ "type": "integer", "minimum": 7, "maximum": 30, "multipleOf": 5 }),
            json!({ "type": "integer", "exclusiveMaximum": 0 }),
            json!({ "type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.5 }),
            json!({ "type": ["null", "boolean"] }),
            json!({ "anyOf": [{ "type": "number", "minimum": 2 }, { "type": "null" }] }),
            json!({ "type": "array", "minItems": 2, "items": { "type": "integer" } }),
            json!({ "type": "object", "required": ["a"], "properties": {
                "a": { "type": "boolean" }, "next": { "$ref": "#/properties/p" } } }),
        ];
        for tool in parameters.map(taking) {
            let schema = &tool.input_schema;
            let valid = full(&tool);
            assert!(jsonschema::is_valid(schema, &valid.clone().into()), "{schema} {valid:?}");
            let violations = violations(&tool, &valid);
            assert!(violations.len() >= 2, "{schema}");
            for Violation { what, input, .. } in violations {
                assert!(!jsonschema::is_valid(schema, &input.into()), "{schema} {what}");
            }
        }
    }

    #[test]
    fn an_endless_schema_gives_a_finite_input() {
        let tool = taking(json!({ "type": "array", "minItems": 1_000_000, "items": { "$ref": "#/properties/p" } }));
        assert!(Value::from(full(&tool)).to_string().len() < 1_000_000);
    }
}
