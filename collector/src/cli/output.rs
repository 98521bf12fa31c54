//! A file that a command writes its report to.

use std::path::Path;

use anyhow::{Context, ensure};

pub(super) struct ReportFile<'a>(&'a Path);

impl<'a> ReportFile<'a> {
    /// Makes the file's folder now, so that a bad path shows before a long run and not after it.
    pub(super) fn at(path: Option<&'a Path>) -> anyhow::Result<Option<Self>> {
        let Some(path) = path else { return Ok(None) };
        ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
        path.parent()
            .map(std::fs::create_dir_all)
            .transpose()
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Some(Self(path)))
    }

    pub(super) fn write(self, text: &str) -> anyhow::Result<()> {
        std::fs::write(self.0, text).with_context(|| format!("cannot write {}", self.0.display()))
    }
}
