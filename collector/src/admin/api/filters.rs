//! The range and the filters that every question about traffic takes.

use aide::OperationInput;
use aide::generate::GenContext;
use aide::openapi::Operation;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use jiff::{SignedDuration, Timestamp};
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::error::ApiError;
use super::params::{QueryString, document, schema};
use crate::admin::range::{Moment, resolve};
use crate::admin::state::State;
use crate::model::{Client, Device, language_tag};
use crate::store::read::Scope;

/// The traffic that the filters select, and the route's own parameters.
pub(super) struct Filtered<T = NoMore>(pub(super) Scope, pub(super) T);

/// The same, for a route that shares some of its own parameters with another.
pub(super) struct FilteredTwice<A, B>(pub(super) Scope, pub(super) A, pub(super) B);

/// For a route that takes nothing but the filters.
#[derive(Deserialize, JsonSchema)]
pub(super) struct NoMore {}

/// Every filter but the tool.
#[derive(Deserialize, JsonSchema)]
pub(super) struct AppFilters {
    /// The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end.
    #[schemars(with = "Option<String>")]
    since: Option<Moment>,
    /// The end, excluded, in the same forms. By default there is none.
    #[schemars(with = "Option<String>")]
    until: Option<Moment>,
    app: Option<String>,
    environment: Option<String>,
    release: Option<String>,
    device: Option<Device>,
    /// A whole tag, such as `de-DE`, in any case.
    #[schemars(with = "Option<String>")]
    language: Option<Language>,
    client: Option<Client>,
    /// The id that the app gave `setUser`. It finds only calls that are still stored.
    user: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct ToolFilter {
    tool: Option<String>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Language(String);

impl TryFrom<String> for Language {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        language_tag(&text).map(Self).ok_or_else(|| format!("{text:?} is not a language tag such as de or de-DE"))
    }
}

impl AppFilters {
    pub(super) fn scope(self, state: &State) -> Result<Scope, ApiError> {
        let now = Timestamp::now();
        let (since, until) = resolve(self.since, self.until, now);
        if until.is_some_and(|until| until <= since) {
            return Err(ApiError::BadRequest("until: must be later than since".into()));
        }
        let kept = SignedDuration::from_hours(24 * i64::from(state.store.calls_kept.days()));
        Ok(Scope {
            app: self.app.unwrap_or_default(),
            environment: self.environment.unwrap_or_default(),
            tool: String::new(),
            tool_ids: None,
            release: self.release.unwrap_or_default(),
            device: self.device.map(|device| device.to_string()).unwrap_or_default(),
            language: self.language.map(|language| language.0).unwrap_or_default(),
            client: self.client.map(|client| client.to_string()).unwrap_or_default(),
            user: self.user.unwrap_or_default(),
            since,
            until,
            raw_since: now.checked_sub(kept).unwrap_or_default(),
        })
    }
}

fn schemas<A: JsonSchema, B: JsonSchema>() -> [Schema; 4] {
    [schema::<A>(), schema::<B>(), schema::<AppFilters>(), schema::<ToolFilter>()]
}

impl<A, B> FromRequestParts<State> for FilteredTwice<A, B>
where
    A: DeserializeOwned + JsonSchema,
    B: DeserializeOwned + JsonSchema,
{
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, ApiError> {
        let query = QueryString::checked(parts, &schemas::<A, B>())?;
        let tool = query.read::<ToolFilter>()?.tool.unwrap_or_default();
        Ok(Self(Scope { tool, ..query.read::<AppFilters>()?.scope(state)? }, query.read()?, query.read()?))
    }
}

impl<T: DeserializeOwned + JsonSchema> FromRequestParts<State> for Filtered<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, ApiError> {
        let FilteredTwice(scope, own, NoMore {}) = FilteredTwice::from_request_parts(parts, state).await?;
        Ok(Self(scope, own))
    }
}

impl<A: JsonSchema, B: JsonSchema> OperationInput for FilteredTwice<A, B> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        document(context, operation, schemas::<A, B>());
    }
}

impl<T: JsonSchema> OperationInput for Filtered<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        FilteredTwice::<T, NoMore>::operation_input(context, operation);
    }
}
