//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::wire::{Tokens, Unusable};
use crate::eval::conversation::{Answer, Message, Offer, Prompt, ToolCall, alias};

/// The API needs a limit. Every model allows this one.
const MAX_TOKENS: u32 = 4096;

pub(super) fn request(model: &str, prompt: &Prompt<'_>) -> Value {
    // The results of calls that were made together must come in one message, and none may be empty.
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for (role, blocks) in prompt.messages.iter().map(blocks).filter(|(_, blocks)| !blocks.is_empty()) {
        match turns.last_mut() {
            Some((last, earlier)) if *last == role => earlier.extend(blocks),
            _ => turns.push((role, blocks)),
        }
    }
    let messages: Value =
        turns.into_iter().map(|(role, content)| json!({ "role": role, "content": content })).collect();
    let mut body = json!({ "model": model, "max_tokens": MAX_TOKENS, "system": prompt.system, "messages": messages });
    if !prompt.tools.is_empty() {
        let tool = |offer: &Offer| json!({ "name": offer.alias, "description": offer.description, "input_schema": offer.schema });
        body["tools"] = prompt.tools.iter().map(tool).collect();
    }
    body
}

fn blocks(message: &Message) -> (&'static str, Vec<Value>) {
    let text_block = |text: &str| json!({ "type": "text", "text": text });
    match message {
        Message::User { text } => ("user", vec![text_block(text)]),
        Message::Tool(result) => {
            let block = json!({ "type": "tool_result", "tool_use_id": result.id, "content": result.text, "is_error": result.failed });
            ("user", vec![block])
        }
        Message::Model(Answer { verbatim: Some(Value::Array(blocks)), .. }) => ("assistant", blocks.clone()),
        Message::Model(Answer { text, calls, .. }) if calls.is_empty() => ("assistant", vec![text_block(text)]),
        Message::Model(Answer { calls, .. }) => {
            let given = |call: &ToolCall| json!({ "type": "tool_use", "id": call.id, "name": alias(&call.tool), "input": call.input });
            ("assistant", calls.iter().map(given).collect())
        }
    }
}

pub(super) fn read(body: &Value) -> (Tokens, Result<Answer, Unusable>) {
    let count = |key: &str| body["usage"][key].as_u64().unwrap_or_default();
    let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
    (Tokens { input: inputs.into_iter().fold(0, u64::saturating_add), output: count("output_tokens") }, answer(body))
}

fn answer(body: &Value) -> Result<Answer, Unusable> {
    let mut blocks = body["content"].as_array().cloned().ok_or(Unusable::Foreign)?;
    blocks.retain(|block| block["text"].as_str().is_none_or(|text| !text.trim().is_empty()));
    let string = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let of_type = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
    let text = of_type("text").map(|block| string(&block["text"])).collect::<Vec<_>>().join("\n");
    let call = |block: &Value| ToolCall {
        id: string(&block["id"]),
        tool: string(&block["name"]),
        input: block["input"].clone(),
    };
    let calls: Vec<_> = of_type("tool_use").map(call).collect();
    match body["stop_reason"].as_str() {
        Some("refusal") => Err(Unusable::Filtered),
        Some("max_tokens" | "model_context_window_exceeded") if text.is_empty() || !calls.is_empty() => {
            Err(Unusable::CutShort)
        }
        _ => Ok(Answer { text, calls, offered: Vec::new(), verbatim: Some(blocks.into()) }),
    }
}
