//! What the injected SDK reports: the spans that it would have sent to a collector.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::model::Attributes;
use crate::otlp::{self, Encoding};

#[derive(Debug, Clone, Default)]
pub(super) struct Record {
    pub(super) name: String,
    pub(super) trace_id: [u8; 16],
    pub(super) span_id: [u8; 8],
    pub(super) attributes: BTreeMap<String, String>,
    pub(super) resource: BTreeMap<String, String>,
}

impl Record {
    /// The records in one OTLP protobuf export, given in base64.
    pub(super) fn decode(export: &str) -> Vec<Self> {
        let owned = |attributes: &Attributes| {
            attributes.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
        };
        let bytes = BASE64_STANDARD.decode(export).unwrap_or_default();
        let mut records = Vec::new();
        for group in otlp::decode(&bytes, Encoding::Protobuf).unwrap_or_default() {
            records.extend(group.scopes.iter().flat_map(|(_, _, spans)| spans).map(|span| Self {
                name: span.name.to_string(),
                trace_id: span.trace_id,
                span_id: span.span_id,
                attributes: owned(&span.attributes),
                resource: owned(&group.resource),
            }));
        }
        records
    }

    /// An attribute; empty where it is absent.
    pub(super) fn text(&self, key: &str) -> &str {
        self.attributes.get(key).map_or("", String::as_str)
    }

    pub(super) fn flag(&self, key: &str) -> bool {
        self.text(key) == "true"
    }

    pub(super) fn is_call_of(&self, tool: &str) -> bool {
        self.text("gen_ai.operation.name") == "execute_tool" && self.text("gen_ai.tool.name") == tool
    }

    pub(super) fn is_unregistration_of(&self, tool: &str) -> bool {
        self.name == "toolwatch.unregister" && self.text("gen_ai.tool.name") == tool
    }
}
