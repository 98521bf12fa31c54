//! Text that borrows from its request where it can.

/// A string from a request.
pub type Text<'a> = std::borrow::Cow<'a, str>;
