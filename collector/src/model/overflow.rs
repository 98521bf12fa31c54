//! What stands for the names that are past a cap.

/// In place of a tool, a release or any other name.
pub const OVERFLOW: &str = "__overflow__";
/// In place of an error group.
pub const OVERFLOW_GROUP: u64 = 1;
