//! The query string, read into types. An empty value counts as absent, and a name that the route
//! does not take is refused, so that a misspelt filter cannot pass for an answer.

use std::borrow::Cow;
use std::str::FromStr;

use aide::OperationInput;
use aide::generate::GenContext;
use aide::openapi::Operation;
use aide::operation::{ParamLocation, add_parameters, parameters_from_schema};
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use strum::IntoEnumIterator;
use url::form_urlencoded;

use super::error::ApiError;
use crate::model::Outcome;

/// A route's parameters, which are the fields of `T`.
pub(super) struct Params<T>(pub(super) T);

impl<T: DeserializeOwned + JsonSchema, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        QueryString::checked(parts, &[schema::<T>()])?.read().map(Self)
    }
}

impl<T: JsonSchema> OperationInput for Params<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        document(context, operation, [schema::<T>()]);
    }
}

/// The parameters that `T` is read from.
pub(super) fn schema<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>()
}

/// Enters parameters in the document. Of two with one name, the first stands.
pub(super) fn document(context: &mut GenContext, operation: &mut Operation, schemas: impl IntoIterator<Item = Schema>) {
    for schema in schemas {
        let mut parameters = parameters_from_schema(context, schema, ParamLocation::Query);
        let known = || operation.parameters.iter().filter_map(|known| known.as_item());
        parameters.retain(|new| known().all(|known| known.parameter_data_ref().name != new.parameter_data_ref().name));
        add_parameters(context, operation, parameters);
    }
}

/// A query string with no empty, repeated, unknown or missing parameter.
pub(super) struct QueryString(String);

impl QueryString {
    pub(super) fn checked(parts: &Parts, schemas: &[Schema]) -> Result<Self, ApiError> {
        let each = |keyword| schemas.iter().filter_map(move |schema| schema.get(keyword));
        let mut taken: Vec<&str> =
            each("properties").filter_map(Value::as_object).flatten().map(|(name, _)| &**name).collect();
        taken.sort_unstable();
        taken.dedup();
        let mut required = each("required").filter_map(Value::as_array).flatten().filter_map(Value::as_str);

        let query = parts.uri.query().unwrap_or_default();
        let mut given: Vec<_> =
            form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.is_empty()).collect();
        given.sort();
        let fault = if let Some(pair) = given.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            format!("{}: given twice", pair[0].0)
        } else if let Some((name, _)) = given.iter().find(|(name, _)| !taken.contains(&&**name)) {
            format!("{name}: no such parameter; this route takes {}", taken.join(", "))
        } else if let Some(name) = required.find(|name| given.iter().all(|(given, _)| given != name)) {
            format!("{name}: required")
        } else {
            return Ok(Self(form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish()));
        };
        Err(ApiError::BadRequest(fault))
    }

    pub(super) fn read<T: DeserializeOwned>(&self) -> Result<T, ApiError> {
        let pairs = serde_urlencoded::Deserializer::new(form_urlencoded::parse(self.0.as_bytes()));
        serde_path_to_error::deserialize(pairs).map_err(|error| ApiError::BadRequest(error.to_string()))
    }
}

/// The most items that a list should hold.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Limit<const DEFAULT: usize, const MOST: usize>(pub(super) usize);

impl<const DEFAULT: usize, const MOST: usize> Default for Limit<DEFAULT, MOST> {
    fn default() -> Self {
        Self(DEFAULT)
    }
}

impl<const DEFAULT: usize, const MOST: usize> TryFrom<String> for Limit<DEFAULT, MOST> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let limit = text.parse().ok().filter(|limit| (1..=MOST).contains(limit));
        limit.map(Self).ok_or_else(|| format!("{text:?} is not a whole number from 1 to {MOST}"))
    }
}

impl<const DEFAULT: usize, const MOST: usize> JsonSchema for Limit<DEFAULT, MOST> {
    fn schema_name() -> Cow<'static, str> {
        "Limit".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "integer", "minimum": 1, "maximum": MOST, "default": DEFAULT })
    }
}

/// One name of a closed set, or several with commas between them.
#[derive(Deserialize)]
#[serde(try_from = "String", bound = "T: FromStr + IntoEnumIterator + Into<&'static str>")]
pub(super) struct List<T>(pub(super) Vec<T>);

pub(super) type OutcomeList = List<Outcome>;

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: FromStr + IntoEnumIterator + Into<&'static str>> TryFrom<String> for List<T> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let known = || T::iter().map(Into::into).collect::<Vec<&str>>().join(", ");
        let item = |name: &str| name.trim().parse().map_err(|_| format!("{name:?} is not one of {}", known()));
        text.split_terminator(',').map(item).collect::<Result<_, _>>().map(Self)
    }
}

/// An error group's 16 hex digits.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct GroupId(pub(super) u64);

impl TryFrom<String> for GroupId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut bytes = [0; 8];
        match hex::decode_to_slice(&text, &mut bytes).map(|()| u64::from_be_bytes(bytes)) {
            Ok(group) if group != 0 => Ok(Self(group)),
            _ => Err(format!("{text:?} is not an error group's 16 hex digits")),
        }
    }
}
