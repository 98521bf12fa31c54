//! What the writer and the reader both see.

use std::collections::VecDeque;
use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::segment::Segment;

pub(super) struct Shared {
    pub(super) dir: PathBuf,
    /// Oldest first. Each length counts only bytes that are on disk. A file is renamed only under this lock.
    pub(super) segments: Mutex<VecDeque<Segment>>,
    /// Bytes appended and not yet committed.
    pub(super) backlog: AtomicU64,
    /// When the oldest record that is not committed was appended, in Unix milliseconds.
    pub(super) oldest_ms: AtomicU64,
    /// The last record was refused, and there is still no room for it.
    pub(super) full: AtomicBool,
    pub(super) _lock: File,
}

impl Shared {
    pub(super) fn segments(&self) -> MutexGuard<'_, VecDeque<Segment>> {
        self.segments.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn now_ms() -> u64 {
    jiff::Timestamp::now().as_millisecond().cast_unsigned()
}
