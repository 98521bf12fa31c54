//! Which right each route needs.

use axum::http::Method;

use crate::model::Right;

/// The right that `method` needs on `path`.
/// Reading needs `read`. A write that is not listed here has no right, and is for the admin token alone.
pub(super) fn needed(method: &Method, path: &str) -> Option<Right> {
    let segments = Vec::from_iter(path.split('/').skip(1));
    match (method.as_str(), &segments[..]) {
        (_, ["metrics"]) => Some(Right::Metrics),
        ("GET" | "HEAD", _) | (_, ["mcp"]) => Some(Right::Read),
        ("PUT", ["api", "v1", "sourcemaps"]) => Some(Right::Upload),
        ("PUT", ["api", "v1", "errors", _, "status"])
        | ("POST", ["api", "v1", "silences"])
        | ("DELETE", ["api", "v1", "silences", _]) => Some(Right::Respond),
        _ => None,
    }
}
