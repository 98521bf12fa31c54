//! Keeps strangers out of the admin listener, and each token to its rights.

use std::net::IpAddr;

use axum::Json;
use axum::extract::{self, Request};
use axum::http::header::{HOST, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use headers::authorization::{Basic, Bearer};
use headers::{Authorization, HeaderMapExt};
use serde_json::json;
use subtle::ConstantTimeEq;

use super::rights::needed;
use super::state::State;
use crate::config::{AdminAuth, Config, Secret};

/// Lets a request through if the caller whose routes these are may make it.
pub(super) async fn guard(extract::State(state): extract::State<State>, request: Request, next: Next) -> Response {
    let (State { config, grant, .. }, headers) = (&state, request.headers());
    let right = needed(request.method(), request.uri().path());
    match &grant.token {
        None if !grant.allows(right) => {
            let help = "Send a token as a Bearer token, or as the password with any user name.\n";
            (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Basic realm=\"Toolwatch\"")], help).into_response()
        }
        Some(name) if !grant.allows(right) => {
            let needs = right.map_or("the admin token".into(), |right| format!("the right `{right}`"));
            let error = format!("the token {name:?} may not do this; it needs {needs}");
            (StatusCode::FORBIDDEN, Json(json!({ "error": error }))).into_response()
        }
        // With no token, a site could point its own name at 127.0.0.1 and read everything.
        None if !names_this_listener(headers, config) => {
            (StatusCode::FORBIDDEN, "Unknown Host. Use localhost, or set console_url or admin_token.\n").into_response()
        }
        // A proxy may put `localhost` in `Host`, and so publish everything.
        None if config.admin_auth != AdminAuth::Proxy && came_from_afar(headers) => {
            let help = "A proxy forwarded this. Set admin_token, or admin_auth = \"proxy\" if it signs people in.\n";
            (StatusCode::FORBIDDEN, help).into_response()
        }
        _ => next.run(request).await,
    }
}

/// Whether a proxy says that the client is on another machine.
fn came_from_afar(headers: &HeaderMap) -> bool {
    let is_local = |hop: &str| hop.trim().parse().is_ok_and(|address: IpAddr| address.to_canonical().is_loopback());
    let mut clients = ["x-forwarded-for", "x-real-ip", "forwarded"].into_iter().flat_map(|name| headers.get_all(name));
    clients.any(|hops| !hops.to_str().is_ok_and(|hops| hops.split(',').all(is_local)))
}

pub(super) fn offers(headers: &HeaderMap, token: &Secret) -> bool {
    let matches = |offered: &str| offered.as_bytes().ct_eq(token.expose().as_bytes()).into();
    headers.typed_get().is_some_and(|Authorization::<Bearer>(bearer)| matches(bearer.token()))
        || headers.typed_get().is_some_and(|Authorization::<Basic>(basic)| matches(basic.password()))
}

fn names_this_listener(headers: &HeaderMap, config: &Config) -> bool {
    let Some(authority) = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok()) else {
        return false;
    };
    let host = authority.host().to_ascii_lowercase();
    host == "localhost"
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
        || config.console_url.as_ref().is_some_and(|url| url.host_str() == Some(&host))
}
