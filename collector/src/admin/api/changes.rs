//! The differences between two versions of a descriptor.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

/// One value that was added, removed or replaced.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Change {
    /// A JSON pointer.
    path: String,
    before: Option<Value>,
    after: Option<Value>,
}

/// The descriptor as JSON, or as a string where it is not JSON.
pub(super) fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

pub(super) fn between(before: &str, after: &str) -> Vec<Change> {
    let mut changes = Vec::new();
    compare(String::new(), Some(&parse(before)), Some(&parse(after)), &mut changes);
    changes
}

fn compare(path: String, before: Option<&Value>, after: Option<&Value>, changes: &mut Vec<Change>) {
    if let (Some(Value::Object(before)), Some(Value::Object(after))) = (before, after) {
        let added = after.keys().filter(|key| !before.contains_key(*key));
        for key in before.keys().chain(added) {
            let path = format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"));
            compare(path, before.get(key), after.get(key), changes);
        }
    } else if before != after {
        changes.push(Change { path, before: before.cloned(), after: after.cloned() });
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_values_that_differ_are_listed_whatever_the_order_of_keys() {
        let changes = between(r#"{"a":1,"s":{"x":[1],"gone":2}}"#, r#"{"s":{"n/w":3,"x":[1,2]},"a":1}"#);
        assert_eq!(
            json!(changes),
            json!([
                { "path": "/s/x", "before": [1], "after": [1, 2] },
                { "path": "/s/gone", "before": 2, "after": null },
                { "path": "/s/n~1w", "before": null, "after": 3 },
            ])
        );
    }
}
