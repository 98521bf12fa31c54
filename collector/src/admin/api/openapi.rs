//! The OpenAPI document.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::openapi::{OpenApi, ReferenceOr, SecurityRequirement, SecurityScheme};
use aide::util::iter_operations_mut;
use axum::http::Method;
use axum::{Extension, Json, Router};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::admin::rights::needed;
use crate::admin::state::State;

const ABOUT: &str = "Times are RFC 3339 in UTC, and ids are lower-case hex. Counts are sums of sample weights, \
    rounded. Text that a span lacks is empty, and a figure that cannot be computed is null.";

/// The routes that `build` makes, and their document.
pub(super) fn describe(build: impl FnOnce() -> ApiRouter<State>) -> (Router<State>, Arc<OpenApi>) {
    // Answers are described as they are written: a field that may be null is still always there.
    let settings = SchemaSettings::draft2020_12()
        .for_serialize()
        .with(|settings| settings.definitions_path = "#/components/schemas/".into());
    aide::generate::in_context(|context| context.schema = settings.into_generator());
    let token = SecurityScheme::Http {
        scheme: "bearer".into(),
        bearer_format: None,
        description: Some("A token, if the collector has any. Each operation names the right that it needs.".into()),
        extensions: Default::default(),
    };
    let mut document = OpenApi::default();
    let routes = build().finish_api_with(&mut document, |api| {
        api.title("Toolwatch")
            .version("1")
            .description(ABOUT)
            .security_scheme("token", token)
            .security_requirement("token")
    });
    name_rights(&mut document);
    (routes, Arc::new(document))
}

fn name_rights(document: &mut OpenApi) {
    for (path, item) in document.paths.iter_mut().flat_map(|all| &mut all.paths) {
        let ReferenceOr::Item(item) = item else { continue };
        for (method, operation) in iter_operations_mut(item) {
            let right = method.to_uppercase().parse().ok().and_then(|method: Method| needed(&method, path));
            let name = right.map_or("admin".into(), |right| right.to_string());
            operation.security = vec![SecurityRequirement::from_iter([("token".into(), vec![name])])];
        }
    }
}

pub(super) async fn serve(Extension(document): Extension<Arc<OpenApi>>) -> Json<Value> {
    Json(json!(*document))
}
