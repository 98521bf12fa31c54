//! The framing of records in a segment. Numbers are little-endian.
//!
//! | bytes | in format 2 |
//! | --- | --- |
//! | 4 | `TWR2` |
//! | 4 | a CRC-32 of the rest of the header |
//! | 4 | the record's length |
//! | 8 | the Unix milliseconds of its append |
//! | 4 | how many items it holds |
//! | 4 | how many items the segment holds before it |
//! | 4 | a CRC-32 of the record, which follows |
//!
//! A frame of format 1 begins `TWR1`, ends its header after the time, and has one CRC for both header
//! and record. Each CRC starts from the segment's salt, so that text in a record cannot pass for a frame.

use std::ops::Range;

const MAGIC: &[u8; 3] = b"TWR";
/// The bytes of a frame that come before its record.
pub const HEADER: usize = 32;
const HEADER_1: usize = 20;

/// A stretch of a segment.
#[derive(Debug, PartialEq, Eq)]
pub enum Piece {
    /// A sound record, with the positions of its items in the segment. Format 1 gives none.
    Record(Range<usize>, Range<u32>),
    /// Bytes that fail their checksum, with the items that their first header names, if it is sound.
    Corrupt(Range<usize>, Range<u32>),
    /// A last frame that stops short, from this offset.
    Torn(usize),
}

fn checksum(salt: u64, bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(salt as u32);
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}

/// The header that goes before `record`.
pub fn header(salt: u64, time_ms: u64, items: Range<u32>, record: &[u8]) -> [u8; HEADER] {
    let mut header = [0; HEADER];
    header[..4].copy_from_slice(b"TWR2");
    header[8..12].copy_from_slice(&(record.len() as u32).to_le_bytes());
    header[12..20].copy_from_slice(&time_ms.to_le_bytes());
    header[20..24].copy_from_slice(&(items.end - items.start).to_le_bytes());
    header[24..28].copy_from_slice(&items.start.to_le_bytes());
    header[28..].copy_from_slice(&checksum(salt, record));
    let checksum = checksum(salt, &header[8..]);
    header[4..8].copy_from_slice(&checksum);
    header
}

/// When the frame at the start of `bytes` says that it was appended.
pub(super) fn time_ms(bytes: &[u8]) -> Option<u64> {
    bytes.get(12..)?.first_chunk().filter(|_| bytes.starts_with(MAGIC)).map(|time| u64::from_le_bytes(*time))
}

/// What a header says. The record may be damaged, or may end after the bytes at hand.
struct Frame {
    record: Range<usize>,
    items: Range<u32>,
    is_sound: bool,
}

fn frame_at(bytes: &[u8], at: usize, salt: u64) -> Option<Frame> {
    let rest = &bytes[at..];
    let number = |offset: usize| rest.get(offset..)?.first_chunk().map(|bytes| u32::from_le_bytes(*bytes));
    let (version, length) = (*rest.strip_prefix(MAGIC)?.first()?, number(8)? as usize);
    let (header, items, covered, expected) = match version {
        b'1' => (HEADER_1, 0..0, 8, &rest[4..8]),
        b'2' if checksum(salt, rest.get(8..HEADER)?) == rest[4..8] => {
            let before = number(24)?;
            (HEADER, before..before.saturating_add(number(20)?), HEADER, &rest[28..HEADER])
        }
        _ => return None,
    };
    let is_sound = rest.get(covered..header + length).is_some_and(|covered| checksum(salt, covered) == expected);
    Some(Frame { record: at + header..at + header + length, items, is_sound })
}

/// Splits `bytes` into its pieces, finding the next sound frame after any damage.
pub fn scan(bytes: &[u8], salt: u64) -> Vec<Piece> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    while at < bytes.len() {
        let damaged = match frame_at(bytes, at, salt) {
            Some(Frame { record, items, is_sound: true }) => {
                at = record.end;
                pieces.push(Piece::Record(record, items));
                continue;
            }
            damaged => damaged,
        };
        let rest = &bytes[at..];
        let is_sound = |skip: &usize| frame_at(bytes, at + skip, salt).is_some_and(|frame| frame.is_sound);
        let next = memchr::memmem::find_iter(rest, MAGIC).find(is_sound);
        // After a power cut, a file can end in zeros where its data never arrived.
        let stops_short = rest.len() < HEADER
            || damaged.as_ref().is_some_and(|frame| frame.record.end > bytes.len())
            || rest.iter().all(|byte| *byte == 0);
        let end = at + next.unwrap_or(rest.len());
        pieces.push(match next {
            None if stops_short => Piece::Torn(at),
            _ => Piece::Corrupt(at..end, damaged.map_or(0..0, |frame| frame.items)),
        });
        at = end;
    }
    pieces
}
