//! The console.

/// Its routes.
pub fn router() -> axum::Router {
    axum::Router::new()
}
