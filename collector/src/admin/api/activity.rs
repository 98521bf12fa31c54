//! What the lists of tools, findings and releases are made from.

use std::collections::BTreeMap;

use crate::store::read::{ToolEvents, Totals};

/// What is known of each tool in a range, by app and name.
pub(super) type Activity = BTreeMap<(String, String), (Totals, ToolEvents)>;

/// A sum of sample weights, as a count.
pub(super) fn whole(weighted: f64) -> u64 {
    weighted.round() as u64
}
