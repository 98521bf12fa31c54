//! The SDK's built files. Only a name that holds the hash of their content may be cached for long.

use std::io::Read;
use std::sync::{LazyLock, OnceLock};

use axum::extract::Path;
use axum::http::header::{
    ACCEPT_ENCODING, ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_LOCATION, CONTENT_TYPE,
    ETAG, IF_NONE_MATCH, VARY,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};

/// The script that a page loads.
static SDK: Script = Script::new(include_str!("../../assets/sdk/sdk.js"));
static FALLBACK: Script = Script::new(include_str!("../../assets/sdk/sdk-fallback.js"));

/// Of both files, since the script finds its fallback by its own name.
static HASH: LazyLock<String> =
    LazyLock::new(|| hex::encode(&Sha256::new().chain_update(SDK.text).chain_update(FALLBACK.text).finalize()[..8]));

struct Script {
    text: &'static str,
    gzip: OnceLock<Vec<u8>>,
    brotli: OnceLock<Vec<u8>>,
}

impl Script {
    const fn new(text: &'static str) -> Self {
        Self { text, gzip: OnceLock::new(), brotli: OnceLock::new() }
    }

    /// The script in a content coding. The first call for each takes a moment.
    fn coded(&self, coding: Option<&str>) -> &[u8] {
        let plain = self.text.as_bytes();
        let all = |encoder: &mut dyn Read| {
            let mut bytes = Vec::new();
            encoder.read_to_end(&mut bytes).expect("memory can be read");
            bytes
        };
        match coding {
            Some("br") => self.brotli.get_or_init(|| all(&mut brotli::CompressorReader::new(plain, 4096, 11, 18))),
            Some(_) => {
                self.gzip.get_or_init(|| all(&mut flate2::read::GzEncoder::new(plain, flate2::Compression::best())))
            }
            None => plain,
        }
    }
}

fn accepts(request: &HeaderMap, coding: &str) -> bool {
    let offers =
        request.get_all(ACCEPT_ENCODING).iter().flat_map(|value| value.to_str().unwrap_or_default().split(','));
    offers.map(|offer| offer.split_once(';').unwrap_or((offer, ""))).any(|(name, weight)| {
        name.trim().eq_ignore_ascii_case(coding) && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
    })
}

/// `/sdk.js`, `/sdk-HASH.js`, and each with `-fallback`. A version or the hash of another build gives this
/// build, so that a page that pins one goes on reporting after an upgrade.
pub(super) async fn file(Path(name): Path<String>, request: HeaderMap) -> Response {
    let is_fallback = name.ends_with("-fallback.js");
    let (script, ending) = if is_fallback { (&FALLBACK, "-fallback.js") } else { (&SDK, ".js") };
    let is_build =
        |build: &str| !build.is_empty() && build.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'.');
    let cache = match name.strip_suffix(ending).map(|stem| stem.split_once('-').unwrap_or((stem, "0"))) {
        Some(("sdk", build)) if build == *HASH => "public, max-age=31536000, immutable",
        Some(("sdk", build)) if is_build(build) => "public, max-age=300",
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    let headers = [
        (CONTENT_TYPE, "text/javascript; charset=utf-8".to_owned()),
        (CACHE_CONTROL, cache.to_owned()),
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*".to_owned()),
        (VARY, "accept-encoding".to_owned()),
        (ETAG, format!("W/\"{}\"", *HASH)),
        (CONTENT_LOCATION, format!("sdk-{}{ending}", *HASH)),
    ];
    if request.get(IF_NONE_MATCH).and_then(|tags| tags.to_str().ok()).is_some_and(|tags| tags.contains(&*HASH)) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    let coding = ["br", "gzip"].into_iter().find(|coding| accepts(&request, coding));
    match tokio::task::spawn_blocking(move || script.coded(coding)).await {
        Ok(bytes) => (headers, coding.map(|coding| [(CONTENT_ENCODING, coding)]), bytes).into_response(),
        Err(_) => StatusCode::SERVICE_UNAVAILABLE.into_response(),
    }
}
