//! The JSON API under `/api/v1`.
//!
//! A handler's signature is its contract: the OpenAPI document is derived from the parameters that
//! it takes and the type that it answers with, and the console's types from that document.

mod activity;
mod brief;
mod budgets;
mod calls;
mod changes;
mod context;
mod error;
mod errors;
mod filters;
mod find;
mod findings;
mod goals;
mod incidents;
mod openapi;
mod overview;
mod params;
mod people;
mod releases;
mod silences;
mod source_maps;
mod spans;
mod stack;
mod status;
mod statuses;
mod tool;
mod tools;
mod versions;
mod write;

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{delete_with, get_with, post_with, put_with};
use aide::openapi::OpenApi;
use aide::transform::TransformOperation;
use axum::extract::{self, DefaultBodyLimit, Request};
use axum::http::{HeaderValue, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::any;
use axum::{Extension, Router};
use tower_http::set_header::SetResponseHeaderLayer;

use self::error::ApiError;
pub(super) use self::status::Vitals;
use super::state::State;

/// Every route. Add one with `api_route`, which also enters it in the document. A write also needs a line in rights.rs.
fn routes() -> ApiRouter<State> {
    ApiRouter::new()
        .api_route("/calls", get_with(calls::list, named("list_calls", "Calls, newest first")))
        .api_route("/calls/count", get_with(calls::count, named("count_calls", "How many stored calls match")))
        .api_route("/find", get_with(find::find, named("find_id", "The trace, visit or user with an id")))
        .api_route("/traces/{trace_id}", get_with(spans::trace, named("get_trace", "The spans of one trace")))
        .api_route("/sessions", get_with(people::visits, named("list_sessions", "The visits of one user")))
        .api_route("/sessions/{session}", get_with(spans::session, named("get_session", "The spans of one visit")))
        .api_route("/tools", get_with(tools::list, named("list_tools", "Tools, most harmful first")))
        .api_route("/tool", get_with(tool::detail, named("get_tool", "One tool in depth")))
        .api_route("/findings", get_with(tools::findings, named("list_findings", "Faults that no error reports")))
        .api_route("/series", get_with(overview::series, named("get_series", "Outcomes and latency over time")))
        .api_route("/visits", get_with(overview::visits, named("count_visits", "Visits, by how far they came")))
        .api_route("/alerts", get_with(incidents::alerts, named("list_alerts", "The alerts that are firing")))
        .api_route("/incidents", get_with(incidents::list, named("list_incidents", "Incidents and their deliveries")))
        .api_route("/silences", get_with(silences::list, named("list_silences", "The silences in force")))
        .api_route("/silences", post_with(silences::create, named("create_silence", "Silence an app or a tool")))
        .api_route("/silences/{id}", delete_with(silences::end, named("end_silence", "End a silence now")))
        .api_route("/apps", get_with(overview::apps, named("list_apps", "Apps, and how a page connects")))
        .api_route("/choices", get_with(overview::choices, named("list_choices", "The values that filters can take")))
        .api_route("/status", get_with(status::status, named("get_status", "Storage and refusals, without ClickHouse")))
        .api_route("/errors", get_with(errors::list, named("list_errors", "Error groups, failures first")))
        .api_route("/errors/{group}", get_with(brief::detail, named("get_error", "One error group in depth")))
        .api_route(
            "/errors/{group}/status",
            put_with(statuses::set, named("set_error_status", "Set an error's status")),
        )
        .api_route(
            "/budgets",
            get_with(budgets::list, named("list_budgets", "The error budget that each tool has left")),
        )
        .api_route("/goals", get_with(goals::list, named("list_goals", "How often each goal is completed")))
        .api_route("/paths", get_with(goals::paths, named("list_paths", "The commonest sequences of tools")))
        .api_route("/releases", get_with(releases::list, named("list_releases", "Each against what it replaced")))
        .api_route("/sourcemaps", get_with(source_maps::list, named("list_source_maps", "A release's source maps")))
        .api_route("/sourcemaps", put_with(source_maps::upload, named("put_source_map", "Upload a source map")))
        .api_route("/openapi.json", get_with(openapi::serve, named("get_openapi", "This document")))
}

fn named(id: &'static str, summary: &'static str) -> impl FnOnce(TransformOperation) -> TransformOperation {
    move |operation| operation.id(id).summary(summary)
}

/// The routes and their document, which are the same for every caller.
pub(super) struct Api {
    routes: Router<State>,
    pub(super) document: Arc<OpenApi>,
}

impl Api {
    pub(super) fn new() -> Self {
        let (routes, document) = openapi::describe(|| ApiRouter::new().nest("/api/v1", routes()));
        Self { routes, document }
    }

    /// One caller's routes, for the admin listener to guard.
    pub(super) fn router(&self, state: State, vitals: Vitals) -> Router {
        let always = |name, value| SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value));
        self.routes
            .clone()
            .route("/api/{*unknown}", any(async || ApiError::NotFound("there is no such route in the API".into())))
            .route_layer(from_fn_with_state(state.clone(), unless_hung))
            .route_layer(Extension(self.document.clone()))
            .route_layer(Extension(vitals))
            .route_layer(DefaultBodyLimit::max(source_maps::MAX_BYTES))
            .route_layer(always(header::CACHE_CONTROL, "no-store"))
            .route_layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
            .with_state(state)
    }
}

async fn unless_hung(
    extract::State(state): extract::State<State>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    Ok(state.store.unless_hung(next.run(request)).await?)
}
