//! Serves the console, which is built from web/console/ into assets/console/.

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

/// Nothing inline, nothing from elsewhere, and no string may become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// Every page is the same document; the script draws it from the URL.
const PAGES: [&str; 9] = ["/", "/tool", "/calls", "/errors", "/error", "/trace", "/session", "/releases", "/findings"];

#[derive(rust_embed::Embed)]
#[folder = "assets/console/"]
struct Assets;

/// The routes, for the admin listener to guard.
pub(super) fn router() -> Router {
    let page = get(async |headers: HeaderMap| asset("index.html", &headers));
    let files = get(async |Path(name): Path<String>, headers: HeaderMap| asset(&name, &headers));
    PAGES.iter().fold(Router::new(), |router, path| router.route(path, page.clone())).route("/console/{name}", files)
}

fn asset(name: &str, request: &HeaderMap) -> Response {
    let Some(file) = Assets::get(name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let tag = format!("\"{}\"", hex::encode(file.metadata.sha256_hash()));
    let content_type = format!("{}; charset=utf-8", file.metadata.mimetype());
    let headers = [
        (header::CONTENT_TYPE, content_type.as_str()),
        (header::ETAG, tag.as_str()),
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    if request.get(header::IF_NONE_MATCH).is_some_and(|known| known == tag.as_str()) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    (headers, file.data).into_response()
}
