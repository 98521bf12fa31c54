//! A durable queue of opaque records, between the HTTP handlers and ClickHouse.
//!
//! - `append` returns only once the record is on disk. Appends that wait together share one fsync.
//! - A segment is deleted only once the reader has committed all of it.
//! - A batch that the reader has pinned comes back the same, with its note, after a crash.
//! - Bytes that fail their checksum are moved to `set-aside/`, and the records around them survive.
//!   Each record says how many items it holds, so that the items that were lost can be counted.
//!
//! A spool is a folder with `lock`, `cursor.json` and segments, each a run of frames (see [`frame`]).
//! A process never appends to a segment of an earlier one, so a torn frame can only be the last of its file.

mod cursor;
mod error;
mod files;
pub mod frame;
mod reader;
mod segment;
mod set_aside;
mod shared;
mod writer;

use std::fs;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, mpsc};

use tokio::sync::oneshot;

use cursor::Cursor;
pub use error::{Full, OpenError};
pub use files::{private_dir, private_file};
pub use reader::{Batch, Reader};
use segment::Segment;
pub use set_aside::SetAside;
use shared::{Shared, now_ms};
use writer::{Append, Request};

/// The writing end.
#[derive(Clone)]
pub struct Spool {
    shared: Arc<Shared>,
    requests: mpsc::Sender<Request>,
}

impl Spool {
    /// Opens or creates the spool in `dir`, whose segments will hold at most `max_bytes`.
    pub fn open(dir: &Path, max_bytes: u64) -> Result<(Self, Reader), OpenError> {
        fs::create_dir_all(dir)?;
        files::sync_dir(&dir.join(".."))?;
        let lock = private_file().open(dir.join("lock"))?;
        lock.try_lock().map_err(|error| match error {
            fs::TryLockError::WouldBlock => OpenError::Locked,
            fs::TryLockError::Error(error) => error.into(),
        })?;
        private_dir(dir)?;
        let segments = Segment::list(dir)?;
        let next_sequence = segments.back().map_or(0, |last| last.sequence + 1);
        let shared = Arc::new(Shared {
            dir: dir.to_owned(),
            segments: Mutex::new(segments),
            backlog: 0.into(),
            oldest_ms: 0.into(),
            full: false.into(),
            _lock: lock,
        });
        let reader = Reader::open(shared.clone(), SetAside::of(dir, max_bytes))?;
        let requests = writer::spawn(shared.clone(), next_sequence, max_bytes)?;
        Ok((Self { shared, requests }, reader))
    }

    /// Whether the spool in `dir`, which another process may be using, still holds a record that
    /// was appended by `time`.
    pub fn holds_records_from(dir: &Path, time: jiff::Timestamp) -> Result<bool, OpenError> {
        let (cursor, segments) = (Cursor::load(dir)?, Segment::list(dir)?);
        let oldest = segments.iter().find(|segment| cursor.waiting_in(segment) > 0);
        let limit = time.as_millisecond().cast_unsigned();
        Ok(oldest.is_some_and(|segment| cursor.waiting_since(segment, dir).is_none_or(|since| since <= limit)))
    }

    /// Puts a record, which holds this many items, on disk.
    pub async fn append(&self, record: Vec<u8>, items: u32) -> Result<(), Full> {
        let (done, result) = oneshot::channel();
        self.requests.send(Request::Append(Append { record, items, done })).map_err(|_| Full)?;
        result.await.unwrap_or(Err(Full))
    }

    /// Seals the open segment, so that any later damage to its end is known for what it is.
    pub async fn seal(&self) {
        let (done, sealed) = oneshot::channel();
        if self.requests.send(Request::Seal(done)).is_ok() {
            _ = sealed.await;
        }
    }

    /// Whether it refuses records, for want of room in it or on its disk.
    pub fn is_full(&self) -> bool {
        self.shared.full.load(Relaxed)
    }

    /// Bytes that wait for the reader.
    pub fn backlog_bytes(&self) -> u64 {
        self.shared.backlog.load(Relaxed)
    }

    /// How long the oldest record has waited for the reader, in seconds.
    pub fn oldest_age_seconds(&self) -> f64 {
        if self.backlog_bytes() == 0 {
            return 0.0;
        }
        now_ms().saturating_sub(self.shared.oldest_ms.load(Relaxed)) as f64 / 1000.0
    }
}

#[cfg(test)]
mod tests;
