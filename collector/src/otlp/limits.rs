//! Bounds on what one request may make the decoders allocate.

use super::DecodeError;

/// The most spans in a request.
pub(super) const MAX_SPANS: usize = 10_000;
/// The most list entries of every other kind in a request.
pub(super) const MAX_ITEMS: usize = 250_000;
/// The deepest nesting of arrays and maps in an attribute value.
pub(super) const MAX_DEPTH: usize = 16;

/// What a request has used so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub(super) spans: usize,
    pub(super) items: usize,
}

impl Usage {
    pub(super) fn check(self) -> Result<(), DecodeError> {
        if self.spans > MAX_SPANS {
            Err(DecodeError::TooManySpans)
        } else if self.items > MAX_ITEMS {
            Err(DecodeError::TooManyItems)
        } else {
            Ok(())
        }
    }
}
