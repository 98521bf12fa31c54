//! Bounds on what one request may make the decoders allocate.

use super::error::DecodeError;

/// List entries of every other kind that a request may hold, for each span that it may.
const ITEMS_PER_SPAN: usize = 25;
/// About the memory that an entry takes.
const ITEM_BYTES: usize = 64;
/// The deepest nesting of arrays and maps in an attribute's value. What lies deeper is cut.
const MAX_DEPTH: usize = 16;
/// The most entries, at all depths, in an attribute's value. The rest are cut: its text could not hold them.
const MAX_NESTED: usize = 8192;

/// What a request has used so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    max_spans: usize,
    spans: usize,
    items: usize,
    /// Of the attribute that is being read.
    depth: usize,
    nested: usize,
    /// How many times a value was cut.
    pub(super) cut: u64,
}

impl Usage {
    pub(super) fn new(max_spans: usize) -> Self {
        Self { max_spans, ..Self::default() }
    }

    pub(super) fn check(&self) -> Result<(), DecodeError> {
        let max_items = self.max_spans.saturating_mul(ITEMS_PER_SPAN);
        if self.spans > self.max_spans {
            Err(DecodeError::TooManySpans(self.max_spans))
        } else if self.items > max_items {
            Err(DecodeError::TooManyItems(max_items))
        } else {
            Ok(())
        }
    }

    pub(super) fn add_span(&mut self) -> Result<(), DecodeError> {
        self.spans += 1;
        self.check()
    }

    pub(super) fn add_item(&mut self) -> Result<(), DecodeError> {
        self.items += 1;
        self.check()
    }

    /// Ends an attribute. The entries of its value are gone by now, and `text` bytes stand for them.
    pub(super) fn add_attribute(&mut self, text: usize) -> Result<(), DecodeError> {
        if std::mem::take(&mut self.nested) > 0 {
            self.items += text / ITEM_BYTES;
        }
        self.add_item()
    }

    /// Whether an array or a map may be opened here. If so, `leave` must follow.
    pub(super) fn enter(&mut self) -> bool {
        let fits = self.depth < MAX_DEPTH;
        self.depth += usize::from(fits);
        self.cut += u64::from(!fits);
        fits
    }

    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }

    /// Whether the value has room for one more entry of an array or a map.
    pub(super) fn has_room(&self) -> bool {
        self.nested < MAX_NESTED
    }

    /// Counts such an entry, whether it was kept or passed over.
    pub(super) fn add_nested(&mut self) {
        self.nested += 1;
        self.cut += u64::from(self.nested == MAX_NESTED + 1);
    }
}
