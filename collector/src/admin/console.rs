//! Serves the console, which is built from web/console/ into assets/console/.

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use jiff::Timestamp;
use url::form_urlencoded;

use super::range::{Moment, resolve};
use crate::alerts;

/// Nothing inline, nothing from elsewhere, and no string may become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// Every page is the same document; the script draws it from the URL.
const PAGES: &[&str] = &[
    "/",
    "/alerts",
    "/budgets",
    "/calls",
    "/error",
    "/errors",
    "/find",
    "/findings",
    "/goals",
    "/paths",
    "/releases",
    "/runbooks",
    "/session",
    "/setup",
    "/tool",
    "/trace",
    "/user",
];
const HEADERS: [(header::HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-cache"),
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
];

#[derive(rust_embed::Embed)]
#[folder = "assets/console/"]
struct Assets;

/// The routes, for the admin listener to guard. `prefix` is the path under which browsers reach them.
pub(super) fn router(prefix: &str) -> Router {
    let prefix = prefix.to_owned();
    let page = get(move |uri: Uri| async move { page(&prefix, &uri) });
    let pages =
        PAGES.iter().fold(Router::new().fallback(page.clone()), |router, path| router.route(path, page.clone()));
    Assets::iter().filter(|name| name != "index.html").fold(pages, |router, name| {
        router.route(&format!("/console/{name}"), get(move |headers: HeaderMap| async move { asset(&name, &headers) }))
    })
}

fn page(prefix: &str, uri: &Uri) -> Response {
    let Some(file) = Assets::get("index.html") else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let depth = uri.path().matches('/').count().saturating_sub(1);
    let root = if prefix.is_empty() { format!(".{}", "/..".repeat(depth)) } else { prefix.replace('&', "&amp;") };
    let content = if uri.path() == "/runbooks" { alerts::runbooks_html() } else { String::new() };
    let html = String::from_utf8_lossy(&file.data)
        .replace("{root}", &root)
        .replace("{range}", &range(uri.query().unwrap_or_default()).unwrap_or_default())
        .replace("{content}", &content);
    let status = if PAGES.contains(&uri.path()) { StatusCode::OK } else { StatusCode::NOT_FOUND };
    (status, HEADERS, Html(html)).into_response()
}

/// The start and the end of a page's range, and the present. All of a page's figures and links use these times,
/// which are the collector's, since a browser's clock may be wrong.
fn range(query: &str) -> Option<String> {
    let moment = |name: &str| {
        let given = form_urlencoded::parse(query.as_bytes()).find(|(key, value)| key == name && !value.is_empty());
        given.map(|(_, value)| Moment::try_from(value.into_owned())).transpose().ok()
    };
    let now = Timestamp::from_second(Timestamp::now().as_second() + 1).ok()?;
    let (since, until) = resolve(moment("since")?, moment("until")?, now);
    Some(format!("{since} {} {now}", until.unwrap_or(now)))
}

fn asset(name: &str, request: &HeaderMap) -> Response {
    let Some(file) = Assets::get(name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let tag = format!("\"{}\"", hex::encode(file.metadata.sha256_hash()));
    let content_type = format!("{}; charset=utf-8", file.metadata.mimetype());
    let headers = [(header::CONTENT_TYPE, content_type.as_str()), (header::ETAG, tag.as_str())];
    if request.get(header::IF_NONE_MATCH).is_some_and(|known| known == tag.as_str()) {
        return (StatusCode::NOT_MODIFIED, HEADERS, headers).into_response();
    }
    (HEADERS, headers, file.data).into_response()
}
