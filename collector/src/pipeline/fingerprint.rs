//! The hash by which a repeat is known. It is stored: changing it would let every repeat in.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::classify::foreign::{LAYER, RESERVE_LAYER};
use crate::model::{Span, attribute};

/// The same for every copy of one app's span.
pub(super) fn identity(app: &str, span: &Span) -> u64 {
    let mut ids = [0; 24];
    ids[..16].copy_from_slice(&span.trace_id);
    ids[16..].copy_from_slice(&span.span_id);
    let identity = xxh3_64_with_seed(&ids, xxh3_64(app.as_bytes()));
    // The call that may follow a span in reserve is no repeat of it.
    if attribute(&span.attributes, LAYER) == Some(RESERVE_LAYER) { !identity } else { identity }
}
