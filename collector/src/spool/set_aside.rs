//! `set-aside/`: what cannot be stored, kept for a person to look at or to replay.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::files::{private_dir, private_file, sync_dir};

const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 1000;

/// The folder of set-aside files.
#[derive(Clone)]
pub struct SetAside {
    dir: PathBuf,
    max_bytes: u64,
}

impl SetAside {
    /// The folder of the spool in `spool_dir`. It may be no larger than that spool.
    pub fn of(spool_dir: &Path, spool_max_bytes: u64) -> Self {
        Self { dir: spool_dir.join("set-aside"), max_bytes: spool_max_bytes.min(MAX_BYTES) }
    }

    /// The files that it holds, sorted by name.
    pub fn files(&self) -> io::Result<Vec<PathBuf>> {
        if !self.dir.exists() {
            return Ok(Vec::new());
        }
        let mut files = fs::read_dir(&self.dir)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        files.sort();
        Ok(files)
    }

    /// Writes a file, in place of any of that name. When the folder or its disk is full, the bytes are dropped.
    pub fn keep(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let path = self.dir.join(name);
        let others: Vec<_> = self.files()?.into_iter().filter(|other| *other != path).collect();
        let used: u64 = others.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
        if others.len() >= MAX_FILES || used + bytes.len() as u64 > self.max_bytes {
            tracing::error!(
                folder = %self.dir.display(),
                "dropped data that cannot be stored, since the folder is full; run `toolwatch replay`, or empty it"
            );
            return Ok(());
        }
        match self.write(&path, bytes) {
            // To wait for room would stop the draining that makes it.
            Err(error) if error.kind() == io::ErrorKind::StorageFull => {
                tracing::error!("dropped data that cannot be stored, since the disk is full");
                _ = fs::remove_file(&path);
                Ok(())
            }
            written => written,
        }
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        private_dir(&self.dir)?;
        let mut file = private_file().truncate(true).open(path)?;
        file.write_all(bytes)?;
        file.sync_data()?;
        tracing::warn!(file = %path.display(), "set aside data that cannot be stored");
        sync_dir(&self.dir)
    }
}
