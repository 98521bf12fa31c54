//! The files that `toolwatch lint` reads.

use anyhow::{Context, bail};
use serde_json::Value;

use super::Descriptor;

/// Reads a JSON list of descriptors, or an MCP `tools/list` result with or without its
/// JSON-RPC envelope.
pub fn parse_descriptors(text: &str) -> anyhow::Result<Vec<Descriptor>> {
    let document: Value = serde_json::from_str(text).context("not valid JSON")?;
    let places = [&document, &document["tools"], &document["result"]["tools"]];
    let Some(list) = places.into_iter().find_map(Value::as_array) else {
        if let Some(message) = document["error"]["message"].as_str() {
            bail!("this is a JSON-RPC error, not a list of tools: {message:?}");
        }
        bail!("expected a list of tool descriptors, or a tools/list result: {{\"tools\": [...]}}");
    };
    let descriptor = |(index, entry): (usize, &Value)| {
        let fields = entry
            .as_object()
            .with_context(|| format!("tool {} is not an object with a name, description and inputSchema", index + 1))?;
        Ok(Descriptor::from(fields.clone()))
    };
    list.iter().enumerate().map(descriptor).collect()
}
