//! A tool as its author describes it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Bounds a chain of `$ref`s, which may be circular.
const MAX_REFERENCES: usize = 16;

/// A tool's descriptor. Any JSON object is one: a field of the wrong type counts as absent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Map<String, Value>", rename_all = "camelCase")]
pub struct Descriptor {
    /// The name that an agent calls.
    pub name: String,
    /// What the agent is told about the tool.
    pub description: String,
    /// The JSON Schema of the input, or null.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub input_schema: Value,
    /// Hints such as `readOnlyHint`, or null.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub annotations: Value,
}

impl From<Map<String, Value>> for Descriptor {
    fn from(mut fields: Map<String, Value>) -> Self {
        let mut take = |key| fields.remove(key).unwrap_or_default();
        let text = |value: Value| value.as_str().unwrap_or_default().to_owned();
        Self {
            name: text(take("name")),
            description: text(take("description")),
            // Polyfills list a schema as JSON text. Text that is no JSON stays, for a rule to name.
            input_schema: match take("inputSchema") {
                Value::String(json) => serde_json::from_str(&json).unwrap_or(Value::String(json)),
                schema => schema,
            },
            annotations: take("annotations"),
        }
    }
}

impl Descriptor {
    /// Whether the author promises that a call changes nothing.
    pub fn is_read_only(&self) -> bool {
        self.annotations["readOnlyHint"] == true
    }

    /// The top-level properties of the input, in the author's order.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'_>> {
        let properties = self.input_schema["properties"].as_object().into_iter().flatten();
        properties.map(|(name, schema)| Parameter {
            name,
            schema,
            resolved: self.resolve(schema),
            required: self.required().any(|required| required == name),
        })
    }

    /// The names in the schema's `required`.
    pub fn required(&self) -> impl Iterator<Item = &str> {
        self.input_schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    /// An input with the JSON text of its array and object parameters parsed, as they were before Meta AI sent them.
    pub fn parse_strings(&self, input: &Map<String, Value>) -> Map<String, Value> {
        let mut input = input.clone();
        for parameter in self.parameters().filter(|each| each.non_scalar_type().is_some()) {
            if let Some(value) = input.get_mut(parameter.name)
                && let Some(Ok(inner @ (Value::Array(_) | Value::Object(_)))) = value.as_str().map(serde_json::from_str)
            {
                *value = inner;
            }
        }
        input
    }

    /// Follows local `$ref`s, and the wrapper that schema libraries put around a nullable value.
    pub fn resolve<'a>(&'a self, mut schema: &'a Value) -> &'a Value {
        for _ in 0..MAX_REFERENCES {
            let pointer = schema["$ref"].as_str().and_then(|target| target.strip_prefix('#'));
            let referenced = pointer.and_then(|pointer| self.input_schema.pointer(pointer));
            match referenced.or_else(|| sole_branch(schema)) {
                Some(next) => schema = next,
                None => break,
            }
        }
        schema
    }
}

fn sole_branch(schema: &Value) -> Option<&Value> {
    let branches = ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema[key].as_array())?;
    let mut real = branches.iter().filter(|branch| branch["type"] != "null");
    real.next().filter(|_| real.next().is_none())
}

/// A top-level property of a tool's input.
#[derive(Debug, Clone, Copy)]
pub struct Parameter<'a> {
    /// The property's key.
    pub name: &'a str,
    /// Its schema as written.
    pub schema: &'a Value,
    /// Its schema after [`Descriptor::resolve`].
    pub resolved: &'a Value,
    /// Whether `required` lists it.
    pub required: bool,
}

impl<'a> Parameter<'a> {
    /// The description on the property itself: one behind a `$ref` never reaches Meta AI.
    pub fn description(&self) -> &'a str {
        self.schema["description"].as_str().unwrap_or_default()
    }

    /// The declared types, whether `type` is one name or a list.
    pub fn types(&self) -> Vec<&'a str> {
        match &self.resolved["type"] {
            Value::Array(types) => types.iter().filter_map(Value::as_str).collect(),
            single => single.as_str().into_iter().collect(),
        }
    }

    /// `array` or `object`, where the parameter can be one.
    pub fn non_scalar_type(&self) -> Option<&'a str> {
        self.types().into_iter().find(|name| matches!(*name, "array" | "object"))
    }

    /// The only values allowed, from `enum`, `const` or a union of `const`s.
    pub fn choices(&self) -> Option<Vec<&'a Value>> {
        let schema = self.resolved;
        if let Some(values) = schema["enum"].as_array() {
            return Some(values.iter().collect());
        }
        match schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
            Some(branches) => branches.iter().map(|branch| branch.get("const")).collect(),
            None => schema.get("const").map(|value| vec![value]),
        }
    }

    /// A numeric keyword. Zod bounds every integer by JavaScript's safe range, which says nothing.
    pub fn bound(&self, keyword: &str) -> Option<f64> {
        const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
        self.resolved[keyword].as_f64().filter(|bound| bound.abs() < MAX_SAFE_INTEGER)
    }
}
