//! What surrounds a failure: the errors that caused it, and those that the page had while it ran.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::error::ApiError;
use super::stack::{Resolved, Resolver};
use crate::grouping;
use crate::store::read::Span;

/// As many as the SDK sends.
const MOST_PAGE_ERRORS: usize = 3;

#[derive(Default, Serialize, JsonSchema)]
pub(super) struct Context {
    /// The error's `cause`, then that one's, and so on.
    pub(super) causes: Vec<Cause>,
    /// Uncaught errors of the page during the call. The call need not have caused them.
    pub(super) page_errors: Vec<PageError>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Cause {
    /// Empty for a cause that is only a text.
    pub(super) error_type: String,
    pub(super) message: String,
}

/// An uncaught error of the page during a call.
#[derive(Serialize, JsonSchema)]
pub(super) struct PageError {
    #[schemars(with = "String")]
    time: Timestamp,
    pub(super) error_type: String,
    pub(super) message: String,
    pub(super) causes: Vec<Cause>,
    /// As the device sent it.
    stack: String,
    #[serde(flatten)]
    resolved: Resolved,
}

impl Context {
    pub(super) async fn of(span: &Span, resolver: &mut Resolver<'_>) -> Result<Self, ApiError> {
        let mut page_errors = Vec::new();
        for event in span.events.iter().filter(|event| event.name == "toolwatch.page_error").take(MOST_PAGE_ERRORS) {
            let [error_type, message, stack] = ["exception.type", "exception.message", "exception.stacktrace"]
                .map(|key| event.attributes.get(key).cloned().unwrap_or_default());
            let resolved = resolver.resolve(&span.app, &span.release, &stack).await?;
            let causes = causes(&event.attributes);
            page_errors.push(PageError { time: event.time, error_type, message, causes, stack, resolved });
        }
        Ok(Self { causes: causes(&span.attributes), page_errors })
    }
}

fn causes(attributes: &BTreeMap<String, String>) -> Vec<Cause> {
    let chain = grouping::causes(attributes.get("toolwatch.exception.cause").map_or("", String::as_str));
    chain.map(|(kind, message)| Cause { error_type: kind.to_owned(), message: message.to_owned() }).collect()
}
