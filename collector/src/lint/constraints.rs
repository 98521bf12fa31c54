//! Which of a parameter's constraints Meta AI has no way to learn.

use serde_json::Value;

use super::{Parameter, prose};

const BOUNDS: [&str; 9] = [
    "minimum",
    "exclusiveMinimum",
    "maximum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
];

/// Keywords that hide a schema's `type` from a reader of the top level.
pub(super) const INDIRECTIONS: [&str; 4] = ["$ref", "anyOf", "oneOf", "allOf"];

/// The constraints that `told`, the prose which reaches the assistant, leaves out.
pub(super) fn untold(parameter: &Parameter, told: &str) -> Vec<String> {
    let schema = parameter.resolved;
    let mut lost = Vec::new();

    let choices = parameter.choices();
    if let Some(choices) = &choices
        && !choices.iter().all(|choice| prose::states(told, choice))
    {
        let listed: Vec<_> = choices.iter().map(ToString::to_string).collect();
        lost.push(format!("enum {}", listed.join(", ")));
    }
    for keyword in BOUNDS {
        if let Some(bound) = parameter.bound(keyword)
            && !bound_is_told(keyword, bound, told)
        {
            lost.push(format!("{keyword} {bound}"));
        }
    }
    match (schema["format"].as_str(), schema["pattern"].as_str()) {
        // A pattern beside a format is that format, spelt out by a schema library.
        (Some(format), _) if !format_is_told(format, told) => lost.push(format!("format {format}")),
        (None, Some(pattern)) if !told.contains(pattern.trim_matches(['^', '$'])) => {
            lost.push(format!("pattern {pattern}"));
        }
        _ => {}
    }
    if let Some(default) = parameter.schema.get("default")
        && !matches!(default, Value::Array(_) | Value::Object(_))
        && !prose::states(told, default)
    {
        lost.push(format!("default {default}"));
    }
    if let Some(values) = schema["items"]["enum"].as_array()
        && !values.iter().all(|value| prose::states(told, value))
    {
        lost.push(format!("items of enum {}", schema["items"]["enum"]));
    }
    if parameter.schema.get("type").is_none() && choices.is_none() {
        let hidden = INDIRECTIONS.iter().find(|key| parameter.schema.get(key).is_some());
        lost.extend(hidden.map(|keyword| format!("its type, which is behind {keyword}")));
    }
    lost
}

fn bound_is_told(keyword: &str, bound: f64, told: &str) -> bool {
    prose::states_number(told, bound)
        || match keyword {
            // "Not empty" goes without saying.
            "minLength" | "minItems" => bound <= 1.0,
            "exclusiveMinimum" => {
                prose::states_number(told, bound + 1.0) || (bound == 0.0 && prose::states_word(told, "positive"))
            }
            "exclusiveMaximum" => prose::states_number(told, bound - 1.0),
            _ => false,
        }
}

fn format_is_told(format: &str, told: &str) -> bool {
    let other_names: &[&str] = match format {
        "date" | "date-time" | "time" => &["ISO", "RFC 3339", "YYYY", "HH"],
        "uri" => &["URL"],
        _ => &[],
    };
    other_names.iter().chain([&format]).any(|name| prose::states_word(told, name))
}
