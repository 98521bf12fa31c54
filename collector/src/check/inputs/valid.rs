//! Values that a schema should allow.

use serde_json::{Value, json};

use super::pattern;
use super::shapes::alternatives;
use crate::browser::Input;
use crate::lint::{Descriptor, Parameter};

/// Schemas may be recursive, and may ask for any size.
const MAX_DEPTH: usize = 4;
pub(super) const MAX_LENGTH: u64 = 10_000;
const MAX_ITEMS: u64 = 10;
const MAX_CHOICES_OF_ONE: usize = 25;
const MAX_CHOICES: usize = 100;

/// A value for each parameter of `shape`, where one can be made up. `hints` prefers `default` and `examples`.
pub(in crate::check) fn full(tool: &Descriptor, shape: &Descriptor, hints: bool) -> Input {
    Sampler { tool, hints }.object(&shape.input_schema, 0, 0)
}

/// Parts of `input` that may be valid: the required parameters alone, then with one more, and so on.
pub(in crate::check) fn smallest_first(shape: &Descriptor, input: &Input) -> Vec<Input> {
    let (least, optional): (Input, Input) =
        input.clone().into_iter().partition(|(name, _)| shape.required().any(|required| required == name));
    let with = |skip: usize, count: usize| {
        least.clone().into_iter().chain(optional.clone().into_iter().skip(skip).take(count)).collect()
    };
    let counts = 0..=optional.len().min(MAX_CHOICES_OF_ONE);
    let mut parts: Vec<Input> = counts.clone().map(|count| with(0, count)).collect();
    parts.extend(counts.skip(1).map(|skip| with(skip, 1)).chain([input.clone()]));
    parts
}

/// `input` again for each other value of an `enum` or a boolean in it, at any depth.
pub(in crate::check) fn other_choices(tool: &Descriptor, shape: &Descriptor, input: &Input) -> Vec<Input> {
    let all = Sampler { tool, hints: true }.choices(&shape.input_schema, &input.clone().into(), 0);
    all.into_iter().filter_map(|choice| choice.as_object().cloned()).take(MAX_CHOICES).collect()
}

struct Sampler<'a> {
    tool: &'a Descriptor,
    hints: bool,
}

impl Sampler<'_> {
    /// Different values of `nth` give different values, where the schema has them.
    fn value(&self, written: &Value, nth: usize, depth: usize) -> Option<Value> {
        let mut all = alternatives(self.tool, written);
        all.sort_by_key(|schema| schema["type"] == "null");
        all.iter().find_map(|schema| self.plain(schema, nth, depth))
    }

    fn plain(&self, schema: &Value, nth: usize, depth: usize) -> Option<Value> {
        let hints = [&schema["default"], &schema["examples"][0]].into_iter().filter(|_| self.hints && nth == 0);
        let mut offered = [&schema["const"]].into_iter().chain(hints).chain([&schema["enum"][nth], &schema["enum"][0]]);
        if let Some(value) = offered.find(|value| !value.is_null()) {
            return Some(value.clone());
        }
        let parameter = Parameter { name: "", schema, resolved: schema, required: true };
        let types = parameter.types();
        let implied =
            [("properties", "object"), ("items", "array")].into_iter().find(|(key, _)| schema.get(key).is_some());
        Some(match types.iter().copied().find(|name| *name != "null").or(implied.map(|(_, kind)| kind)) {
            Some("array" | "object") if depth > MAX_DEPTH => return None,
            None if !types.is_empty() => Value::Null,
            Some("boolean") => json!(nth == 0),
            Some(kind @ ("integer" | "number")) => sample_number(&parameter, kind == "integer", nth),
            Some("array") => self.array(schema, depth)?,
            Some("object") => self.object(schema, nth, depth + 1).into(),
            _ => sample_string(schema, nth)?.into(),
        })
    }

    fn array(&self, schema: &Value, depth: usize) -> Option<Value> {
        let tuple = schema["prefixItems"].as_array().or(schema["items"].as_array()).map_or(&[][..], Vec::as_slice);
        let most = schema["maxItems"].as_u64().unwrap_or(MAX_ITEMS).min(MAX_ITEMS);
        let count = schema["minItems"].as_u64().unwrap_or(1).max(tuple.len().max(1) as u64).min(most);
        (0..count as usize).map(|nth| self.value(tuple.get(nth).unwrap_or(&schema["items"]), nth, depth + 1)).collect()
    }

    /// Near the top, every property. Deeper, only those that must be there.
    fn object(&self, schema: &Value, nth: usize, depth: usize) -> Input {
        let required: Vec<_> = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let least = schema["minProperties"].as_u64().unwrap_or(0).min(MAX_ITEMS) as usize;
        let mut object = Input::new();
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            if depth <= 2 || required.contains(&name.as_str()) || object.len() < least {
                object.extend(self.value(property, nth, depth).map(|value| (name.clone(), value)));
            }
        }
        let undeclared = |name: &&str| schema["properties"].get(name).is_none();
        let free = schema["patternProperties"].as_object().and_then(|patterns| patterns.iter().next());
        let (names, values) = free
            .map_or((schema["propertyNames"].clone(), &schema["additionalProperties"]), |(pattern, values)| {
                (json!({ "pattern": pattern }), values)
            });
        let invented = (0..least.saturating_sub(object.len()))
            .filter_map(|nth| Some(self.value(&names, nth, depth)?.as_str()?.to_owned()));
        for name in required.into_iter().filter(undeclared).map(str::to_owned).chain(invented) {
            object.extend(self.value(values, nth, depth).map(|value| (name, value)));
        }
        object
    }

    /// Values like `current` that differ from it in one choice.
    fn choices(&self, written: &Value, current: &Value, depth: usize) -> Vec<Value> {
        let mut found = Vec::new();
        for schema in alternatives(self.tool, written).iter().filter(|_| depth <= MAX_DEPTH) {
            let listed = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
            found.extend(listed.take(MAX_CHOICES_OF_ONE).cloned());
            let with = |key: &str, choice: Value| {
                let mut whole = current.clone();
                match &mut whole {
                    Value::Array(items) => items[0] = choice,
                    other => other[key] = choice,
                }
                whole
            };
            match current {
                Value::Bool(value) => found.push(json!(!value)),
                Value::Array(items) if !items.is_empty() => {
                    found.extend(
                        self.choices(&schema["items"], &items[0], depth + 1).into_iter().map(|choice| with("", choice)),
                    );
                }
                Value::Object(_) => {
                    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                        found.extend(
                            self.choices(property, &current[name], depth + 1)
                                .into_iter()
                                .map(|choice| with(name, choice)),
                        );
                    }
                }
                _ => {}
            }
        }
        found.retain(|choice| choice != current);
        found.truncate(MAX_CHOICES);
        found
    }
}

/// 1, or the allowed number nearest to it.
fn sample_number(parameter: &Parameter, whole: bool, nth: usize) -> Value {
    let step = parameter.bound("multipleOf").filter(|step| *step > 0.0).or(whole.then_some(1.0));
    let (above, below) = (parameter.bound("exclusiveMinimum"), parameter.bound("exclusiveMaximum"));
    let low = parameter.bound("minimum").or(above).unwrap_or(f64::NEG_INFINITY);
    let high = parameter.bound("maximum").or(below).unwrap_or(f64::INFINITY);
    let inset = step.unwrap_or(((high - low) / 2.0).min(1.0));
    let low = if above.is_some() { low + inset } else { low };
    let high = if below.is_some() { high - inset } else { high };
    let value = (1.0_f64.max(low) + nth as f64 * inset).min(high);
    number(step.map_or(value, |step| (value / step).ceil() * step))
}

fn sample_string(schema: &Value, nth: usize) -> Option<String> {
    let length = |key: &str, default: u64| schema[key].as_u64().unwrap_or(default).min(MAX_LENGTH) as usize;
    let (least, most) = (length("minLength", 0), length("maxLength", MAX_LENGTH));
    let day = 15 + nth;
    let usual = match schema["format"].as_str() {
        Some("date") => format!("2030-01-{day}"),
        Some("time") => format!("12:{day}:00Z"),
        Some("date-time") => format!("2030-01-{day}T12:00:00Z"),
        Some("email") => format!("check{nth}@toolwatch.invalid"),
        Some("uri" | "url") => format!("https://toolwatch.invalid/{nth}"),
        Some("uuid") => format!("00000000-0000-4000-8000-00000000000{nth}"),
        _ => "test"
            .chars()
            .cycle()
            .take(least.max(4).min(most))
            .enumerate()
            .map(|(index, c)| if index == 0 && nth > 0 { (b'a' + nth as u8) as char } else { c })
            .collect(),
    };
    let Some(pattern) = schema["pattern"].as_str() else { return Some(usual) };
    // Digits at random make no day of the calendar.
    let mut likely = [usual, format!("2030-01-{day}"), format!("12:{day}")].into_iter();
    let fits = |text: &String| (least..=most).contains(&text.len()) && pattern::matches(pattern, text);
    likely.find(fits).or_else(|| pattern::example(pattern, least..=most, nth as u64))
}

/// Whole numbers are written without a fraction, as JavaScript writes them.
pub(super) fn number(value: f64) -> Value {
    if value.fract() == 0.0 { json!(value as i64) } else { json!(value) }
}
