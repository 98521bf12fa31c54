//! Values that a step takes from a result, for later steps to use as `${name}`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{\s*([\w-]+)\s*\}").expect("a constant pattern"));

pub(super) fn references(text: &str) -> impl Iterator<Item = &str> {
    REFERENCE.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()))
}

/// The part of `value` at a path such as `places.0.id` or `places[0].id`. An empty path, or `.`, is all of it.
pub(super) fn at<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    let mut keys = path.strip_prefix("$.").unwrap_or(path).split(['.', '[', ']']).filter(|key| !key.is_empty());
    keys.try_fold(value, |value, key| match value {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        other => other.get(key),
    })
}

/// The values so far. `None` stands for one that its step failed to get.
#[derive(Default)]
pub(crate) struct Saved(pub(super) HashMap<String, Option<Value>>);

impl Saved {
    /// A name in `text` whose step failed.
    pub(super) fn lacking<'a>(&self, text: &'a str) -> Option<&'a str> {
        references(text).find(|name| self.0.get(*name) == Some(&None))
    }

    fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)?.as_ref()
    }

    pub(crate) fn fill_text(&self, text: &str) -> String {
        self.fill_with(text, str::to_owned)
    }

    /// Fills in each value as `escape` writes it.
    pub(super) fn fill_with(&self, text: &str, escape: fn(&str) -> String) -> String {
        let value = |found: &Captures| match self.get(&found[1]) {
            Some(Value::String(text)) => escape(text),
            Some(other) => escape(&other.to_string()),
            None => found[0].to_owned(),
        };
        REFERENCE.replace_all(text, value).into_owned()
    }

    /// A string that is one reference and nothing else becomes the value itself, whatever its type.
    pub(super) fn fill(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => {
                let whole = REFERENCE.captures(text).filter(|found| found[0].len() == text.len());
                whole.and_then(|found| self.get(&found[1]).cloned()).unwrap_or_else(|| self.fill_text(text).into())
            }
            Value::Array(items) => items.iter().map(|item| self.fill(item)).collect(),
            Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), self.fill(field))).collect(),
            other => other.clone(),
        }
    }
}
