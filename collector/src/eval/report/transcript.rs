//! A transcript for a reader.

use crate::eval::conversation::Message;
use crate::text::printable;

/// One line for each thing that was said or done, after who did it.
pub(super) fn lines(transcript: &[Message]) -> Vec<(&'static str, String)> {
    let mut lines = Vec::new();
    let mut offered: &[String] = &[];
    for message in transcript {
        match message {
            Message::User { text } => lines.push(("user", text.clone())),
            Message::Tool(result) => lines.push(("result", result.text.clone())),
            Message::Model(answer) => {
                // What a case gives as said already had no tools.
                if answer.verbatim.is_some() && answer.offered != offered {
                    offered = &answer.offered;
                    lines.push(("tools", offered.join(", ")));
                }
                if !answer.text.is_empty() || answer.calls.is_empty() {
                    lines.push(("model", answer.text.clone()));
                }
                lines.extend(answer.calls.iter().map(|call| ("call", format!("{} {}", call.tool, call.input))));
            }
        }
    }
    lines.into_iter().map(|(who, text)| (who, printable(&text))).collect()
}
