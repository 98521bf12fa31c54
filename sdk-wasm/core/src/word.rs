//! The strings that the core knows by number.
//!
//! A host gives the n-th word of this list the handle n, so the core compares integers and holds no
//! text. The build reads the list from this file for the TypeScript shell.

use crate::Ref;

macro_rules! words {
    ($($name:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name,)* }
        $(
            #[doc = concat!("`", $text, "`")]
            pub const $name: Ref = Ref(Position::$name as u32 + 1);
        )*
        /// Every word, in the order of its handle. The first has handle 1.
        pub const ALL: &[&str] = &[$($text,)*];
    };
}

words! {
    NULL = "null",
    BOOLEAN = "boolean",
    NUMBER = "number",
    STRING = "string",
    ARRAY = "array",
    OBJECT = "object",
    INTEGER = "integer",
    MINIMUM = "minimum",
    MAXIMUM = "maximum",
    EXCLUSIVE_MINIMUM = "exclusiveMinimum",
    EXCLUSIVE_MAXIMUM = "exclusiveMaximum",
    MULTIPLE_OF = "multipleOf",
    MIN_LENGTH = "minLength",
    MAX_LENGTH = "maxLength",
    PATTERN = "pattern",
    MIN_ITEMS = "minItems",
    MAX_ITEMS = "maxItems",
    ITEMS = "items",
    UNIQUE_ITEMS = "uniqueItems",
    CONTAINS = "contains",
    UNEVALUATED_ITEMS = "unevaluatedItems",
    PREFIX_ITEMS = "prefixItems",
    MIN_PROPERTIES = "minProperties",
    MAX_PROPERTIES = "maxProperties",
    REQUIRED = "required",
    PROPERTIES = "properties",
    PATTERN_PROPERTIES = "patternProperties",
    ADDITIONAL_PROPERTIES = "additionalProperties",
    PROPERTY_NAMES = "propertyNames",
    UNEVALUATED_PROPERTIES = "unevaluatedProperties",
    DEPENDENCIES = "dependencies",
    DEPENDENT_REQUIRED = "dependentRequired",
    DEPENDENT_SCHEMAS = "dependentSchemas",
    TYPE = "type",
    ENUM = "enum",
    CONST = "const",
    ALL_OF = "allOf",
    ANY_OF = "anyOf",
    ONE_OF = "oneOf",
    NOT = "not",
    IF = "if",
    REF = "$ref",
    DYNAMIC_REF = "$dynamicRef",
    RECURSIVE_REF = "$recursiveRef",
    SCHEMA = "$schema",
    THEN = "then",
    ELSE = "else",
    ADDITIONAL_ITEMS = "additionalItems",
    MIN_CONTAINS = "minContains",
    MAX_CONTAINS = "maxContains",
    FORMAT = "format",
}
