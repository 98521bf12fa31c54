//! What a value is expected to be. The rules are those of Google's `webmcp-evals`.
//!
//! An object may have more keys than expected, and an array matches item by item. An object whose
//! keys all start with `$` holds operators, all of which must hold.

use std::fmt;

use fancy_regex::Regex;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::pattern::from_javascript;
use super::saved::Saved;
use crate::text::excerpt;

const TYPES: [&str; 6] = ["string", "number", "boolean", "array", "object", "null"];

/// An expected value, whose operators are known to be well formed.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Matcher(Value);

impl Matcher {
    /// The first difference, for a reader; `None` where `actual` matches. `subject` names the whole value.
    pub(crate) fn mismatch(&self, actual: &Value, subject: &str, saved: &Saved) -> Option<String> {
        mismatch(&self.0, actual, subject, saved)
    }

    pub(crate) fn is_object(&self) -> bool {
        self.0.is_object()
    }
}

impl fmt::Display for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn are_operators(fields: &Map<String, Value>) -> bool {
    !fields.is_empty() && fields.keys().all(|key| key.starts_with('$'))
}

fn mismatch(expected: &Value, actual: &Value, path: &str, saved: &Saved) -> Option<String> {
    let matches = match (expected, actual) {
        (Value::Object(operators), _) if are_operators(operators) => {
            operators.iter().all(|(name, operand)| holds(name, operand, actual, saved))
        }
        (Value::Object(expected), Value::Object(actual)) => {
            return expected.iter().find_map(|(key, expected)| match actual.get(key) {
                Some(actual) => mismatch(expected, actual, &format!("{path}.{key}"), saved),
                None => Some(format!("{path}.{key} is missing")),
            });
        }
        (Value::Array(expected), Value::Array(actual)) if expected.len() == actual.len() => {
            let mut pairs = expected.iter().zip(actual).enumerate();
            return pairs.find_map(|(index, (e, a))| mismatch(e, a, &format!("{path}.{index}"), saved));
        }
        (Value::Number(expected), Value::Number(actual)) => expected.as_f64() == actual.as_f64(),
        _ => saved.fill(expected) == *actual,
    };
    let shown = |value: &Value| excerpt(&value.to_string());
    (!matches).then(|| format!("{path} is {}, where {} is expected", shown(actual), shown(&saved.fill(expected))))
}

fn holds(operator: &str, operand: &Value, actual: &Value, saved: &Saved) -> bool {
    let compare =
        |holds: fn(&f64, &f64) -> bool| actual.as_f64().zip(operand.as_f64()).is_some_and(|(a, b)| holds(&a, &b));
    match (operator, actual) {
        ("$any", _) => true,
        ("$type", _) => *operand == type_of(actual),
        ("$contains", Value::String(text)) => text.contains(&saved.fill_text(&text_of(operand))),
        ("$pattern", Value::String(text)) => {
            let source = saved.fill_with(&text_of(operand), regex::escape);
            pattern(&source).is_ok_and(|pattern| pattern.is_match(text).unwrap_or(false))
        }
        ("$gt", _) => compare(f64::gt),
        ("$gte", _) => compare(f64::ge),
        ("$lt", _) => compare(f64::lt),
        ("$lte", _) => compare(f64::le),
        _ => false,
    }
}

fn text_of(operand: &Value) -> String {
    operand.as_str().map_or_else(|| operand.to_string(), str::to_owned)
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
        Value::Null => "null",
    }
}

/// Of JavaScript's flags in a leading `(?gi)`, only `i`, `m` and `s` change whether a text matches.
fn pattern(source: &str) -> Result<Regex, String> {
    let flagged = source.strip_prefix("(?").and_then(|rest| rest.split_once(')'));
    let source = match flagged.filter(|(flags, _)| flags.chars().all(|flag| "dgimsuvy".contains(flag))) {
        Some((flags, rest)) => {
            flags.matches(['i', 'm', 's']).map(|flag| format!("(?{flag})")).collect::<String>() + rest
        }
        None => source.to_owned(),
    };
    Regex::new(&from_javascript(&source)).map_err(|error| error.to_string())
}

fn well_formed(operator: &str, operand: &Value) -> Result<(), String> {
    let (fits, wanted) = match operator {
        "$any" => (true, ""),
        "$type" => {
            (TYPES.iter().any(|name| operand == name), "one of string, number, boolean, array, object and \"null\"")
        }
        "$contains" => (operand.is_string() || operand.is_number(), "text"),
        "$gt" | "$gte" | "$lt" | "$lte" => (operand.is_number(), "a number"),
        "$pattern" => {
            let source = operand.as_str().ok_or("`$pattern` takes a regular expression, in quotes")?;
            return pattern(source)
                .map(drop)
                .map_err(|error| format!("`$pattern` is not a regular expression: {error}"));
        }
        _ => {
            return Err(format!(
                "unknown operator `{operator}`, expected one of $pattern, $contains, $gt, $gte, $lt, $lte, $type and $any"
            ));
        }
    };
    if fits { Ok(()) } else { Err(format!("`{operator}` takes {wanted}")) }
}

/// By hand, because only an error raised inside a visitor carries the operator's own line.
impl<'de> Deserialize<'de> for Matcher {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Checking).map(Self)
    }
}

struct Checking;

impl<'de> Visitor<'de> for Checking {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Matcher(item)) = seq.next_element()? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some((key, Matcher(field))) = map.next_entry::<String, _>()? {
            if fields.insert(key.clone(), field).is_some() {
                return Err(A::Error::custom(format!("duplicate key `{key}`")));
            }
        }
        if are_operators(&fields) {
            fields.iter().try_for_each(|(name, operand)| well_formed(name, operand)).map_err(A::Error::custom)?;
        }
        Ok(fields.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_rule_takes_a_match_and_refuses_its_nearest_miss() {
        let saved = Saved([("id".to_owned(), Some(json!(7))), ("name".to_owned(), Some(json!("a.b")))].into());
        for (expected, hit, miss) in [
            (json!({ "a": 1 }), json!({ "a": 1.0, "b": 2 }), json!({ "a": "1" })),
            (json!({ "a": null }), json!({ "a": null }), json!({})),
            (json!({}), json!({ "a": 1 }), json!([])),
            (json!([1, { "a": 2 }]), json!([1, { "a": 2, "b": 3 }]), json!([1, { "a": 2 }, 3])),
            (json!({ "a": { "$any": true } }), json!({ "a": null }), json!({ "b": 1 })),
            (json!({ "$contains": "fav" }), json!("my favourites"), json!(["fav"])),
            (json!({ "$pattern": "(?gi)^os.o$" }), json!("OSLO"), json!("Oslo!")),
            (json!({ "$pattern": "^(?=.*red)(?=.*hat)" }), json!("hat, red"), json!("red cap")),
            (json!({ "$gt": 1, "$lte": 2 }), json!(2), json!(1)),
            (json!({ "$gte": 1, "$lt": 2 }), json!(1), json!("1")),
            (json!({ "$type": "object" }), json!({}), json!([])),
            (json!({ "$ref": "a", "b": 1 }), json!({ "$ref": "a", "b": 1 }), json!({ "b": 1 })),
            (json!({ "id": "${id}" }), json!({ "id": 7 }), json!({ "id": "7" })),
            (json!({ "$pattern": "^${name}$" }), json!("a.b"), json!("axb")),
        ] {
            let matcher: Matcher = serde_json::from_value(expected).unwrap();
            assert_eq!(matcher.mismatch(&hit, "it", &saved), None, "{matcher}");
            assert!(matcher.mismatch(&miss, "it", &saved).is_some(), "{matcher} takes {miss}");
        }
    }
}
