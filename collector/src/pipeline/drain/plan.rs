//! What is pinned with a batch: all that is needed to finish it after a crash.

use serde::{Deserialize, Serialize};

use crate::store::BatchId;

/// A pin's note.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Note {
    /// In spool format 1: the positions of the rows that are repeats.
    Positions(Vec<u32>),
    Plan(Plan),
}

/// How a batch is to be stored.
#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    pub(super) id: BatchId,
    /// The identities of the spans that an earlier batch has stored.
    pub(super) repeats: Vec<u64>,
    pub(super) stage: Stage,
}

/// How far a batch has come.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    /// Each table gets its rows in one insert, and the views do the rest.
    Inserting,
    /// That did not end well, so `calls` and `spans` are being given the rows that they lack.
    MendingRows,
    /// They are whole but for this many rows that they refuse, and the rollups are being mended.
    MendingRollups(u64),
}
