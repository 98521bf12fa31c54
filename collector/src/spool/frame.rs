//! The framing of records in a segment.
//!
//! A frame is `TWR1`, a CRC-32, the record's length (u32), the Unix milliseconds of its append
//! (u64) and the record; numbers are little-endian. The CRC covers what follows it and starts from
//! the segment's salt, so that text inside a record cannot pass for a frame.

use std::ops::Range;

const MAGIC: &[u8; 4] = b"TWR1";
/// The bytes of a frame that come before its record.
pub const HEADER: usize = 20;

/// A stretch of a segment.
#[derive(Debug, PartialEq, Eq)]
pub enum Piece {
    /// A sound record, and the time of its append.
    Record(Range<usize>, u64),
    /// Bytes that fail their checksum.
    Corrupt(Range<usize>),
    /// A last frame that was never finished, and so never acknowledged.
    Torn,
}

fn checksum(salt: u64, fields: &[u8], record: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(salt as u32);
    hasher.update(fields);
    hasher.update(record);
    hasher.finalize().to_le_bytes()
}

/// The header that goes before `record`.
pub fn header(salt: u64, time_ms: u64, record: &[u8]) -> [u8; HEADER] {
    let mut header = [0; HEADER];
    header[..4].copy_from_slice(MAGIC);
    header[8..12].copy_from_slice(&(record.len() as u32).to_le_bytes());
    header[12..].copy_from_slice(&time_ms.to_le_bytes());
    let checksum = checksum(salt, &header[8..], record);
    header[4..8].copy_from_slice(&checksum);
    header
}

/// The length and time that a header at the start of `bytes` claims.
pub(super) fn claims(bytes: &[u8]) -> Option<(usize, u64)> {
    let (length, rest) = bytes.strip_prefix(MAGIC)?.get(4..)?.split_first_chunk()?;
    Some((u32::from_le_bytes(*length) as usize, u64::from_le_bytes(*rest.first_chunk()?)))
}

fn record_at(bytes: &[u8], at: usize, salt: u64) -> Option<(Range<usize>, u64)> {
    let (length, time) = claims(&bytes[at..])?;
    let range = at + HEADER..at + HEADER + length;
    let sound = checksum(salt, &bytes[at + 8..range.start], bytes.get(range.clone())?) == bytes[at + 4..at + 8];
    sound.then_some((range, time))
}

/// Splits `bytes` into its pieces, finding the next sound frame after any damage.
pub fn scan(bytes: &[u8], salt: u64) -> Vec<Piece> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    while at < bytes.len() {
        if let Some((range, time)) = record_at(bytes, at, salt) {
            at = range.end;
            pieces.push(Piece::Record(range, time));
            continue;
        }
        let rest = &bytes[at..];
        let next = memchr::memmem::find_iter(rest, MAGIC).find(|skip| record_at(bytes, at + skip, salt).is_some());
        // After a power cut, a file can end in zeros where its data never arrived.
        let unfinished = || {
            rest.len() < HEADER
                || claims(rest).is_some_and(|(length, _)| HEADER + length > rest.len())
                || rest.iter().all(|byte| *byte == 0)
        };
        let end = at + next.unwrap_or(rest.len());
        pieces.push(if next.is_none() && unfinished() { Piece::Torn } else { Piece::Corrupt(at..end) });
        at = end;
    }
    pieces
}
