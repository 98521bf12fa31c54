//! The thread that writes groups of records, with one fsync a group.

use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::error::Full;
use super::files::{private_file, sync_dir};
use super::frame;
use super::segment::{FORMAT, Segment, State};
use super::shared::{Shared, now_ms};

/// The reader takes up to a segment at a time, so this also bounds its memory and an insert's size.
const SEGMENT_BYTES: u64 = 24 << 20;
/// A group stops growing at this size.
const GROUP_BYTES: usize = 2 << 20;
/// An fsync costs as much as several small requests, so under load groups gather for this long.
const MIN_SYNC_INTERVAL: Duration = Duration::from_millis(2);
/// A segment is sealed after this age, so that stored records do not linger on disk. That waits until all of it
/// is stored, since a seal ends a batch.
const SEGMENT_LIFE: Duration = Duration::from_secs(60);

pub(super) enum Request {
    Append(Append),
    Seal(oneshot::Sender<()>),
}

pub(super) struct Append {
    pub(super) record: Vec<u8>,
    pub(super) items: u32,
    pub(super) done: oneshot::Sender<Result<(), Full>>,
}

struct Active {
    file: File,
    segment: Segment,
    opened: Instant,
}

struct Writer {
    shared: Arc<Shared>,
    max_bytes: u64,
    next_sequence: u64,
    active: Option<Active>,
    /// The size of what was last refused, until there is room for it.
    refused: Option<usize>,
}

pub(super) fn spawn(shared: Arc<Shared>, next_sequence: u64, max_bytes: u64) -> io::Result<mpsc::Sender<Request>> {
    let (sender, requests) = mpsc::channel();
    let writer = Writer { shared, max_bytes, next_sequence, active: None, refused: None };
    std::thread::Builder::new().name("spool".into()).spawn(move || writer.run(&requests))?;
    Ok(sender)
}

impl Writer {
    fn run(mut self, requests: &mpsc::Receiver<Request>) {
        let (mut buffer, mut last_sync) = (Vec::new(), Instant::now());
        loop {
            let request = requests.recv_timeout(Duration::from_secs(1));
            let life = if self.shared.backlog.load(Relaxed) == 0 { SEGMENT_LIFE } else { 2 * SEGMENT_LIFE };
            if self.active.as_ref().is_some_and(|active| active.opened.elapsed() > life) {
                self.seal();
            }
            match request {
                Ok(first) => {
                    std::thread::sleep(MIN_SYNC_INTERVAL.saturating_sub(last_sync.elapsed()));
                    last_sync = Instant::now();
                    let group = self.admit(std::iter::once(first).chain(requests.try_iter()));
                    let written = group.is_empty() || self.write(&group, &mut buffer);
                    for append in group {
                        _ = append.done.send(if written { Ok(()) } else { Err(Full) });
                    }
                }
                // A load balancer sends nothing to a collector that is not ready, so it must find out by itself.
                Err(RecvTimeoutError::Timeout) => self.set_refused(self.refused.filter(|size| !self.has_room(*size))),
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let limit = SEGMENT_BYTES.min(self.max_bytes / 4);
            if self.active.as_ref().is_some_and(|active| active.segment.length >= limit) {
                self.seal();
            }
        }
    }

    fn set_refused(&mut self, size: Option<usize>) {
        self.refused = size;
        self.shared.full.store(size.is_some(), Relaxed);
    }

    fn used(&self) -> u64 {
        self.shared.segments().iter().map(|segment| segment.length).sum()
    }

    /// Whether the spool and its disk would now take this many bytes.
    fn has_room(&self, size: usize) -> bool {
        let probe = || {
            let mut file = tempfile::tempfile_in(&self.shared.dir)?;
            file.write_all(&vec![1; size])?;
            file.sync_data()
        };
        self.used() + size as u64 <= self.max_bytes && probe().is_ok()
    }

    /// Takes a group from `waiting`, refusing what the spool has no room for.
    fn admit(&mut self, waiting: impl Iterator<Item = Request>) -> Vec<Append> {
        let used = self.used();
        let (mut group, mut bytes) = (Vec::new(), 0);
        for request in waiting {
            let append = match request {
                Request::Append(append) => append,
                Request::Seal(done) => {
                    self.seal();
                    _ = done.send(());
                    continue;
                }
            };
            let size = frame::HEADER + append.record.len();
            if used + (bytes + size) as u64 > self.max_bytes {
                // A record that no emptying would make room for says nothing about the spool.
                self.set_refused(Some(size.min(self.max_bytes as usize / 2)));
                _ = append.done.send(Err(Full));
                break;
            }
            group.push(append);
            bytes += size;
            if bytes >= GROUP_BYTES {
                break;
            }
        }
        group
    }

    fn write(&mut self, group: &[Append], buffer: &mut Vec<u8>) -> bool {
        let result = self.try_write(group, buffer);
        if let Err(error) = &result {
            if self.refused.is_none() {
                tracing::error!(%error, "cannot write to the spool; refusing spans until it can");
            }
            // After a failed write or fsync the file's tail is unknown: cut it and never append again.
            if let Some(active) = &self.active {
                _ = active.file.set_len(active.segment.length);
            }
            if self.active.as_ref().is_some_and(|active| active.segment.length > 0) {
                self.seal();
            }
        }
        let size = group.iter().map(|append| frame::HEADER + append.record.len()).sum();
        self.set_refused(result.is_err().then_some(size));
        result.is_ok()
    }

    fn try_write(&mut self, group: &[Append], buffer: &mut Vec<u8>) -> io::Result<()> {
        let active = match self.active.take() {
            Some(active) => active,
            None => self.create()?,
        };
        let active = self.active.insert(active);
        let (now, mut before) = (now_ms(), active.segment.items);
        buffer.clear();
        buffer.shrink_to(2 * GROUP_BYTES);
        for Append { record, items, .. } in group {
            buffer.extend(frame::header(active.segment.salt, now, before..before + items, record));
            buffer.extend(record);
            before += items;
        }
        active.file.write_all(buffer)?;
        active.file.sync_data()?;
        active.segment.length += buffer.len() as u64;
        active.segment.items = before;

        let mut segments = self.shared.segments();
        if let Some(last) = segments.back_mut() {
            *last = active.segment;
        }
        if self.shared.backlog.fetch_add(buffer.len() as u64, Relaxed) == 0 {
            self.shared.oldest_ms.store(now, Relaxed);
        }
        Ok(())
    }

    fn create(&mut self) -> io::Result<Active> {
        let (sequence, salt) = (self.next_sequence, fastrand::u64(..));
        let segment = Segment { sequence, salt, format: FORMAT, length: 0, items: 0, state: State::Open };
        let file = private_file().create_new(true).append(true).open(segment.path(&self.shared.dir))?;
        sync_dir(&self.shared.dir)?;
        self.next_sequence += 1;
        self.shared.segments().push_back(segment);
        Ok(Active { file, segment, opened: Instant::now() })
    }

    fn seal(&mut self) {
        let Some(Active { segment, .. }) = self.active.take() else { return };
        let (dir, sealed) = (&self.shared.dir, Segment { state: State::Sealed, ..segment });
        if let Some(last) = self.shared.segments().back_mut() {
            let is_renamed = fs::rename(segment.path(dir), sealed.path(dir)).is_ok();
            last.state = if is_renamed { State::Sealed } else { State::Abandoned };
        }
        _ = sync_dir(dir);
    }
}
