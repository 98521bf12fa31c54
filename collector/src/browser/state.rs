//! The cookies and storage that a page starts with.

use serde_json::Value;

/// Where a page's cookies and storage come from.
pub(crate) enum State {
    /// None: the page has a browser context of its own, which ends with it.
    Fresh,
    /// Those of the browser's profile, which keeps what the page changes.
    Profile,
    /// A context of its own, with a copy of the profile's cookies and of one origin's `localStorage`.
    Copy { cookies: Value, storage: Value },
}
