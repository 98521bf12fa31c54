//! A durable queue of opaque records, between the HTTP handlers and ClickHouse.
//!
//! - `append` returns only once the record is on disk. Appends that wait together share one fsync.
//! - A segment is deleted only once the reader has committed all of it.
//! - A batch that the reader has pinned comes back the same, with its note, after a crash.
//! - Bytes that fail their checksum are moved to `set-aside/`, and the records around them survive.
//!
//! Format 1 is a folder with `lock`, `cursor.json` (see [`reader`]) and segments named
//! `{sequence:016x}-{salt:016x}.v1`, each a run of frames (see [`frame`]). A process never appends
//! to a segment of an earlier one, so a torn frame can only be the last of its file.

pub mod frame;
mod reader;
mod segment;
mod writer;

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use tokio::sync::oneshot;

pub use reader::{Batch, Reader};
use segment::Segment;

/// Why a spool could not be opened.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum OpenError {
    #[error("another process is using it; stop that one, or choose another --data-dir")]
    Locked,
    #[error("{0} was written by a newer release of Toolwatch; run that release")]
    NewerFormat(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The record was not kept: the spool is at its bound, or the disk refused it.
#[derive(Debug, PartialEq, Eq)]
pub struct Full;

/// What the writer and the reader both see.
struct Shared {
    dir: PathBuf,
    /// Oldest first. Each length counts only bytes that are on disk.
    segments: Mutex<VecDeque<Segment>>,
    /// Bytes appended and not yet committed.
    backlog: AtomicU64,
    /// When the oldest record that is not committed was appended, in Unix milliseconds.
    oldest_ms: AtomicU64,
    _lock: File,
}

impl Shared {
    fn segments(&self) -> MutexGuard<'_, VecDeque<Segment>> {
        self.segments.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The writing end.
#[derive(Clone)]
pub struct Spool {
    shared: Arc<Shared>,
    appends: mpsc::Sender<writer::Append>,
}

impl Spool {
    /// Opens or creates the spool in `dir`, whose segments will hold at most `max_bytes`.
    pub fn open(dir: &Path, max_bytes: u64) -> Result<(Self, Reader), OpenError> {
        fs::create_dir_all(dir)?;
        File::open(dir.join(".."))?.sync_all()?;
        let lock = File::create(dir.join("lock"))?;
        lock.try_lock().map_err(|error| match error {
            fs::TryLockError::WouldBlock => OpenError::Locked,
            fs::TryLockError::Error(error) => error.into(),
        })?;
        let segments = Segment::list(dir)?;
        let next_sequence = segments.back().map_or(0, |last| last.sequence + 1);
        let shared = Arc::new(Shared {
            dir: dir.to_owned(),
            segments: Mutex::new(segments),
            backlog: AtomicU64::new(0),
            oldest_ms: AtomicU64::new(0),
            _lock: lock,
        });
        let reader = Reader::open(shared.clone())?;
        let appends = writer::spawn(shared.clone(), next_sequence, max_bytes)?;
        Ok((Self { shared, appends }, reader))
    }

    /// Puts a record on disk.
    pub async fn append(&self, record: Vec<u8>) -> Result<(), Full> {
        let (done, result) = oneshot::channel();
        self.appends.send(writer::Append { record, done }).map_err(|_| Full)?;
        result.await.unwrap_or(Err(Full))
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

fn now_ms() -> u64 {
    jiff::Timestamp::now().as_millisecond().cast_unsigned()
}

#[cfg(test)]
mod tests;
