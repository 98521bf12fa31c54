#![no_main]

use toolwatch::spool::frame::{self, Piece};
use toolwatch::store::rows;

// Whatever lies before and after a sound record, the reader finds it.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (before, after) = bytes.split_at(bytes.len() / 2);
    let segment = [before, &frame::header(7, 1, 0..1, b"sound"), b"sound", after].concat();
    let start = before.len() + frame::HEADER;
    assert!(frame::scan(&segment, 7).contains(&Piece::Record(start..start + 5, 0..1)));
    _ = rows::decode(bytes);
});
