//! Finds a build's source maps, and the script that each describes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use walkdir::WalkDir;

use crate::config;

/// One script's map.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Map {
    /// The script's path from the folder that was given.
    pub(super) script: String,
    /// The map's own file, or the script if the map is inside it.
    pub(super) path: PathBuf,
    inline: bool,
}

impl Map {
    pub(super) fn content(&self) -> Result<String> {
        let text = config::read_text(&self.path)?;
        if !self.inline {
            return Ok(text);
        }
        let (kind, data) = reference(&text).and_then(|url| url.split_once(',')).context("its inline map is empty")?;
        let bytes =
            if kind.ends_with(";base64") { BASE64_STANDARD.decode(data)? } else { percent_decode_str(data).collect() };
        Ok(String::from_utf8(bytes)?)
    }
}

/// The maps under a folder; or one map, under the name of the script beside it that refers to it.
pub(super) fn maps(path: &Path) -> Result<Vec<Map>> {
    let path = path.canonicalize()?;
    if path.is_dir() {
        return search(&path, usize::MAX);
    }
    let mut maps = search(path.parent().context("it is in no folder")?, 1)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    maps.retain(|map| map.path == path || map.script == name);
    if maps.is_empty() {
        maps.push(Map { script: name.trim_end_matches(".map").to_owned(), path, inline: false });
    }
    Ok(maps)
}

fn search(folder: &Path, depth: usize) -> Result<Vec<Map>> {
    let walk = WalkDir::new(folder).max_depth(depth).follow_links(true).into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != "node_modules") {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            // A link that leads nowhere, or back up, holds no map.
            Err(error) if !error.path().is_some_and(Path::is_symlink) => return Err(error.into()),
            _ => {}
        }
    }
    let name = |file: &Path| file.strip_prefix(folder).unwrap_or(file).to_string_lossy().into_owned();

    let mut maps = Vec::new();
    for script in files.iter().filter(|file| is_script(&name(file))) {
        let text = std::fs::read(script).with_context(|| format!("cannot read {}", script.display()))?;
        let text = String::from_utf8_lossy(&text);
        let Some(url) = reference(&text) else { continue };
        let inline = url.starts_with("data:");
        let path = if inline { Some(script.clone()) } else { locate(url, script, &files) };
        maps.extend(path.map(|path| Map { script: name(script), path, inline }));
    }
    // A build with hidden maps has no comments, and a folder of maps no scripts.
    let (scripts, taken): (HashSet<_>, HashSet<_>) =
        maps.iter().map(|map| (map.script.clone(), map.path.clone())).unzip();
    for path in files.iter().filter(|file| !taken.contains(*file)) {
        let name = name(path);
        if let Some(script) = name.strip_suffix(".map").filter(|script| is_script(script) && !scripts.contains(*script))
        {
            maps.push(Map { script: script.to_owned(), path: path.clone(), inline: false });
        }
    }
    Ok(maps)
}

fn is_script(name: &str) -> bool {
    [".js", ".mjs", ".cjs"].iter().any(|ending| name.ends_with(ending))
}

/// The address in a script's last `sourceMappingURL` comment. Only comments may follow it.
fn reference(script: &str) -> Option<&str> {
    let (before, rest) = script.rsplit_once(" sourceMappingURL=")?;
    let (url, after) = rest.split_once('\n').unwrap_or((rest, ""));
    let is_comment = ["//#", "//@", "/*#"].iter().any(|opening| before.ends_with(opening));
    let is_last = after.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with("//"));
    (is_comment && is_last).then(|| url.trim().trim_end_matches("*/").trim())
}

/// The file that an address names: from the script, or, for a full address, the one that ends as it does.
fn locate(url: &str, script: &Path, files: &[PathBuf]) -> Option<PathBuf> {
    let url = percent_decode_str(url.split(['?', '#']).next()?).decode_utf8_lossy();
    if !url.starts_with('/') && !url.contains("://") {
        let path = script.parent()?.join(&*url);
        return if files.contains(&path) { Some(path) } else { path.canonicalize().ok().filter(|path| path.is_file()) };
    }
    let shared =
        |file: &Path| file.iter().rev().zip(url.rsplit('/')).take_while(|(ours, theirs)| ours == theirs).count();
    files.iter().filter(|file| shared(file) > 0).max_by_key(|file| shared(file)).cloned()
}
