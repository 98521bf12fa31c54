//! The SDK's built files.

use std::io::Read;
use std::sync::LazyLock;

use axum::Router;
use axum::http::HeaderMap;
use axum::http::header::{
    ACCEPT_ENCODING, ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY,
};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

/// The script that a page loads.
const SDK_JS: &str = include_str!("../../assets/sdk/sdk.js");
const FALLBACK_JS: &str = include_str!("../../assets/sdk/sdk-fallback.js");

struct Script {
    text: &'static str,
    gzipped: Vec<u8>,
}

static SDK: LazyLock<Script> = LazyLock::new(|| Script::new(SDK_JS));
static FALLBACK: LazyLock<Script> = LazyLock::new(|| Script::new(FALLBACK_JS));

impl Script {
    fn new(text: &'static str) -> Self {
        let mut gzipped = Vec::new();
        let mut encoder = flate2::read::GzEncoder::new(text.as_bytes(), flate2::Compression::best());
        encoder.read_to_end(&mut gzipped).expect("memory can be read");
        Self { text, gzipped }
    }

    fn reply(&'static self, request: &HeaderMap, cache: &'static str) -> Response {
        let headers = [
            (CONTENT_TYPE, "text/javascript; charset=utf-8"),
            (CACHE_CONTROL, cache),
            (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
            (VARY, "accept-encoding"),
        ];
        let accepted = request.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
        if accepted.split(',').any(|coding| coding.trim() == "gzip") {
            (headers, [(CONTENT_ENCODING, "gzip")], &self.gzipped[..]).into_response()
        } else {
            (headers, self.text).into_response()
        }
    }
}

pub(super) fn router() -> Router {
    let mut router = Router::new();
    let versioned = concat!("/sdk-", env!("CARGO_PKG_VERSION"));
    for (stem, cache) in [("/sdk", "public, max-age=300"), (versioned, "public, max-age=31536000, immutable")] {
        for (ending, script) in [(".js", &SDK), ("-fallback.js", &FALLBACK)] {
            router = router
                .route(&format!("{stem}{ending}"), get(async move |request: HeaderMap| script.reply(&request, cache)));
        }
    }
    router
}
