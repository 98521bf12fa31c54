//! What a profile's host shows a model: its instructions, the tools, and their results.

use serde_json::{Value, json};

use super::conversation::{Offer, alias};
use crate::browser::{Call, End, Profile};
use crate::lint::{self, Descriptor};

/// Neither host's own instructions are public. `page` is its title and path, where there is one.
pub(super) fn instructions(profile: Profile, language: &str, page: Option<&str>) -> String {
    let (role, style) = match profile {
        Profile::Meta => ("a voice assistant on a pair of glasses", "Your answer is spoken, so keep it short."),
        Profile::Chrome => ("an assistant in a web browser", "Keep your answer short."),
    };
    let page = page.map(|page| format!(" The page that is open: {page}")).unwrap_or_default();
    format!(
        "You are {role}. The user has a web app open. Call its tools when they fit the request, and \
         otherwise answer without them. {style} The user's language is {language}. Today is {}.{page}",
        jiff::ZonedDateTime::now().strftime("%A, %Y-%m-%d")
    )
}

pub(super) fn offers(profile: Profile, tools: &[Descriptor]) -> Vec<Offer> {
    let mut offers: Vec<Offer> = Vec::new();
    for (index, tool) in tools.iter().enumerate() {
        let mut shown = match profile {
            Profile::Meta if lint::why_meta_drops(tool, &tools[..index]).is_some() => continue,
            Profile::Meta => lint::as_meta_receives(tool),
            // Two frames can each have a tool of one name.
            Profile::Chrome if offers.iter().any(|offer| offer.tool == tool.name) => continue,
            Profile::Chrome => json!(tool),
        };
        // Providers refuse a schema that is not plainly an object's.
        let mut schema = shown["inputSchema"].as_object().cloned().unwrap_or_default();
        schema.entry("type").or_insert(json!("object"));
        schema.entry("properties").or_insert(json!({}));

        let mut text = |key: &str| shown[key].take().as_str().unwrap_or_default().to_owned();
        let name = text("name");
        let mut alias = alias(&name);
        if alias != name
            && (tools.iter().any(|other| other.name == alias) || offers.iter().any(|other| other.alias == alias))
        {
            alias = format!("{alias:.57}_{index}");
        }
        offers.push(Offer { tool: tool.name.clone(), alias, description: text("description"), schema: schema.into() });
    }
    offers
}

/// What the model is told of a call, and whether it is told that the call failed.
pub(super) fn of_call(profile: Profile, call: &Call) -> (String, bool) {
    match (call.end, &call.rejection) {
        (End::TimedOut { .. }, _) => ("Error: the tool did not answer in time.".into(), true),
        (End::Navigated, _) if call.result.is_null() => ("The page changed before the tool answered.".into(), false),
        (_, Some(rejection)) => (format!("The tool failed: {rejection}"), true),
        _ => (of_result(profile, &call.result), false),
    }
}

/// The glasses read only the text entries of `content`, so `isError` never reaches the model.
pub(super) fn of_result(profile: Profile, result: &Value) -> String {
    match result {
        Value::String(text) => text.clone(),
        _ if profile == Profile::Chrome => result.to_string(),
        Value::Object(fields) => match result["content"].as_array() {
            Some(entries) => entries.iter().filter_map(|entry| entry["text"].as_str()).collect::<Vec<_>>().join("\n"),
            None => fields.clone().into_iter().filter(|(key, _)| key != "isError").collect::<Value>().to_string(),
        },
        _ => result.to_string(),
    }
}
