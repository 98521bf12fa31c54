//! The reading end: take a batch, pin it, store it, commit it.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::cursor::{Cursor, Pin, Position};
use super::files::sync_dir;
use super::frame::{self, Piece};
use super::segment::{Segment, State};
use super::set_aside::SetAside;
use super::shared::{Shared, now_ms};

/// A run of records from one segment.
pub struct Batch {
    /// Names these very records, in any spool, for ever.
    pub name: String,
    /// The note that it was pinned with, if this is not its first reading.
    pub note: Option<serde_json::Value>,
    /// How many items were lost to damage. After a crash, damage to a segment's end counts for at least one.
    pub lost: u64,
    bytes: Vec<u8>,
    records: Vec<Range<usize>>,
    segment: String,
    start: Position,
    end: Position,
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
    /// Where damaged bytes go.
    pub set_aside: SetAside,
    /// The last batch's buffer. The allocator keeps freed ones for a while, so a new one each time
    /// would hold several segments' worth of memory.
    spare: Vec<u8>,
}

impl Reader {
    pub(super) fn open(shared: Arc<Shared>, set_aside: SetAside) -> io::Result<Self> {
        let mut cursor = Cursor::load(&shared.dir)?;
        if cursor.reader == 0 {
            cursor.reader = fastrand::u32(1..);
            // On a full disk it is saved with the first pin.
            _ = cursor.save(&shared.dir);
        }
        let reader = Self { shared, cursor, set_aside, spare: Vec::new() };
        reader.publish_backlog();
        Ok(reader)
    }

    /// A random number, never 0, that tells this spool from others. It outlasts a restart.
    pub fn id(&self) -> u32 {
        self.cursor.reader
    }

    /// A number above all that this spool has pinned or given. It is near the time in Unix seconds,
    /// so that the numbers of all spools rise together.
    pub fn next_number(&mut self) -> u32 {
        self.cursor.number = (self.cursor.number + 1).max((now_ms() / 1000) as u32);
        self.cursor.number
    }

    /// Whether a whole segment waits, so that the next batch cannot grow by waiting.
    pub fn is_behind(&self) -> bool {
        self.shared.segments().iter().any(|segment| segment.state != State::Open && self.cursor.waiting_in(segment) > 0)
    }

    /// The records after the last commit, or `None` if there are none yet.
    pub fn next_batch(&mut self) -> io::Result<Option<Batch>> {
        loop {
            let segments = self.shared.segments();
            let Some(segment) = segments.front().copied() else { return Ok(None) };
            let path = segment.path(&self.shared.dir);
            if self.cursor.waiting_in(&segment) > 0 {
                let file = File::open(path)?;
                drop(segments);
                return self.read(&segment, file).map(Some);
            }
            drop(segments);
            if segment.state == State::Open {
                return Ok(None);
            }
            fs::remove_file(path)?;
            // The cursor must not move on while a power cut could bring this segment back.
            let synced = sync_dir(&self.shared.dir);
            self.shared.segments().pop_front();
            synced?;
        }
    }

    fn read(&mut self, segment: &Segment, mut file: File) -> io::Result<Batch> {
        let (id, start) = (segment.id(), self.cursor.position_in(segment));
        let pin = self.cursor.pinned.as_ref().filter(|_| self.cursor.segment == id);
        // Where the items at the end are known, all the bytes before it were acknowledged.
        let (offset, items) = match pin {
            Some(pin) => (pin.end.max(start.offset + 1), pin.items),
            None => (segment.length, (segment.state != State::Abandoned).then_some(segment.items)),
        };
        let mut bytes = std::mem::take(&mut self.spare);
        bytes.clear();
        bytes.reserve_exact((offset - start.offset) as usize);
        file.seek(SeekFrom::Start(start.offset))?;
        file.take(offset - start.offset).read_to_end(&mut bytes)?;

        let keep = |range: Range<usize>| {
            self.set_aside.keep(&format!("{id}-{}.corrupt", start.offset + range.start as u64), &bytes[range])
        };
        let (mut records, mut found, mut reached) = (Vec::new(), 0, start.items);
        for piece in frame::scan(&bytes, segment.salt) {
            match piece {
                Piece::Record(range, items) => {
                    records.push(range);
                    found += items.end - items.start;
                    reached = reached.max(items.end);
                }
                Piece::Corrupt(range, items) => {
                    keep(range)?;
                    reached = items.end.max(reached + 1);
                }
                Piece::Torn(at) if segment.state != State::Abandoned => keep(at..bytes.len())?,
                // Format 1 does not say whether its writer crashed, so this may well be damage.
                Piece::Torn(at) if segment.format == 1 => {
                    keep(at..bytes.len())?;
                    reached += 1;
                }
                Piece::Torn(_) => tracing::info!(segment = id, "dropped a last record that a crash left unfinished"),
            }
        }
        let end = Position { offset, items: items.unwrap_or(reached) };
        let lost = end.items.saturating_sub(start.items).saturating_sub(found).into();
        let (name, note) = (format!("{id}-{}-{offset}", start.offset), pin.map(|pin| pin.note.clone()));
        Ok(Batch { name, note, lost, bytes, records, segment: id, start, end })
    }

    /// Fixes the batch's range on disk, so that it is read again exactly so until it is committed.
    pub fn pin(&mut self, batch: &Batch, note: serde_json::Value) -> io::Result<()> {
        self.save(batch, batch.start, Some(Pin { end: batch.end.offset, items: Some(batch.end.items), note }))
    }

    /// Lets go of the batch.
    pub fn commit(&mut self, batch: &Batch) -> io::Result<()> {
        self.save(batch, batch.end, None)?;
        self.publish_backlog();
        Ok(())
    }

    /// Takes back a batch's memory, for the next one.
    pub fn recycle(&mut self, batch: Batch) {
        self.spare = batch.bytes;
    }

    fn save(&mut self, batch: &Batch, position: Position, pinned: Option<Pin>) -> io::Result<()> {
        let cursor = Cursor { segment: batch.segment.clone(), position, pinned, ..self.cursor };
        cursor.save(&self.shared.dir)?;
        self.cursor = cursor;
        Ok(())
    }

    fn publish_backlog(&self) {
        let segments = self.shared.segments();
        self.shared.backlog.store(segments.iter().map(|segment| self.cursor.waiting_in(segment)).sum(), Relaxed);
        let oldest = segments.iter().find(|segment| self.cursor.waiting_in(segment) > 0);
        let since = oldest.and_then(|segment| self.cursor.waiting_since(segment, &self.shared.dir));
        self.shared.oldest_ms.store(since.unwrap_or_else(now_ms), Relaxed);
    }
}
