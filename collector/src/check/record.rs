//! What the injected SDK reports: the spans that it would have sent to a collector.

use serde::Deserialize;
use serde_json::{Map, Value};

/// One span.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Record {
    pub(super) name: String,
    pub(super) trace_id: String,
    pub(super) span_id: String,
    pub(super) attributes: Map<String, Value>,
}

/// What the page told its own copy of the SDK.
#[derive(Deserialize)]
pub(super) struct App {
    pub(super) name: String,
    pub(super) release: Option<String>,
    pub(super) error_messages: bool,
}

impl Record {
    /// An attribute; empty where it is absent.
    pub(super) fn text(&self, key: &str) -> &str {
        self.attributes.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    pub(super) fn flag(&self, key: &str) -> bool {
        self.attributes.get(key) == Some(&Value::Bool(true))
    }

    pub(super) fn is_call_of(&self, tool: &str) -> bool {
        self.text("gen_ai.operation.name") == "execute_tool" && self.text("gen_ai.tool.name") == tool
    }

    pub(super) fn is_unregistration_of(&self, tool: &str) -> bool {
        self.name == "toolwatch.unregister" && self.text("gen_ai.tool.name") == tool
    }
}
