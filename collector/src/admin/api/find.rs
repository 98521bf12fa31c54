//! The console's search box, which takes an id in whatever form it was copied.

use std::sync::LazyLock;

use axum::{Json, extract};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::{Answer, ApiError};
use super::filters::Filtered;
use crate::admin::state::State;
use crate::store::read::{Bounded, Match, Sought};

#[derive(Deserialize, JsonSchema)]
pub(super) struct FindParams {
    /// A trace, span, session or user id, the first six or more characters of a trace or session id, or a `traceparent`.
    q: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Matches {
    /// Newest first. Of the filters, only `app` applies.
    matches: Vec<Match>,
    truncated: bool,
}

pub(super) async fn find(
    extract::State(state): extract::State<State>,
    Filtered(scope, FindParams { q }): Filtered<FindParams>,
) -> Answer<Matches> {
    let sought = read(&q).ok_or_else(|| ApiError::BadRequest(format!("q: {q:?} holds no id")))?;
    let Bounded { items: matches, truncated } = state.store.find(&scope, &sought).await?;
    Ok(Json(Matches { matches, truncated }))
}

fn read(text: &str) -> Option<Sought<'_>> {
    static TRACEPARENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b[[:xdigit:]]{2}-([[:xdigit:]]{32})-([[:xdigit:]]{16})\b").expect("a valid pattern")
    });
    let text = text.trim();
    if let Some((_, [id, span])) = TRACEPARENT.captures(text).map(|parts| parts.extract()) {
        return Some(Sought { text, id, span });
    }
    // A label comes before its id.
    let words = text.split(|c: char| c.is_whitespace() || ":=".contains(c));
    let id = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).rfind(|word| !word.is_empty())?;
    Some(Sought { text, id, span: "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_read_out_of_what_surrounds_it() {
        for text in
            ["ab12-cd", " \"ab12-cd\",\r\n", "“ab12-cd”", "ab12-cd…", "{\"session\": \"ab12-cd\"}", "id=ab12-cd"]
        {
            assert_eq!(read(text).map(|sought| sought.id), Some("ab12-cd"), "{text}");
        }
        let (trace, span) = ("AB".repeat(16), "cd".repeat(8));
        let header = format!("-H 'traceparent: 00-{trace}-{span}-01' \\");
        assert_eq!(read(&header).map(|sought| (sought.id, sought.span)), Some((&*trace, &*span)));
        assert_eq!(read(" '' "), None);
    }
}
