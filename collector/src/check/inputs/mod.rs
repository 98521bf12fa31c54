//! Inputs derived from a schema: valid ones, and the invalid ones that Meta AI can really send.
//!
//! A valid input is only a guess until the SDK's validator has agreed.

mod invalid;
mod pattern;
mod shapes;
mod valid;

pub(super) use self::invalid::violations;
pub(super) use self::shapes::shapes;
pub(super) use self::valid::{full, other_choices, smallest_first};

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::browser::Input;
    use crate::lint::Descriptor;

    fn with_schema(schema: Value) -> Descriptor {
        serde_json::from_value(json!({ "inputSchema": schema })).unwrap()
    }

    fn taking(parameter: Value) -> Descriptor {
        with_schema(json!({ "properties": { "p": parameter }, "required": ["p"] }))
    }

    fn is_valid(tool: &Descriptor, input: &Input) -> bool {
        jsonschema::is_valid(&tool.input_schema, &input.clone().into())
    }

    #[test]
    fn an_independent_validator_agrees_on_what_is_valid_and_what_is_not() {
        let text = |pattern: &str| json!({ "type": "string", "pattern": pattern });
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
            json!({ "type": "array", "minItems": 3, "uniqueItems": true, "items": { "type": "integer" } }),
            json!({ "type": "array", "minItems": 2, "uniqueItems": true, "items": text("^[A-Z]{3}$") }),
            json!({ "type": "array", "prefixItems": [{ "type": "number" }, text("^km|mi$")], "minItems": 2 }),
            json!({ "type": "object", "required": ["a"], "properties": {
                "a": { "type": "boolean" }, "next": { "$ref": "#/properties/p" } } }),
            json!({ "type": "object", "minProperties": 2, "additionalProperties": { "type": "integer" } }),
            text("^[A-Z]{3}$"),
            text(r"^(ORD|INV)-\d{4,6}(\/[a-f0-9]+)?$"),
            text(r"^\+?[1-9]\d{7,14}$"),
            text(r"^[^\s@]+@[^\s@]+\.[a-z]{2,}$"),
            text(r"^(?=.*[A-Z])(?=.*\d)(?=.*[!@#])(?!.*\s).{8,}$"),
            text("^[ぁ-ん]+$"),
            json!({ "type": "string", "pattern": "^[0-9]+$", "minLength": 20, "maxLength": 20 }),
        ];
        for tool in parameters.map(taking) {
            let schema = &tool.input_schema;
            let valid = full(&tool, &tool, true);
            assert!(is_valid(&tool, &valid), "{schema} {valid:?}");
            let violations = violations(&tool, &valid);
            assert!(violations.len() >= 2, "{schema}");
            for violation in violations {
                assert!(!is_valid(&tool, &violation.input), "{schema} {}", violation.what);
            }
        }
    }

    #[test]
    fn each_form_of_a_whole_input_has_a_valid_candidate() {
        let two = json!({ "a": { "type": "string" }, "b": { "type": "integer" } });
        let kind = |name: &str| json!({ "properties": { "kind": { "const": name }, name: { "type": "number" } }, "required": ["kind", name] });
        for (schema, forms) in [
            (json!({ "properties": two, "oneOf": [{ "required": ["a"] }, { "required": ["b"] }] }), 2),
            (json!({ "oneOf": [kind("x"), { "$ref": "#/$defs/y" }], "$defs": { "y": kind("y") } }), 2),
            (json!({ "allOf": [{ "properties": two }, { "required": ["b"] }] }), 1),
            (json!({ "properties": two, "minProperties": 1, "maxProperties": 1 }), 1),
            (
                json!({ "minProperties": 1, "patternProperties": { "^x_": { "type": "boolean" } }, "additionalProperties": false }),
                1,
            ),
        ] {
            let tool = with_schema(schema);
            let fits = |shape: &&Descriptor| {
                smallest_first(shape, &full(&tool, shape, true)).iter().any(|input| is_valid(&tool, input))
            };
            assert_eq!(shapes(&tool).iter().filter(fits).count(), forms, "{}", tool.input_schema);
        }
    }

    #[test]
    fn every_choice_is_tried_at_any_depth_up_to_a_bound() {
        let others = |parameter: Value| {
            let tool = taking(parameter);
            other_choices(&tool, &tool, &full(&tool, &tool, true))
                .into_iter()
                .map(|mut input| input["p"].take())
                .collect::<Value>()
        };
        assert_eq!(others(json!({ "enum": ["a", "b", "c"], "default": "b" })), json!(["a", "c"]));
        assert_eq!(others(json!({ "oneOf": [{ "const": 1 }, { "const": 2 }] })), json!([2]));
        assert_eq!(
            others(json!({ "items": { "properties": { "on": { "type": "boolean" } } } })),
            json!([[{ "on": false }]])
        );
        assert_eq!(others(json!({ "enum": (0..500).collect::<Vec<_>>() })).as_array().unwrap().len(), 24);
    }

    #[test]
    fn an_endless_schema_gives_a_finite_input() {
        for parameter in [
            json!({ "type": "array", "minItems": 1_000_000, "items": { "$ref": "#/properties/p" } }),
            json!({ "type": "string", "pattern": "^(a{1000}){1000}$" }),
        ] {
            let tool = taking(parameter);
            assert!(Value::from(full(&tool, &tool, true)).to_string().len() < 1_000_000);
        }
    }
}
