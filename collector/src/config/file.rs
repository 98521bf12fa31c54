//! Reads the TOML file. No message quotes a value, which may be a secret.

use std::path::Path;

use anyhow::{Context, anyhow};
use toml::Value;

use super::typed::refuse_placeholder;

/// A UTF-8 file's text, less any byte order mark.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.trim_start_matches('\u{FEFF}').to_owned())
}

pub(super) fn read<T: serde::de::DeserializeOwned>(path: &Path) -> anyhow::Result<T> {
    let text = read_text(path)?;
    let explain = |error| anyhow!("{}, {}", path.display(), explain(&error, &text));
    for (key, value) in &toml::from_str::<toml::Table>(&text).map_err(explain)? {
        refuse_placeholders(key, value).with_context(|| path.display().to_string())?;
    }
    toml::from_str(&text).map_err(explain)
}

fn refuse_placeholders(key: &str, value: &Value) -> anyhow::Result<()> {
    match value {
        Value::String(text) => refuse_placeholder(key, text),
        Value::Array(items) => items.iter().try_for_each(|item| refuse_placeholders(key, item)),
        Value::Table(table) => {
            table.iter().try_for_each(|(name, item)| refuse_placeholders(&format!("{key}.{name}"), item))
        }
        _ => Ok(()),
    }
}

/// The line, the key and the cause. The parser's own report would quote the whole line.
fn explain(error: &toml::de::Error, text: &str) -> String {
    let start = error.span().map_or(0, |span| span.start);
    let number = text.bytes().take(start).filter(|byte| *byte == b'\n').count();
    let line = text.lines().nth(number).unwrap_or_default();
    // On a line that is not `key = value`, what comes before an `=` may be part of a secret.
    let is_key = |key: &&str| key.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    let key = line.split_once('=').map(|(key, _)| key.trim()).filter(is_key);
    let cause = match error.message().rsplit_once(", expected ") {
        Some((found, "usize" | "u16" | "u32" | "u64" | "a nonzero u32")) if found.starts_with("invalid type") => {
            "wrong type; expected a whole number, with no quotes".to_owned()
        }
        Some((found, expected)) if found.starts_with("invalid type") => format!("wrong type; expected {expected}"),
        _ if line.contains(['“', '”', '‘', '’']) => {
            format!("{}; use straight quotes, not curly ones", error.message())
        }
        _ if line.contains('\u{A0}') => format!("{}; the line holds a no-break space", error.message()),
        _ => error.message().to_owned(),
    };
    format!("line {}{}: {cause}", number + 1, key.map(|key| format!(" ({key})")).unwrap_or_default())
}
