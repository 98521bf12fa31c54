//! The cookies and storage that a page starts with.

/// Where a page's cookies and storage come from.
pub(crate) enum State {
    /// None: the page has a browser context of its own, which ends with it.
    Fresh,
    /// Those of the browser's profile, which keeps what the page changes.
    Profile,
}

impl State {
    pub(super) fn is_isolated(&self) -> bool {
        !matches!(self, Self::Profile)
    }
}
