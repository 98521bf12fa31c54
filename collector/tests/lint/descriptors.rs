use serde_json::{Value, json};
use toolwatch::lint::{self, Descriptor, Finding, Rule};

fn findings(tools: Value) -> Vec<Finding> {
    lint::descriptors(&serde_json::from_value::<Vec<Descriptor>>(tools).unwrap())
}

fn rules(tool: Value) -> Vec<Rule> {
    findings(json!([tool])).iter().map(|finding| finding.rule).collect()
}

fn named(name: &str) -> Value {
    json!({ "name": name, "description": format!("Does {name}.") })
}

fn taking(mut parameter: Value) -> Value {
    parameter.as_object_mut().unwrap().entry("description").or_insert("It.".into());
    json!({ "name": "t", "description": "Does it.", "inputSchema": {
        "properties": { "p": parameter }, "required": ["p"],
        "$defs": { "list": { "type": "array" }, "loop": { "$ref": "#/$defs/loop" } },
    }})
}

fn described(text: &str) -> Value {
    taking(json!({ "type": "string", "description": text }))
}

#[test]
fn only_the_exact_built_in_names_are_reserved() {
    assert_eq!(rules(named("goBack")), [Rule::ReservedName]);
    assert_eq!(rules(named("go_back")), []);
    assert_eq!(rules(named("reloadCart")), []);
}

#[test]
fn names_that_browsers_refuse_are_invalid() {
    for name in ["", "add item", "a/b", "café"] {
        assert_eq!(rules(named(name)), [Rule::InvalidName], "{name}");
    }
    assert_eq!(rules(json!({ "name": 7, "description": "Does it." })), [Rule::InvalidName]);
    assert!(rules(named(&"a".repeat(129))).contains(&Rule::InvalidName));
    assert!(!rules(named(&"a".repeat(128))).contains(&Rule::InvalidName));
    assert_eq!(rules(named("cart.add-item_2")), []);
}

#[test]
fn a_name_is_shortened_past_57_characters() {
    assert_eq!(rules(named(&"a".repeat(58))), [Rule::NameShortened]);
    assert_eq!(rules(named(&"a".repeat(57))), []);
}

#[test]
fn each_tool_that_shares_57_characters_collides() {
    let colliding = |names: &[String]| -> Vec<String> {
        let all = findings(names.iter().map(|name| named(name)).collect());
        all.into_iter().filter(|f| f.rule == Rule::NameCollision).map(|f| f.tool).collect()
    };
    let stem = "a".repeat(56);
    let same = [format!("{stem}x"), format!("{stem}x1"), format!("{stem}x2")];
    assert_eq!(colliding(&same), same);
    assert_eq!(colliding(&["twice".into(), "twice".into()]).len(), 2);
    assert!(colliding(&[format!("{stem}x1"), format!("{stem}y1"), stem]).is_empty());
}

#[test]
fn descriptions_are_measured_in_characters() {
    let tool = |length| json!({ "name": "t", "description": "é".repeat(length) });
    assert_eq!(rules(tool(1025)), [Rule::DescriptionTruncated]);
    assert_eq!(rules(tool(1024)), []);
    assert_eq!(rules(described(&"é".repeat(257))), [Rule::ParameterDescriptionTruncated]);
    assert_eq!(rules(described(&"é".repeat(256))), []);
}

#[test]
fn required_must_name_properties_and_should_name_some() {
    let tool = |description: &str, required: Value| {
        let properties = json!({ "p": { "type": "string", "description": description } });
        json!({ "name": "t", "description": "Does it.", "inputSchema": { "properties": properties, "required": required } })
    };
    assert_eq!(rules(tool("It.", json!(["p", "q"]))), [Rule::RequiredUnknown]);
    assert_eq!(rules(tool("It.", json!([]))), [Rule::RequiredMissing]);
    assert_eq!(rules(tool("It.", Value::Null)), [Rule::RequiredMissing]);
    assert_eq!(rules(tool("It.", json!(["p"]))), []);
    assert_eq!(rules(tool("Optional filter.", Value::Null)), []);
    assert_eq!(rules(json!({ "name": "t", "description": "Does it.", "inputSchema": { "properties": {} } })), []);
}

#[test]
fn a_constraint_is_dropped_unless_the_description_states_all_of_it() {
    let past_the_cut = format!("{} s or m", "x".repeat(256));
    let cases = [
        (json!({ "enum": ["walk", "bike"] }), "walk or sidewalk biker", "Walk or bike."),
        (json!({ "enum": ["s", "m"] }), &past_the_cut, "s or m"),
        (json!({ "anyOf": [{ "const": 1 }, { "const": 2 }] }), "1 or 22", "1 or 2"),
        (json!({ "minimum": 1, "maximum": 10 }), "From 1", "1-10"),
        (json!({ "minimum": 1, "maximum": 10 }), "1 to 100", "From 1 to 10."),
        (json!({ "minimum": -90, "maximum": 90 }), "Up to 90", "-90 to 90"),
        (json!({ "minimum": 0.5, "maximum": 1000 }), "5 to 1000", "0.5 to 1,000"),
        (json!({ "exclusiveMinimum": 17 }), "An age", "18 or more"),
        (json!({ "minLength": 1, "maxLength": 80 }), "A title", "At most 80 characters"),
        (json!({ "pattern": "^[A-Z]{3}$" }), "A code", "Matches [A-Z]{3}"),
        (json!({ "pattern": "^[A-Z]{3}$", "minLength": 3, "maxLength": 3 }), "The airport", "Its IATA code"),
        (json!({ "minLength": 3, "maxLength": 3 }), "A code", "A three-letter code"),
        (json!({ "format": "date" }), "When", "As YYYY-MM-DD"),
    ];
    for (mut schema, silent, telling) in cases {
        schema["description"] = silent.into();
        assert!(rules(taking(schema.clone())).contains(&Rule::ConstraintDropped), "{schema}");
        schema["description"] = telling.into();
        assert_eq!(rules(taking(schema.clone())), [], "{schema}");
    }
}

#[test]
fn what_no_request_would_break_is_not_reported() {
    for (name, mut schema) in [
        ("cursor", json!({ "type": "string", "maxLength": 64 })),
        ("orderId", json!({ "type": "string", "pattern": "^o_[0-9]+$", "minLength": 8 })),
        ("note", json!({ "type": "string", "minLength": 3, "maxLength": 500 })),
        ("count", json!({ "type": "integer", "minimum": 1, "default": 5 })),
        ("page_size", json!({ "type": "integer", "minimum": 0, "maximum": 100 })),
        ("email", json!({ "type": "string", "format": "email" })),
    ] {
        schema["description"] = "It.".into();
        let schema = json!({ "properties": { name: schema }, "required": [name] });
        assert_eq!(rules(json!({ "name": "t", "description": "Does it.", "inputSchema": schema })), [], "{name}");
    }
}

#[test]
fn a_missing_or_repeated_description_is_one_finding() {
    for description in [json!(""), json!(" \n"), Value::Null] {
        assert_eq!(rules(json!({ "name": "t", "description": description })), [Rule::DescriptionMissing]);
    }
    assert_eq!(rules(described(" ")), [Rule::ParameterUndescribed]);
    let twins =
        findings(json!([{ "name": "a", "description": "Finds it." }, { "name": "b", "description": "finds it " }]));
    assert_eq!(
        twins.iter().map(|each| (&*each.tool, each.rule)).collect::<Vec<_>>(),
        [("b", Rule::DuplicateDescription)]
    );
}

#[test]
fn a_parameter_needs_no_description_where_its_name_or_another_finding_says_it_all() {
    let with = |name: &str, parameter: Value| {
        let schema = json!({ "properties": { name: parameter }, "required": [name] });
        rules(json!({ "name": "t", "description": "Does it.", "inputSchema": schema }))
    };
    for name in ["q", "name", "city", "order_id", "startTime"] {
        assert_eq!(with(name, json!({ "type": "string" })), [Rule::ParameterUndescribed], "{name}");
    }
    for name in ["price", "maxDistance", "interestRate"] {
        assert_eq!(with(name, json!({ "type": "number" })), [Rule::ParameterUndescribed], "{name}");
    }
    assert_eq!(with("medicationName", json!({ "type": "string" })), []);
    assert_eq!(with("zipCode", json!({ "type": "string", "pattern": "^[0-9]{5}$" })), []);
    assert_eq!(with("minBedrooms", json!({ "type": "integer" })), []);
    assert!(
        !with("tags", json!({ "type": "array", "items": { "enum": ["a"] } })).contains(&Rule::ParameterUndescribed)
    );
    assert_eq!(with("size", json!({ "enum": ["S", "M"] })), [Rule::ConstraintDropped]);
    assert_eq!(
        with("after", json!({ "type": "string", "maxLength": 64, "description": "The last page's cursor." })),
        []
    );
}

#[test]
fn zods_record_and_geminis_types_are_valid() {
    let record = json!({ "type": "object", "propertyNames": { "type": "string" }, "additionalProperties": {} });
    assert_eq!(rules(json!({ "name": "t", "description": "Does it.", "inputSchema": record })), []);
    let schema = json!({ "type": "OBJECT", "properties": { "type": { "type": "STRING", "description": "Its kind." } }, "required": ["type"] });
    let file = json!({ "functionDeclarations": [{ "name": "t", "description": "Does it.", "parameters": schema }] });
    assert!(lint::descriptors(&lint::parse_descriptors(&file.to_string()).unwrap()).is_empty());
}

#[test]
fn a_type_or_a_schema_that_cannot_be_read_is_one_finding() {
    for parameter in [
        json!({ "type": "strnig" }),
        json!({ "type": ["Object", "null"] }),
        json!({ "type": "string", "items": { "type": "int" } }),
    ] {
        assert_eq!(rules(taking(parameter)), [Rule::UnknownType]);
    }
    assert_eq!(rules(taking(json!({ "type": "integer", "maximum": "5" }))), [Rule::InvalidSchema]);
    let with = |schema: Value| rules(json!({ "name": "t", "description": "Does it.", "inputSchema": schema }));
    assert_eq!(with(json!({ "type": "Object" })), [Rule::UnknownType]);
    for schema in [
        json!("{not json"),
        json!([]),
        json!({ "type": "string" }),
        json!({ "city": { "type": "string" } }),
        json!({ "required": "a" }),
    ] {
        assert_eq!(with(schema.clone()), [Rule::InvalidSchema], "{schema}");
    }
    let named_type =
        json!({ "properties": { "type": { "type": "string", "description": "Its kind." } }, "required": ["type"] });
    assert_eq!(with(named_type.to_string().into()), []);
}

#[test]
fn the_tools_own_description_can_state_a_constraint() {
    let mut tool = taking(json!({ "type": "string", "enum": ["walk", "bike"] }));
    tool["description"] = "Plans a trip, by walk or bike.".into();
    assert_eq!(rules(tool), []);
}

#[test]
fn zods_safe_integer_range_is_no_constraint() {
    let limit = 9_007_199_254_740_991_i64;
    assert_eq!(rules(taking(json!({ "type": "integer", "minimum": -limit, "maximum": limit }))), []);
}

#[test]
fn references_hide_a_type_and_may_be_circular() {
    let list = rules(taking(json!({ "$ref": "#/$defs/list" })));
    assert_eq!(list, [Rule::ConstraintDropped, Rule::NonScalarParameter]);
    assert_eq!(rules(taking(json!({ "$ref": "#/$defs/loop" }))), [Rule::ConstraintDropped]);
    let root = json!({ "name": "t", "description": "Does it.", "inputSchema": { "$ref": "#/$defs/input" } });
    assert_eq!(rules(root), [Rule::ConstraintDropped]);
}

#[test]
fn sample_values_are_told_from_ordinary_prose() {
    for text in ["City, e.g. paris", "An id such as ORD-1", "Like \"Dune\"", "Example: a@b.test"] {
        assert_eq!(rules(described(text)), [Rule::ExampleInDescription], "{text}");
    }
    for text in [
        "What they would like to eat",
        "A place such as a park",
        "The leg. Eggs too",
        "For example, to filter by price",
        "A code, e.g. 3 letter IATA",
        "A day, e.g. YYYY-MM-DD",
        "The rest of it (e.g. apartment number)",
        "A percentage, e.g. 7 for 7%",
    ] {
        assert_eq!(rules(described(text)), [], "{text}");
    }
    let mut tool = described("The order.");
    tool["description"] = "Finds an order, for example 12345.".into();
    assert_eq!(rules(tool.clone()), [Rule::ExampleInDescription]);
    tool["description"] = "Use it, for example, when a parcel is late.".into();
    assert_eq!(rules(tool), []);
}

#[test]
fn arrays_and_objects_are_not_scalar() {
    for kind in [json!("array"), json!("object"), json!(["array", "null"])] {
        assert_eq!(rules(taking(json!({ "type": kind }))), [Rule::NonScalarParameter]);
    }
    assert_eq!(rules(taking(json!({ "type": ["number", "null"] }))), []);
}

#[test]
fn sixteen_tools_are_too_many() {
    let tools = |count| findings((0..count).map(|n| named(&format!("t{n}"))).collect());
    assert_eq!(tools(16).iter().map(|f| f.rule).collect::<Vec<_>>(), [Rule::TooManyTools]);
    assert_eq!(tools(15), []);
}

#[test]
fn meta_receives_only_types_descriptions_and_required() {
    let mut tool = taking(json!({ "type": "string", "enum": ["a"], "description": "d".repeat(300) }));
    tool["name"] = "n".repeat(60).into();
    let expected = json!({ "name": "n".repeat(57), "description": "Does it.", "inputSchema": {
        "type": "object",
        "properties": { "p": { "type": "string", "description": "d".repeat(256) } },
        "required": ["p"],
    }});
    assert_eq!(lint::as_meta_receives(&serde_json::from_value(tool).unwrap()), expected);
}
