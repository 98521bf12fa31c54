//! Segment files and their names.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;

use super::OpenError;

const FORMAT: &str = "v1";

#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub(super) sequence: u64,
    /// Random, so that a segment's name is unique among all spools.
    pub(super) salt: u64,
    pub(super) length: u64,
    /// Nothing more will be appended.
    pub(super) sealed: bool,
}

impl Segment {
    pub(super) fn name(&self) -> String {
        format!("{:016x}-{:016x}.{FORMAT}", self.sequence, self.salt)
    }

    /// The segments in `dir`, oldest first.
    pub(super) fn list(dir: &Path) -> Result<VecDeque<Self>, OpenError> {
        let mut segments = Vec::new();
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            match parse_name(&name) {
                Some((sequence, salt, FORMAT)) => {
                    segments.push(Self { sequence, salt, length: entry.metadata()?.len(), sealed: true });
                }
                Some((.., format)) if format.strip_prefix('v').is_some_and(|n| n.parse::<u32>().is_ok()) => {
                    return Err(OpenError::NewerFormat(name));
                }
                _ => {}
            }
        }
        segments.sort_by_key(|segment| segment.sequence);
        Ok(segments.into())
    }
}

fn parse_name(name: &str) -> Option<(u64, u64, &str)> {
    let (stem, format) = name.split_once('.')?;
    let (sequence, salt) = stem.split_once('-')?;
    Some((u64::from_str_radix(sequence, 16).ok()?, u64::from_str_radix(salt, 16).ok()?, format))
}
