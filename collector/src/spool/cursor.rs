//! `cursor.json`: how far the reader has come. It is rewritten by rename.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::files::{private_file, sync_dir};
use super::frame;
use super::segment::Segment;

const FILE: &str = "cursor.json";

/// A place in a segment.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Position {
    pub(super) offset: u64,
    /// How many items lie before it.
    pub(super) items: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Cursor {
    /// See [`Reader::id`](super::Reader::id). Format 1 has none.
    pub(super) reader: u32,
    /// The last that [`Reader::next_number`](super::Reader::next_number) gave.
    pub(super) number: u32,
    /// The position applies only to this segment. Any other is read from its start.
    pub(super) segment: String,
    #[serde(flatten)]
    pub(super) position: Position,
    pub(super) pinned: Option<Pin>,
}

/// The end of a batch that is being stored, and the caller's note on it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Pin {
    pub(super) end: u64,
    #[serde(default)]
    pub(super) items: Option<u32>,
    pub(super) note: serde_json::Value,
}

impl Cursor {
    pub(super) fn load(dir: &Path) -> io::Result<Self> {
        match fs::read(dir.join(FILE)) {
            Ok(bytes) => Ok(serde_json::from_slice(&bytes).unwrap_or_else(|error| {
                tracing::warn!(%error, "the spool's cursor is damaged; reading its oldest segment again");
                Self::default()
            })),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(error),
        }
    }

    /// The spare file and the cursor swap roles, so that a full disk cannot stop the draining that
    /// would free it.
    pub(super) fn save(&self, dir: &Path) -> io::Result<()> {
        let [path, spare, old] = [FILE, "cursor.spare", "cursor.old"].map(|name| dir.join(name));
        let json = serde_json::to_vec(self)?;
        let mut file = private_file().open(&spare)?;
        file.write_all(&json)?;
        file.set_len(json.len() as u64)?;
        file.sync_data()?;
        _ = fs::remove_file(&old);
        let kept = fs::hard_link(&path, &old).is_ok();
        fs::rename(&spare, &path)?;
        if kept {
            fs::rename(&old, &spare)?;
        }
        sync_dir(dir)
    }

    pub(super) fn position_in(&self, segment: &Segment) -> Position {
        if self.segment == segment.id() { self.position } else { Position::default() }
    }

    /// The bytes of `segment` that are not committed.
    pub(super) fn waiting_in(&self, segment: &Segment) -> u64 {
        segment.length.saturating_sub(self.position_in(segment).offset)
    }

    /// When the first of those was appended, in Unix milliseconds, if its header can be read.
    pub(super) fn waiting_since(&self, segment: &Segment, dir: &Path) -> Option<u64> {
        let mut header = [0; frame::HEADER];
        fs::File::open(segment.path(dir)).ok()?.read_exact_at(&mut header, self.position_in(segment).offset).ok()?;
        frame::time_ms(&header)
    }
}
