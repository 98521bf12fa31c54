//! Which of a parameter's constraints Meta AI has no way to learn, and would break for want of them.
//!
//! A constraint that no sensible request breaks is not worth a word of the description, so it is not reported.

use super::{Parameter, prose};

pub(super) const BOUNDS: [&str; 9] = [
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

/// Words in the name of a value that the assistant only copies from an earlier result.
const COPIED: [&str; 9] = ["id", "ids", "uuid", "cursor", "token", "key", "slug", "hash", "ref"];
/// Words in the name of a parameter that pages through results.
pub(super) const PAGING: [&str; 6] = ["cursor", "limit", "offset", "page", "token", "results"];
/// Words that say what form a text has.
const FORM: [&str; 19] = [
    "letter",
    "letters",
    "digit",
    "digits",
    "characters",
    "format",
    "uppercase",
    "lowercase",
    "capitals",
    "hex",
    "ISO",
    "IATA",
    "YYYY",
    "HH",
    "E.164",
    "URL",
    "email",
    "UUID",
    "zip",
];

/// The constraints that `told`, the prose which reaches the assistant, leaves out.
pub(super) fn untold(parameter: &Parameter, told: &str) -> Vec<String> {
    let schema = parameter.resolved;
    let name = prose::words_of(parameter.name);
    let told = &format!("{name}\n{told}");
    let copied = prose::states_any(&name, &COPIED) || prose::states_word(parameter.description(), "cursor");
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
            && !(copied && keyword.ends_with("Length"))
            && !goes_without_saying(parameter, &name, keyword, bound)
            && !bound_is_told(keyword, bound, told)
        {
            lost.push(format!("{keyword} {bound}"));
        }
    }
    match (schema["format"].as_str(), schema["pattern"].as_str()) {
        _ if copied => {}
        // A pattern beside a format is that format, spelt out by a schema library.
        (Some(format), _) if !format_is_told(format, told) => lost.push(format!("format {format}")),
        (None, Some(pattern)) if !pattern_is_told(pattern, parameter.description(), told) => {
            lost.push(format!("the form that its pattern {pattern} asks for, which is best said in words"));
        }
        _ => {}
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

fn goes_without_saying(parameter: &Parameter, name: &str, keyword: &str, bound: f64) -> bool {
    let exact_length = parameter.bound("minLength") == parameter.bound("maxLength");
    let has_form = ["pattern", "format"].iter().any(|key| parameter.resolved.get(key).is_some());
    match keyword {
        "minLength" | "maxLength" if has_form => true,
        "minLength" => bound <= 3.0 || exact_length,
        // Nobody dictates more.
        "maxLength" => bound >= 100.0,
        "minItems" => bound <= 1.0,
        "maxItems" => bound >= 10.0,
        "minimum" | "exclusiveMinimum" => bound == 0.0 || bound == 1.0,
        "maximum" | "exclusiveMaximum" => bound >= 1000.0 || (bound >= 50.0 && prose::states_any(name, &PAGING)),
        _ => false,
    }
}

fn bound_is_told(keyword: &str, bound: f64, told: &str) -> bool {
    prose::states_number(told, bound)
        || match keyword {
            "exclusiveMinimum" => prose::states_number(told, bound + 1.0),
            "exclusiveMaximum" => prose::states_number(told, bound - 1.0),
            _ => false,
        }
}

/// Prose cannot be compared with a pattern, so any word about the form will do, and so will an example.
fn pattern_is_told(pattern: &str, description: &str, told: &str) -> bool {
    told.contains(pattern.trim_matches(['^', '$']))
        || prose::states_any(told, &FORM)
        || prose::example(description, true).is_some()
}

fn format_is_told(format: &str, told: &str) -> bool {
    let other_names: &[&str] = match format {
        "date" | "date-time" | "time" => &["ISO", "RFC 3339", "YYYY", "HH"],
        "uri" => &["URL"],
        _ => &[],
    };
    other_names.iter().chain([&format]).any(|name| prose::states_word(told, name))
}
