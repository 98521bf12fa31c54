//! Why a spool or a record is refused.

use std::io;

/// Why a spool could not be opened.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum OpenError {
    #[error("another process is using it; stop that one, or choose another --data-dir")]
    Locked,
    #[error("{0} was written by a newer release of Toolwatch; run that release")]
    NewerFormat(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The record was not kept: the spool is at its bound, or the disk refused it.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the spool or its disk is full")]
pub struct Full;
