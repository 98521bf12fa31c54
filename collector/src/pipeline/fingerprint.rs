//! The two hashes that are stored. Changing either would split what earlier releases joined.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::model::Span;

/// The same for every copy of one app's span.
pub(super) fn identity(app: &str, span: &Span) -> u64 {
    let mut ids = [0; 24];
    ids[..16].copy_from_slice(&span.trace_id);
    ids[16..].copy_from_slice(&span.span_id);
    xxh3_64_with_seed(&ids, xxh3_64(app.as_bytes()))
}

/// The same for one tool's errors that differ only in ids, numbers or bundle. The stack is left
/// out, since minified names and positions change with every build.
pub(super) fn error_group(tool: &str, kind: &str, message: &str) -> u64 {
    let first_line = message.lines().next().unwrap_or_default();
    let words = first_line.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_' && c != '$');
    // Words of one or two letters are what minifiers make of names: "t is not a function".
    let is_stable = |word: &&str| {
        let is_hex = word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        word.len() > 2 && !is_hex && !word.bytes().any(|byte| byte.is_ascii_digit())
    };
    [tool, kind]
        .into_iter()
        .chain(words.filter(is_stable))
        .fold(0, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash))
}

#[cfg(test)]
mod tests {
    use super::error_group;

    #[test]
    fn errors_group_across_ids_and_minified_names_only() {
        for (left, right, same) in [
            ("Order 4812 not found", "Order 77 not found", true),
            ("No cart 3f2a9c1e-aaaa-4bcd-beef-0c9d8e7f6a5b", "No cart 11111111-2222-4333-8444-555555555555", true),
            ("Lost user_8f3k at deadbeefcafe", "Lost user_11 at 0a1b2c3d4e5f", true),
            ("t.save is not a function", "Qe.save is not a function", true),
            ("Order 4812 not found", "Order 4812 is locked", false),
            ("Cannot read 'name'", "Cannot read 'price'", false),
        ] {
            assert_eq!(error_group("buy", "Error", left) == error_group("buy", "Error", right), same, "{left}");
        }
        assert_ne!(error_group("buy", "Error", "x"), error_group("buy", "TypeError", "x"));
        assert_ne!(error_group("buy", "Error", "x"), error_group("sell", "Error", "x"));
    }
}
