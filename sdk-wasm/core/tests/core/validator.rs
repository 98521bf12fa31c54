//! The validator against the `jsonschema` crate, and the verdicts that only Toolwatch has.

use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use toolwatch_core::schema::{Validation, validate};

use crate::json_host::JsonHost;

const DRAFTS: [&str; 2] = ["http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"];

/// The verdict, and for a failure its keyword and pointer.
fn judge(schema: &Value, input: &Value) -> (Validation, String) {
    let host = JsonHost::new(schema);
    let verdict = validate(&host, host.hold(Some(schema)), host.hold(Some(input)));
    let (keyword, pointer) = host.fault.take();
    (verdict, if verdict == Validation::Failed { format!("{keyword} {pointer}") } else { String::new() })
}

fn name() -> impl Strategy<Value = String> {
    select(vec!["a", "ab", "b", "😀"]).prop_map(String::from)
}

fn instance() -> BoxedStrategy<Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-2..7).prop_map(Value::from),
        (-2..4).prop_map(|whole| json!(f64::from(whole) + 0.5)),
        name().prop_map(Value::from),
    ];
    let nest = |inner: BoxedStrategy<Value>| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            btree_map(name(), inner, 0..4).prop_map(|members| json!(members))
        ]
    };
    leaf.prop_recursive(3, 12, 4, nest).boxed()
}

fn keyword(
    names: &[&'static str],
    rule: impl Strategy<Value = Value> + 'static,
) -> BoxedStrategy<(&'static str, Value)> {
    (select(names.to_vec()), rule).boxed()
}

fn schema(draft7: bool, with_references: bool) -> BoxedStrategy<Value> {
    let types = || select(vec!["null", "boolean", "integer", "number", "string", "array", "object"]);
    let names = || btree_set(name(), 0..3).prop_map(|names| json!(names));
    let counts = [
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "minProperties",
        "maxProperties",
        "minContains",
        "maxContains",
    ];
    let simple = prop_oneof![
        keyword(
            &["type"],
            prop_oneof![types().prop_map(Value::from), btree_set(types(), 1..4).prop_map(|set| json!(set))]
        ),
        keyword(&["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"], (-1..4).prop_map(Value::from)),
        keyword(&["multipleOf"], select(vec![json!(2), json!(1.5), json!(0.5)])),
        keyword(&counts, (0..3).prop_map(Value::from)),
        keyword(&["const"], instance()),
        keyword(&["enum"], instance().prop_map(|option| json!([option, "a-z"]))),
        keyword(&["required"], names()),
        keyword(&["uniqueItems"], any::<bool>().prop_map(Value::from)),
        keyword(&["pattern"], Just(json!("^a"))),
        keyword(&[if with_references { "$ref" } else { "title" }], Just(json!("#/definitions/shared"))),
    ]
    .boxed();
    let object = |keywords: Vec<(&str, Value)>| {
        Value::Object(keywords.into_iter().map(|(key, rule)| (key.into(), rule)).collect())
    };
    let leaf = prop_oneof![1 => any::<bool>().prop_map(Value::from), 6 => vec(simple.clone(), 0..3).prop_map(object)];
    leaf.prop_recursive(3, 16, 3, move |inner| {
        let single = ["items", "additionalItems", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else"];
        let lists = ["allOf", "anyOf", "oneOf", if draft7 { "items" } else { "prefixItems" }];
        let named = ["properties", "properties", if draft7 { "dependencies" } else { "dependentSchemas" }];
        let keywords = prop_oneof![
            2 => simple.clone(),
            4 => keyword(&single, inner.clone()),
            2 => keyword(&lists, vec(inner.clone(), 1..4).prop_map(Value::from)),
            2 => keyword(&named, btree_map(name(), inner.clone(), 0..3).prop_map(|members| json!(members))),
            1 => keyword(&["patternProperties"], inner.prop_map(|rule| json!({ "^a": rule }))),
            1 => keyword(&[if draft7 { "dependencies" } else { "dependentRequired" }], names().prop_map(|names| json!({ "a": names }))),
        ];
        vec(keywords, 1..4).prop_map(object)
    })
    .boxed()
}

fn document() -> impl Strategy<Value = Value> {
    let of = |draft: usize| {
        (schema(draft == 0, true), schema(draft == 0, false))
            .prop_map(move |(body, shared)| json!({ "$schema": DRAFTS[draft], "allOf": [body], "definitions": { "shared": shared } }))
    };
    prop_oneof![of(0), of(1)]
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn every_verdict_agrees_with_the_jsonschema_crate(schema in document(), inputs in vec(instance(), 8)) {
        let oracle = jsonschema::validator_for(&schema).map_err(|error| TestCaseError::fail(error.to_string()))?;
        for input in inputs {
            let wanted = if oracle.is_valid(&input) { Validation::Passed } else { Validation::Failed };
            prop_assert_eq!(judge(&schema, &input).0, wanted, "{} against {}", input, schema);
        }
    }
}

#[test]
fn only_parameters_that_need_parsing_are_parsed() {
    let schema = json!({ "properties": {
        "either": { "type": ["string", "array"], "maxItems": 0 },
        "ids": { "type": "array", "items": { "type": "integer" } },
        "nested": { "anyOf": [{ "type": "null" }, { "type": "object", "properties": { "inner": { "type": "array" } } }] },
        "number": { "type": "number" },
        "text": { "type": "string", "maxLength": 4 },
    }});
    for (input, verdict, fault) in [
        (json!({ "either": "[1]", "text": "[1]" }), Validation::Passed, ""),
        (json!({ "either": "[1]", "text": "[1]", "ids": "[1]", "nested": "{}" }), Validation::Coerced, ""),
        (json!({ "ids": "[1, true]" }), Validation::Failed, "type /ids/1"),
        (json!({ "ids": "[1" }), Validation::Failed, "type /ids"),
        (json!({ "number": "5" }), Validation::Failed, "type /number"),
        (json!({ "text": "[1,2]" }), Validation::Failed, "maxLength /text"),
        (json!({ "nested": { "inner": "[]" } }), Validation::Failed, "anyOf /nested"),
    ] {
        assert_eq!(judge(&schema, &input), (verdict, fault.to_owned()), "{input}");
    }
}

#[test]
fn what_cannot_be_judged_spreads_only_as_far_as_it_matters() {
    let remote = json!({ "$ref": "other.json" });
    for (schema, verdict) in [
        (json!({ "not": remote }), Validation::Unchecked),
        (json!({ "oneOf": [true, remote] }), Validation::Unchecked),
        (json!({ "anyOf": [remote, true] }), Validation::Passed),
        (json!({ "allOf": [remote, false] }), Validation::Failed),
        (json!({ "properties": { "absent": remote } }), Validation::Passed),
        (json!({ "required": true }), Validation::Unchecked),
        (json!({ "type": "text" }), Validation::Unchecked),
        (json!({ "$schema": "http://json-schema.org/draft-04/schema#" }), Validation::Unchecked),
    ] {
        assert_eq!(judge(&schema, &json!({})).0, verdict, "{schema}");
    }
}

#[test]
fn multiples_are_decimal() {
    for (number, step, verdict) in [
        (19.99, 0.01, Validation::Passed),
        (0.3, 0.1, Validation::Passed),
        (0.1 + 0.2, 0.1, Validation::Failed),
        (1e300, 7.0, Validation::Unchecked),
        (1.0, 0.0, Validation::Unchecked),
    ] {
        assert_eq!(judge(&json!({ "multipleOf": step }), &json!(number)).0, verdict, "{number} by {step}");
    }
}

#[test]
fn a_format_is_the_hosts_to_judge_and_applies_only_to_strings() {
    let schema = json!({"items": {"format": "digits"}});
    assert_eq!(judge(&schema, &json!(["12", true])), (Validation::Passed, String::new()));
    assert_eq!(judge(&schema, &json!(["12", "x"])), (Validation::Failed, "format /1".to_owned()));
}
