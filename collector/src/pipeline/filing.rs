//! Which app, environment and release a resource's spans are filed under. The key decides the app.

use std::sync::Arc;

use super::scrub::MAX_NAME;
use crate::model::{Attributes, DropReason, Origin, attribute};

pub(super) struct Filing {
    app: String,
    environment: String,
    release: String,
    /// Whether Toolwatch's browser SDK sent the spans.
    pub(super) is_own_sdk: bool,
    /// The configured app that the resource names, if that is not its key's.
    pub(super) other_app: Option<String>,
    /// The name that the browser SDK was given, if that is no app's.
    pub(super) misnamed: Option<String>,
}

impl Filing {
    /// `keyed` is the key's app, if keys are in use, and `apps` are all that are configured.
    pub(super) fn of(resource: &Attributes, keyed: Option<&str>, apps: &[String]) -> Self {
        let name = |key| {
            let value = attribute(resource, key).filter(|value| !value.is_empty())?;
            Some(&value[..value.floor_char_boundary(MAX_NAME)])
        };
        let service = name("service.name");
        let is_own_sdk = name("telemetry.sdk.name") == Some("toolwatch");
        let is_the_app = keyed.is_none() || service == keyed;
        let stranger = service.filter(|_| !is_the_app);
        let other_app = stranger.filter(|name| apps.iter().any(|app| app == name));
        let environment = name("deployment.environment.name").or_else(|| name("deployment.environment"));
        Self {
            app: keyed.or(service).unwrap_or("unknown_service").into(),
            environment: environment.unwrap_or_default().into(),
            // A backend has versions of its own, which are no releases of the app.
            release: name("service.version").filter(|_| is_the_app || is_own_sdk).unwrap_or_default().into(),
            is_own_sdk,
            other_app: other_app.map(str::to_owned),
            misnamed: stranger.filter(|_| is_own_sdk && other_app.is_none()).map(str::to_owned),
        }
    }

    /// The origin of one scope's spans, given the value of their `resource` column.
    pub(super) fn origin(&self, resource: String) -> Result<Arc<Origin>, DropReason> {
        if self.other_app.is_some() {
            return Err(DropReason::WrongApp);
        }
        let (app, environment, release) = (self.app.clone(), self.environment.clone(), self.release.clone());
        Ok(Arc::new(Origin { app, environment, release, resource }))
    }
}
