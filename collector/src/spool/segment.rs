//! Segment files and their names.
//!
//! A segment is written as `{sequence}-{salt}.v2`, in hexadecimal. Sealing it adds `-{length}-{items}`
//! to the name, so that whatever later happens to its content, it is known what it held.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use super::error::OpenError;

pub(super) const FORMAT: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    /// This process appends to it.
    Open,
    /// Nothing more will be appended, and its name holds its length and items.
    Sealed,
    /// Its writer stopped without sealing it. Its length is the file's, and its items are unknown.
    Abandoned,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub(super) sequence: u64,
    /// Random, so that a segment's name is unique among all spools.
    pub(super) salt: u64,
    pub(super) format: u32,
    pub(super) length: u64,
    pub(super) items: u32,
    pub(super) state: State,
}

impl Segment {
    /// What the cursor calls it, sealed or not.
    pub(super) fn id(&self) -> String {
        format!("{:016x}-{:016x}.v{}", self.sequence, self.salt, self.format)
    }

    pub(super) fn path(&self, dir: &Path) -> PathBuf {
        let Self { sequence, salt, format, length, items, state } = self;
        dir.join(match state {
            State::Sealed => format!("{sequence:016x}-{salt:016x}-{length:x}-{items:x}.v{format}"),
            State::Open | State::Abandoned => self.id(),
        })
    }

    /// The segments in `dir`, oldest first.
    pub(super) fn list(dir: &Path) -> Result<VecDeque<Self>, OpenError> {
        let mut segments = Vec::new();
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let Some((numbers, format)) = parse_name(&name) else { continue };
            if format > FORMAT {
                return Err(OpenError::NewerFormat(name));
            }
            let (length, items, state) = match numbers[..] {
                [_, _, length, items] => (length, items as u32, State::Sealed),
                [_, _] => (entry.metadata()?.len(), 0, State::Abandoned),
                _ => continue,
            };
            segments.push(Self { sequence: numbers[0], salt: numbers[1], format, length, items, state });
        }
        segments.sort_by_key(|segment| segment.sequence);
        Ok(segments.into())
    }
}

fn parse_name(name: &str) -> Option<(Vec<u64>, u32)> {
    let (stem, format) = name.split_once(".v")?;
    let numbers = stem.split('-').map(|number| u64::from_str_radix(number, 16).ok()).collect::<Option<_>>()?;
    Some((numbers, format.parse().ok()?))
}
