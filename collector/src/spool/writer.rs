//! The thread that writes groups of records, with one fsync a group.

use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::segment::Segment;
use super::{Full, Shared, frame, now_ms};

/// The reader takes up to a segment at a time, so this also bounds its memory and an insert's size.
const SEGMENT_BYTES: u64 = 24 << 20;
/// A group stops growing at this size.
const GROUP_BYTES: usize = 2 << 20;
/// An fsync costs as much as several small requests, so under load groups gather for this long.
const MIN_SYNC_INTERVAL: Duration = Duration::from_millis(2);
/// A segment is sealed at this age, so that stored records do not linger on disk.
const SEGMENT_LIFE: Duration = Duration::from_secs(60);

pub(super) struct Append {
    pub(super) record: Vec<u8>,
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
    failing: bool,
}

pub(super) fn spawn(shared: Arc<Shared>, next_sequence: u64, max_bytes: u64) -> io::Result<mpsc::Sender<Append>> {
    let (sender, appends) = mpsc::channel();
    let writer = Writer { shared, max_bytes, next_sequence, active: None, failing: false };
    std::thread::Builder::new().name("spool".into()).spawn(move || writer.run(&appends))?;
    Ok(sender)
}

impl Writer {
    fn run(mut self, appends: &mpsc::Receiver<Append>) {
        let (mut buffer, mut last_sync) = (Vec::new(), Instant::now());
        loop {
            match appends.recv_timeout(Duration::from_secs(1)) {
                Ok(first) => {
                    std::thread::sleep(MIN_SYNC_INTERVAL.saturating_sub(last_sync.elapsed()));
                    last_sync = Instant::now();
                    let group = self.admit(std::iter::once(first).chain(appends.try_iter()));
                    let written = group.is_empty() || self.write(&group, &mut buffer);
                    for append in group {
                        _ = append.done.send(if written { Ok(()) } else { Err(Full) });
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let limit = SEGMENT_BYTES.min(self.max_bytes / 4);
            if self.active.as_ref().is_some_and(|a| a.segment.length >= limit || a.opened.elapsed() > SEGMENT_LIFE) {
                self.seal();
            }
        }
    }

    /// Takes a group from `waiting`, refusing what the spool has no room for.
    fn admit(&self, waiting: impl Iterator<Item = Append>) -> Vec<Append> {
        let used: u64 = self.shared.segments().iter().map(|segment| segment.length).sum();
        let (mut group, mut bytes) = (Vec::new(), 0);
        for append in waiting {
            let size = frame::HEADER + append.record.len();
            if used + (bytes + size) as u64 > self.max_bytes {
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
            if !self.failing {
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
        self.failing = result.is_err();
        result.is_ok()
    }

    fn try_write(&mut self, group: &[Append], buffer: &mut Vec<u8>) -> io::Result<()> {
        let active = match self.active.take() {
            Some(active) => active,
            None => self.create()?,
        };
        let active = self.active.insert(active);
        let now = now_ms();
        buffer.clear();
        buffer.shrink_to(2 * GROUP_BYTES);
        for Append { record, .. } in group {
            buffer.extend(frame::header(active.segment.salt, now, record));
            buffer.extend(record);
        }
        active.file.write_all(buffer)?;
        active.file.sync_data()?;
        active.segment.length += buffer.len() as u64;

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
        let segment = Segment { sequence: self.next_sequence, salt: fastrand::u64(..), length: 0, sealed: false };
        let file = File::options().create_new(true).append(true).open(self.shared.dir.join(segment.name()))?;
        File::open(&self.shared.dir)?.sync_all()?;
        self.next_sequence += 1;
        self.shared.segments().push_back(segment);
        Ok(Active { file, segment, opened: Instant::now() })
    }

    fn seal(&mut self) {
        self.active = None;
        if let Some(last) = self.shared.segments().back_mut() {
            last.sealed = true;
        }
    }
}
