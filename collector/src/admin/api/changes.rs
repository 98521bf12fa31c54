//! The differences between two versions of a descriptor.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

/// One value that was added, removed or replaced.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Change {
    /// A JSON pointer.
    path: String,
    /// Tells a value that is null from one that is absent.
    kind: ChangeKind,
    before: Option<Value>,
    after: Option<Value>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ChangeKind {
    Added,
    Removed,
    Replaced,
}

/// The descriptor as JSON, or as a string where it is not JSON.
pub(super) fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

fn between(before: &str, after: &str) -> Vec<Change> {
    let mut changes = Vec::new();
    compare(String::new(), Some(&parse(before)), Some(&parse(after)), &mut changes);
    changes
}

/// Where different tools share a name: each descriptor that is new, against the most alike of those that went.
pub(super) fn between_sets(before: &[&str], after: &[&str]) -> Vec<Change> {
    let gone = || before.iter().filter(|old| !after.contains(old));
    let mut changed = Vec::from_iter(
        after.iter().filter(|new| !before.contains(new)).filter_map(|new| closest(gone().copied(), new)),
    );
    // The rest were added beside the others.
    changed.sort_by_key(|changes| size(changes));
    changed.into_iter().take(gone().count()).flatten().collect()
}

/// The changes from the most alike of `candidates`.
pub(super) fn closest<'a>(candidates: impl Iterator<Item = &'a str>, after: &str) -> Option<Vec<Change>> {
    candidates.map(|before| between(before, after)).min_by_key(|changes| size(changes))
}

/// How many words differ.
fn size(changes: &[Change]) -> usize {
    let words = |value: &Option<Value>| -> HashSet<String> {
        let text = value.as_ref().map(Value::to_string).unwrap_or_default();
        text.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect()
    };
    changes.iter().map(|change| 1 + words(&change.before).symmetric_difference(&words(&change.after)).count()).sum()
}

fn compare(path: String, before: Option<&Value>, after: Option<&Value>, changes: &mut Vec<Change>) {
    if let (Some(Value::Object(before)), Some(Value::Object(after))) = (before, after) {
        let added = after.keys().filter(|key| !before.contains_key(*key));
        for key in before.keys().chain(added) {
            let path = format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"));
            compare(path, before.get(key), after.get(key), changes);
        }
    } else if before != after {
        let kind = match (before, after) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Removed,
            _ => ChangeKind::Replaced,
        };
        changes.push(Change { path, kind, before: before.cloned(), after: after.cloned() });
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_values_that_differ_are_listed_whatever_the_order_of_keys() {
        let changes = between(r#"{"a":1,"s":{"x":[1],"gone":null}}"#, r#"{"s":{"n/w":3,"x":[1,2]},"a":1}"#);
        assert_eq!(
            json!(changes),
            json!([
                { "path": "/s/x", "kind": "replaced", "before": [1], "after": [1, 2] },
                { "path": "/s/gone", "kind": "removed", "before": null, "after": null },
                { "path": "/s/n~1w", "kind": "added", "before": null, "after": 3 },
            ])
        );
    }

    #[test]
    fn tools_that_share_a_name_are_each_compared_with_their_own_past() {
        let [cart, list, longer] = ["Empties the cart.", "Clears a list of places.", "Clears a list of saved places."]
            .map(|text| json!({ "description": text }).to_string());
        let befores = |old: &[&str], new: &[&str]| {
            Vec::from_iter(between_sets(old, new).into_iter().filter_map(|change| change.before))
        };
        assert_eq!(befores(&[&cart, &list], &[&longer, &cart]), ["Clears a list of places."]);
        assert_eq!(befores(&[&list], &[&cart, &longer]), ["Clears a list of places."]);
        assert!(befores(&[&cart, &list], &[&list, &cart]).is_empty() && befores(&[&cart], &[&cart, &list]).is_empty());
    }
}
