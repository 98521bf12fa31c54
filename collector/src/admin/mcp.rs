//! `/mcp`: the API's answers as the tools of a read-only MCP server.
//!
//! A tool is a `GET` route. Its parameters come from the OpenAPI document, and a call goes through the caller's own
//! API router, so the two cannot differ in what they answer or in whose data they show.

use std::sync::Arc;

use aide::openapi::OpenApi;
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::Request;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tower::ServiceExt;
use url::form_urlencoded;

use super::untrusted::{NOTICE, fenced};

/// The operations on offer, and what a model is told of each.
const TOOLS: &[(&str, &str)] = &[
    ("list_errors", "Error groups, worst first, with status, calls, visits and users. Start here to find what to fix."),
    (
        "get_error",
        "A brief on one error group: message, source-mapped stack, tool descriptor, releases and sample calls.",
    ),
    ("list_tools", "The monitored tools, most harmful first, with outcomes and latency."),
    ("get_tool", "One monitored tool in depth: outcomes, latency, bad input and its descriptors."),
    ("list_findings", "Faults in tools that no error reports, such as a schema that a host will not honour."),
    ("list_releases", "Each release compared with the one that it replaced."),
    ("list_calls", "Single calls, newest first."),
    ("get_trace", "The spans of one call's trace, those of the backend included."),
    ("list_sessions", "The visits of one user, newest first."),
    ("get_session", "The spans of one visit, oldest first."),
    ("list_incidents", "Open and past incidents."),
    ("list_budgets", "The share of each tool's error budget that is left, by default over 30 days."),
    ("list_goals", "How often visits complete each goal, by release, and the calls at which the others stopped."),
    ("list_paths", "The commonest sequences of tools in a visit."),
];
/// A model has less room than a page has.
const DEFAULT_LIMIT: u64 = 20;
const MOST_ANSWER_BYTES: usize = 80_000;
const MOST_REQUEST_BYTES: usize = 64 << 10;

/// A tool, and the route that answers it.
pub(super) struct Route {
    tool: Tool,
    path: String,
    has_limit: bool,
}

/// The routes of [`TOOLS`], as the API's document describes them.
pub(super) fn routes(document: &OpenApi) -> Arc<[Route]> {
    let document = json!(document);
    let route = |&(name, description): &(&'static str, &'static str)| {
        let (path, item) =
            document["paths"].as_object()?.iter().find(|(_, item)| item["get"]["operationId"] == name)?;
        let (mut properties, mut required) = (JsonObject::<Value>::new(), Vec::<&Value>::new());
        for parameter in item["get"]["parameters"].as_array().into_iter().flatten() {
            properties.insert(parameter["name"].as_str()?.to_owned(), parameter["schema"].clone());
            required.extend((parameter["required"] == true).then_some(&parameter["name"]));
        }
        let has_limit = properties.get_mut("limit").map(|limit| limit["default"] = DEFAULT_LIMIT.into()).is_some();
        let schema =
            json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
        let hints = ToolAnnotations::new().read_only(true).open_world(false);
        let tool = Tool::new(name, description, schema.as_object()?.clone()).with_annotations(hints);
        Some(Route { tool, path: path.clone(), has_limit })
    };
    TOOLS.iter().filter_map(route).collect()
}

impl Route {
    /// The path and query that `arguments` ask for. The route itself judges their names and values.
    fn target(&self, mut arguments: JsonObject) -> Result<String, String> {
        arguments.retain(|_, value| !value.is_null() && *value != "");
        if self.has_limit {
            arguments.entry("limit").or_insert(DEFAULT_LIMIT.into());
        }
        let (mut path, mut query) = (self.path.clone(), form_urlencoded::Serializer::new(String::new()));
        for (name, value) in &arguments {
            let text = match value {
                Value::String(text) => text.clone(),
                Value::Number(_) | Value::Bool(_) => value.to_string(),
                _ => return Err(format!("{name}: must be a string, a number or a boolean")),
            };
            let place = format!("{{{name}}}");
            if path.contains(&place) {
                path = path.replace(&place, &utf8_percent_encode(&text, NON_ALPHANUMERIC).to_string());
            } else {
                query.append_pair(name, &text);
            }
        }
        match path.split(['{', '}']).nth(1) {
            Some(name) => Err(format!("{name}: required")),
            None => Ok(format!("{path}?{}", query.finish())),
        }
    }
}

#[derive(Clone)]
struct Server {
    routes: Arc<[Route]>,
    api: Router,
}

impl Server {
    async fn answer(&self, route: &Route, arguments: JsonObject) -> Result<String, String> {
        let request = Request::get(route.target(arguments)?).header(ACCEPT, "text/markdown").body(Body::empty());
        let Ok(response) = self.api.clone().oneshot(request.map_err(|error| error.to_string())?).await;
        let (head, body) = response.into_parts();
        let body = to_bytes(body, 16 << 20).await.map_err(|_| "the answer is too large; ask for less")?;
        let text = String::from_utf8_lossy(&body);
        if head.headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/markdown")) {
            return Ok(text.into_owned());
        }
        // A failure can quote stored text too.
        let text = format!("{NOTICE}\n\n{}", fenced(&text, MOST_ANSWER_BYTES));
        if head.status.is_success() {
            Ok(text)
        } else {
            Err(format!("The request failed with {}. {text}", head.status))
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let about = "Toolwatch monitors the WebMCP tools of web apps in production. Ranges default to the last day.";
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("toolwatch", env!("CARGO_PKG_VERSION")))
            .with_instructions(format!("{about} {NOTICE}"))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.routes.iter().map(|route| route.tool.clone()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let route = self.routes.iter().find(|route| route.tool.name == request.name);
        let route = route.ok_or_else(|| ErrorData::invalid_params(format!("no tool {:?}", request.name), None))?;
        let result = match self.answer(route, request.arguments.unwrap_or_default()).await {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        };
        Ok(result.into())
    }
}

/// The route, for the admin listener to guard. It keeps no sessions, so any collector can answer any request.
pub(super) fn router(routes: Arc<[Route]>, api: Router) -> Router {
    let server = Server { routes, api };
    // The guard checks `Host`. No web page has business here, so any `Origin` is refused.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .enforce_origin_validation()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MOST_REQUEST_BYTES);
    let service =
        StreamableHttpService::new(move || Ok(server.clone()), Arc::new(NeverSessionManager::default()), config);
    Router::new().route_service("/mcp", service)
}
