//! OpenAI's Chat Completions, which Gemini, Ollama and most other servers also speak.

use serde_json::{Value, json};

use super::wire::{Tokens, Unusable};
use crate::eval::conversation::{Answer, Message, Offer, Prompt, ToolCall, alias};

/// What Gemini takes in place of its signature, on a call that it did not make.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub(super) fn request(model: &str, prompt: &Prompt<'_>, with_items: bool, signed: bool) -> Value {
    let system = json!({ "role": "system", "content": prompt.system });
    let messages: Value =
        [system].into_iter().chain(prompt.messages.iter().map(|each| message(each, signed))).collect();
    let mut body = json!({ "model": model, "messages": messages });
    // An empty list is refused.
    if !prompt.tools.is_empty() {
        body["tools"] = prompt.tools.iter().map(|offer| tool(offer, with_items)).collect();
    }
    body
}

fn tool(offer: &Offer, with_items: bool) -> Value {
    let mut parameters = offer.schema.clone();
    for property in
        parameters.get_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(|all| all.values_mut())
    {
        if with_items && property["type"].to_string().contains("\"array\"") && property.get("items").is_none() {
            property["items"] = json!({});
        }
    }
    json!({ "type": "function", "function": { "name": offer.alias, "description": offer.description, "parameters": parameters } })
}

fn message(message: &Message, signed: bool) -> Value {
    match message {
        Message::User { text } => json!({ "role": "user", "content": text }),
        Message::Tool(result) => json!({ "role": "tool", "tool_call_id": result.id, "content": result.text }),
        Message::Model(Answer { verbatim: Some(verbatim), .. }) => verbatim.clone(),
        Message::Model(Answer { text, calls, .. }) if calls.is_empty() => {
            json!({ "role": "assistant", "content": text })
        }
        Message::Model(Answer { calls, .. }) => {
            let given = |call: &ToolCall| {
                let function = json!({ "name": alias(&call.tool), "arguments": call.input.to_string() });
                let mut given = json!({ "id": call.id, "type": "function", "function": function });
                if signed {
                    given["extra_content"] = json!({ "google": { "thought_signature": NO_SIGNATURE } });
                }
                given
            };
            json!({ "role": "assistant", "content": null, "tool_calls": calls.iter().map(given).collect::<Value>() })
        }
    }
}

pub(super) fn read(body: &Value) -> (Tokens, Result<Answer, Unusable>) {
    let count = |key: &str| body["usage"][key].as_u64().unwrap_or_default();
    let input = count("prompt_tokens");
    // Gemini counts its thinking only in the total.
    let output = count("completion_tokens").max(count("total_tokens").saturating_sub(input));
    (Tokens { input, output }, answer(&body["choices"][0]))
}

fn answer(choice: &Value) -> Result<Answer, Unusable> {
    let (message, finish) = (&choice["message"], choice["finish_reason"].as_str().unwrap_or_default());
    if finish.starts_with("content_filter") || message["refusal"].as_str().is_some_and(|text| !text.is_empty()) {
        return Err(Unusable::Filtered);
    }
    let mut verbatim = message.as_object().cloned().ok_or(Unusable::Foreign)?;
    let text = match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    };
    let mut calls = Vec::new();
    for given in verbatim.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten() {
        let tool = given["function"]["name"].as_str().ok_or(Unusable::Foreign)?.to_owned();
        let input = match &given["function"]["arguments"] {
            Value::String(text) if !text.trim().is_empty() => {
                serde_json::from_str(text).unwrap_or_else(|_| json!(text))
            }
            Value::String(_) | Value::Null => json!({}),
            other => other.clone(),
        };
        // Servers refuse to be sent back what some of them give: no id, or arguments that are no JSON.
        let id = given["id"]
            .as_str()
            .filter(|id| !id.is_empty())
            .map_or_else(|| format!("call_{:x}", fastrand::u64(..)), str::to_owned);
        given["id"] = json!(id);
        given["function"]["arguments"] = json!(if input.is_object() { input.to_string() } else { "{}".into() });
        calls.push(ToolCall { id, tool, input });
    }
    if finish == "length" && (text.is_empty() || !calls.is_empty()) {
        return Err(Unusable::CutShort);
    }
    if calls.is_empty() {
        verbatim.shift_remove("tool_calls");
        verbatim.insert("content".into(), json!(text));
    }
    verbatim.retain(|key, value| key == "content" || (key != "annotations" && !value.is_null()));
    Ok(Answer { text, calls, offered: Vec::new(), verbatim: Some(verbatim.into()) })
}
