//! Scrubs one piece of text, by what it is. Text with nothing to scrub is not copied.

use std::borrow::Cow;

use super::{ids, labelled, patterns};
use crate::model::Text;

/// The longest value, in bytes.
pub(super) const MAX_TEXT: usize = 16 << 10;
/// Nothing shorter can hold a secret and what gives it away.
const MIN_TEXT: usize = 5;

/// What a piece of text is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A message, a stack or a name.
    Prose,
    /// An attribute of unknown meaning, where a long number is more likely an id than a card.
    Attribute,
    /// A path or a URL.
    Address,
    /// Arguments or a result that the app asked for. Only credentials go.
    Content,
}

/// Cuts `text` to at most `limit` bytes, between characters.
pub(in crate::pipeline) fn cut(text: &mut Text, limit: usize) {
    if text.len() > limit {
        let end = text.floor_char_boundary(limit);
        match text {
            Cow::Borrowed(borrowed) => *borrowed = &borrowed[..end],
            Cow::Owned(owned) => owned.truncate(end),
        }
    }
}

fn apply(text: &mut Text, step: impl FnOnce(&str) -> Cow<'_, str>) {
    if let Cow::Owned(changed) = step(text) {
        *text = changed.into();
    }
}

/// Scrubs `text`, and cuts it to `limit` bytes.
pub(super) fn scrub(text: &mut Text, kind: Kind, limit: usize) {
    if kind == Kind::Address {
        // A fragment such as `#code=…` is a query too.
        let fragment = text.find('#').filter(|at| text[*at..].split('?').next().is_some_and(|it| it.contains('=')));
        cut(text, text.find('?').into_iter().chain(fragment).min().unwrap_or(usize::MAX));
    }
    if text.len() < MIN_TEXT {
        return;
    }
    // The margin keeps whole a secret that lies across the limit.
    cut(text, limit + 1024);
    match kind {
        Kind::Content => apply(text, patterns::redact_credentials),
        _ => apply(text, |text| patterns::redact_personal(text, kind != Kind::Attribute)),
    }
    if text.bytes().any(|byte| b"=: >%".contains(&byte)) {
        apply(text, |text| labelled::redact(text, kind != Kind::Content));
    }
    match kind {
        Kind::Address => apply(text, ids::mask),
        Kind::Prose | Kind::Attribute if text.len() > ids::MIN_LENGTH && text.contains('/') => {
            apply(text, patterns::mask_paths)
        }
        _ => {}
    }
    cut(text, limit);
}
