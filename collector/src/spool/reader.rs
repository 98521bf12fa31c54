//! The reading end: take a batch, pin it, store it, commit it.
//!
//! `cursor.json` is `{"segment", "offset", "pinned": {"end", "corrupt", "note"} | null}`. It is rewritten by
//! rename. It applies only to the segment that it names; any other is read from its start.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use super::frame::{self, Piece};
use super::segment::Segment;
use super::{Shared, now_ms};

const CURSOR: &str = "cursor.json";

#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    segment: String,
    offset: u64,
    pinned: Option<Pin>,
}

#[derive(Serialize, Deserialize)]
struct Pin {
    end: u64,
    corrupt: u64,
    note: Vec<u32>,
}

/// A run of records from one segment.
pub struct Batch {
    /// Names these very records, in any spool, for ever.
    pub token: String,
    /// The note that it was pinned with, if this is not its first reading.
    pub note: Option<Vec<u32>>,
    /// How many damaged stretches it held. They are in `set-aside/`.
    pub corrupt: u64,
    bytes: Vec<u8>,
    records: Vec<Range<usize>>,
    segment: String,
    range: Range<u64>,
}

impl Batch {
    /// The sound records, in order.
    pub fn records(&self) -> impl Iterator<Item = &[u8]> {
        self.records.iter().map(|range| &self.bytes[range.clone()])
    }
}

/// The reading end of a spool.
pub struct Reader {
    shared: Arc<Shared>,
    cursor: Cursor,
    /// The last batch's buffer. The allocator keeps freed ones for a while, so a new one each time
    /// would hold several segments' worth of memory.
    spare: Vec<u8>,
}

impl Reader {
    pub(super) fn open(shared: Arc<Shared>) -> io::Result<Self> {
        let cursor = match fs::read(shared.dir.join(CURSOR)) {
            Ok(bytes) => serde_json::from_slice(&bytes).unwrap_or_else(|error| {
                tracing::warn!(%error, "the spool's cursor is damaged; reading its oldest segment again");
                Cursor::default()
            }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Cursor::default(),
            Err(error) => return Err(error),
        };
        let reader = Self { shared, cursor, spare: Vec::new() };
        reader.publish_backlog();
        Ok(reader)
    }

    fn offset_in(&self, segment: &Segment) -> u64 {
        if self.cursor.segment == segment.name() { self.cursor.offset.min(segment.length) } else { 0 }
    }

    /// Whether a whole segment waits, so that the next batch cannot grow by waiting.
    pub fn is_behind(&self) -> bool {
        self.shared.segments().front().is_some_and(|segment| segment.sealed)
    }

    /// The records after the last commit, or `None` if there are none yet.
    pub fn next_batch(&mut self) -> io::Result<Option<Batch>> {
        loop {
            let Some(segment) = self.shared.segments().front().copied() else { return Ok(None) };
            let start = self.offset_in(&segment);
            if start < segment.length {
                return self.read(&segment, start).map(Some);
            }
            if !segment.sealed {
                return Ok(None);
            }
            fs::remove_file(self.shared.dir.join(segment.name()))?;
            // The cursor must not move on while a power cut could bring this segment back.
            File::open(&self.shared.dir)?.sync_all().inspect_err(|_| self.forget_oldest())?;
            self.forget_oldest();
        }
    }

    fn forget_oldest(&self) {
        self.shared.segments().pop_front();
    }

    fn read(&mut self, segment: &Segment, start: u64) -> io::Result<Batch> {
        let name = segment.name();
        let pin = self.cursor.pinned.as_ref().filter(|_| self.cursor.segment == name);
        let end = pin.map_or(segment.length, |pin| pin.end.clamp(start + 1, segment.length));
        let mut bytes = std::mem::take(&mut self.spare);
        bytes.resize((end - start) as usize, 0);
        File::open(self.shared.dir.join(&name))?.read_exact_at(&mut bytes, start)?;

        let (mut records, mut corrupt) = (Vec::new(), 0);
        for piece in frame::scan(&bytes, segment.salt) {
            match piece {
                Piece::Record(range, _) => records.push(range),
                Piece::Corrupt(range) => {
                    corrupt += 1;
                    self.set_aside(&format!("{name}-{}.corrupt", start + range.start as u64), &bytes[range])?;
                }
                Piece::Torn => tracing::info!(segment = name, "dropped an unfinished, unacknowledged last record"),
            }
        }
        // A note describes records by position, which damage since the pin would have shifted.
        let note = pin.filter(|pin| pin.corrupt == corrupt).map(|pin| pin.note.clone());
        let token = format!("{name}-{start}-{end}-{corrupt}");
        Ok(Batch { token, note, corrupt, bytes, records, segment: name, range: start..end })
    }

    /// Fixes the batch's range on disk, so that it is read again exactly so until it is committed.
    pub fn pin(&mut self, batch: &Batch, note: Vec<u32>) -> io::Result<()> {
        let pinned = Some(Pin { end: batch.range.end, corrupt: batch.corrupt, note });
        self.save(Cursor { segment: batch.segment.clone(), offset: batch.range.start, pinned })
    }

    /// Lets go of the batch.
    pub fn commit(&mut self, batch: &Batch) -> io::Result<()> {
        self.save(Cursor { segment: batch.segment.clone(), offset: batch.range.end, pinned: None })?;
        self.publish_backlog();
        Ok(())
    }

    /// Takes back a batch's memory, for the next one.
    pub fn recycle(&mut self, batch: Batch) {
        self.spare = batch.bytes;
    }

    /// Keeps bytes that cannot be stored where a person can look at them.
    pub fn set_aside(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let dir = self.shared.dir.join("set-aside");
        fs::create_dir_all(&dir)?;
        let mut file = File::create(dir.join(name))?;
        file.write_all(bytes)?;
        tracing::warn!(file = %dir.join(name).display(), "set aside data that cannot be stored");
        file.sync_data()
    }

    /// The spare file and the cursor swap roles, so that a full disk cannot stop the draining that
    /// would free it.
    fn save(&mut self, cursor: Cursor) -> io::Result<()> {
        let [path, spare, old] = [CURSOR, "cursor.spare", "cursor.old"].map(|name| self.shared.dir.join(name));
        let json = serde_json::to_vec(&cursor)?;
        let mut file = File::options().create(true).write(true).truncate(false).open(&spare)?;
        file.write_all(&json)?;
        file.set_len(json.len() as u64)?;
        file.sync_data()?;
        _ = fs::remove_file(&old);
        let kept = fs::hard_link(&path, &old).is_ok();
        fs::rename(&spare, &path)?;
        if kept {
            fs::rename(&old, &spare)?;
        }
        File::open(&self.shared.dir)?.sync_all()?;
        self.cursor = cursor;
        Ok(())
    }

    fn publish_backlog(&self) {
        let segments = self.shared.segments();
        let waiting =
            || segments.iter().map(|segment| (segment, self.offset_in(segment))).filter(|(s, at)| *at < s.length);
        self.shared.backlog.store(waiting().map(|(segment, at)| segment.length - at).sum(), Relaxed);
        let oldest = waiting().next().and_then(|(segment, at)| {
            let mut header = [0; frame::HEADER];
            File::open(self.shared.dir.join(segment.name())).ok()?.read_exact_at(&mut header, at).ok()?;
            frame::claims(&header).map(|(_, time)| time)
        });
        self.shared.oldest_ms.store(oldest.unwrap_or_else(now_ms), Relaxed);
    }
}
