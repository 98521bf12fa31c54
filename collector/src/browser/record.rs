//! What the injected SDK reports: each span, before the app's own `beforeSend` has seen it.

use serde::Deserialize;
use serde_json::{Map, Value};

/// One span.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Record {
    pub(crate) name: String,
    pub(crate) span_id: String,
    pub(crate) attributes: Map<String, Value>,
}

/// What the page told its own copy of the SDK.
#[derive(Deserialize)]
pub(crate) struct App {
    pub(crate) name: String,
    pub(crate) release: Option<String>,
}

impl Record {
    /// An attribute; empty where it is absent.
    pub(crate) fn text(&self, key: &str) -> &str {
        self.attributes.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    pub(crate) fn flag(&self, key: &str) -> bool {
        self.attributes.get(key) == Some(&Value::Bool(true))
    }

    pub(crate) fn is_call_of(&self, tool: &str) -> bool {
        self.text("gen_ai.operation.name") == "execute_tool" && self.text("gen_ai.tool.name") == tool
    }

    pub(crate) fn is_unregistration_of(&self, tool: &str) -> bool {
        self.name == "toolwatch.unregister" && self.text("gen_ai.tool.name") == tool
    }
}
