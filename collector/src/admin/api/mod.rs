//! The JSON API.

/// Its routes.
pub fn router(_: super::State) -> axum::Router {
    axum::Router::new()
}
