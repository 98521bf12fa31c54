//! Inputs that break a schema.

use serde_json::{Value, json};

use super::valid::{MAX_LENGTH, number};
use crate::browser::Input;
use crate::lint::{Descriptor, Parameter};

/// An input that breaks the schema in one way.
pub(in crate::check) struct Violation {
    pub(in crate::check) parameter: String,
    /// The way, for a reader.
    pub(in crate::check) what: String,
    pub(in crate::check) input: Input,
}

pub(in crate::check) fn violations(tool: &Descriptor, valid: &Input) -> Vec<Violation> {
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
