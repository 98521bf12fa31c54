//! What is said in a trial, in no provider's format. It is also the transcript that reports show.

use serde::Serialize;
use serde_json::Value;

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub(super) enum Message {
    User { text: String },
    Model(Answer),
    Tool(ToolResult),
}

/// One answer of the model.
#[derive(Debug, Clone, Default, Serialize)]
pub(super) struct Answer {
    pub(super) text: String,
    pub(super) calls: Vec<ToolCall>,
    /// The tools that it could choose from.
    pub(super) offered: Vec<String>,
    /// The answer as the provider gave it. Reasoning models need it back with their signatures intact.
    #[serde(skip)]
    pub(super) verbatim: Option<Value>,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct ToolCall {
    #[serde(skip)]
    pub(super) id: String,
    pub(super) tool: String,
    /// An object, unless the model wrote something else.
    pub(super) input: Value,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct ToolResult {
    #[serde(skip)]
    pub(super) id: String,
    pub(super) tool: String,
    /// What the host tells the model.
    pub(super) text: String,
    /// Whether the host tells it that the call failed.
    pub(super) failed: bool,
}

/// A tool as the model sees it.
#[derive(Debug, Clone)]
pub(super) struct Offer {
    /// The page's name for it.
    pub(super) tool: String,
    /// The name that the model is given.
    pub(super) alias: String,
    pub(super) description: String,
    pub(super) schema: Value,
}

/// A name as providers allow it: at most 64 letters, digits, `_` and `-`. WebMCP also allows dots, and 128.
pub(super) fn alias(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).take(64).collect()
}

/// All that a model is asked with.
pub(super) struct Prompt<'a> {
    pub(super) system: &'a str,
    pub(super) messages: &'a [Message],
    pub(super) tools: &'a [Offer],
}
