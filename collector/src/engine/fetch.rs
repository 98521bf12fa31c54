//! Finds the engine's library, or fetches the pinned build with the user's own `npm`, whose
//! registry, proxy and certificate settings already work on their network.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha512};
use tokio::process::Command;

use super::{CHILD_ARGUMENT, Settings};

const VERSION: &str = "26.7.3-stable.1";
const LIBRARY: &str = "libchdb.so";
const ELSEWHERE: &str =
    "name a libchdb.so that is on disk with --engine-library, or use a ClickHouse server with --clickhouse-url";

/// One platform's npm package, with its tarball's checksum where that is pinned.
struct Build {
    package: String,
    integrity: Option<&'static str>,
}

fn build(os: &str, arch: &str, glibc: bool) -> anyhow::Result<Build> {
    const LINUX_X64: &str =
        "sha512-XP97mMqnc5tZpKQywR8N7cLTsHNiTmHr30pC5mzo3jWmukjKn2IBa60c2B/gWUNcuFjOMjWoorQICCqBVj5wpw==";
    let (platform, integrity) = match (os, arch, glibc) {
        ("linux", "x86_64", true) => ("linux-x64-gnu", Some(LINUX_X64)),
        ("linux", "aarch64", true) => ("linux-arm64-gnu", None),
        ("macos", "aarch64", _) => ("darwin-arm64", None),
        ("macos", "x86_64", _) => ("darwin-x64", None),
        _ => bail!(
            "embedded ClickHouse runs on glibc Linux and macOS (x86-64, arm64), not on this {os} {arch}; {ELSEWHERE}"
        ),
    };
    Ok(Build { package: format!("@chdb/lib-{platform}@{VERSION}"), integrity })
}

/// This platform's build, and the folder that it is kept in.
fn pinned() -> anyhow::Result<(Build, PathBuf)> {
    let build = build(std::env::consts::OS, std::env::consts::ARCH, cfg!(target_env = "gnu"))?;
    let cache = dirs::cache_dir().ok_or_else(|| anyhow!("this user has no cache folder; set HOME, or {ELSEWHERE}"))?;
    Ok((build, cache.join("toolwatch").join(format!("engine-{VERSION}"))))
}

/// Fails if a named library does not load, or if the pinned one could not be fetched. It fetches nothing.
pub async fn check(settings: &Settings) -> anyhow::Result<()> {
    if settings.library.is_none() {
        let (_, dir) = pinned()?;
        ensure!(
            dir.join(LIBRARY).exists() || which::which("npm").is_ok(),
            "there is no npm to fetch the embedded ClickHouse with; install Node.js, or {ELSEWHERE}"
        );
        return Ok(());
    }
    let library = library(settings).await?;
    let tried = Command::new(std::env::current_exe()?).arg(CHILD_ARGUMENT).arg(library).output().await?;
    let said = String::from_utf8_lossy(&tried.stderr);
    ensure!(tried.status.success(), "engine.library (--engine-library): {}", said.trim().trim_start_matches("error: "));
    Ok(())
}

/// The library's path, after fetching it into the user's cache folder if need be.
pub async fn library(settings: &Settings) -> anyhow::Result<PathBuf> {
    if let Some(path) = &settings.library {
        return path
            .canonicalize()
            .with_context(|| format!("engine.library (--engine-library): cannot open {}", path.display()));
    }
    let (build, dir) = pinned()?;
    let library = dir.join(LIBRARY);
    if !library.exists() {
        fs::create_dir_all(&dir).with_context(|| format!("cannot create {}; {ELSEWHERE}", dir.display()))?;
        // Whoever comes second waits here, and then finds the file.
        let lock = File::create(dir.join("lock"))?;
        let _lock = tokio::task::spawn_blocking(|| lock.lock().map(|()| lock)).await??;
        if !library.exists() {
            let scratch = dir.join("download");
            _ = fs::remove_dir_all(&scratch);
            fs::create_dir(&scratch)?;
            let result = download(&build, &scratch, &library).await;
            _ = fs::remove_dir_all(&scratch);
            result?;
        }
    }
    Ok(library)
}

async fn npm(arguments: &[&str], dir: &Path) -> anyhow::Result<String> {
    let run =
        Command::new("npm").args(arguments).current_dir(dir).stdin(Stdio::null()).kill_on_drop(true).output().await;
    let output = run.map_err(|error| {
        anyhow!("cannot run npm to fetch the embedded ClickHouse ({error}); install Node.js, or {ELSEWHERE}")
    })?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "npm could not fetch the embedded ClickHouse; try again, or {ELSEWHERE}. npm said:\n{}",
        errors.trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

async fn download(build: &Build, scratch: &Path, library: &Path) -> anyhow::Result<()> {
    tracing::info!(package = build.package, "first run: fetching the embedded ClickHouse with npm (about 180 MB)");
    let progress =
        ProgressBar::new_spinner().with_style(ProgressStyle::with_template("{spinner} {msg} {bytes} in {elapsed}")?);
    progress.set_message("Downloading ClickHouse:");
    // npm shows no progress when piped. With a cache of its own, the download is a file that grows.
    let pack = ["pack", &build.package, "--loglevel=error", "--ignore-scripts", "--cache=cache"];
    let watch = async {
        loop {
            let files = fs::read_dir(scratch.join("cache/_cacache/tmp")).into_iter().flatten();
            let size = files.filter_map(|file| Some(file.ok()?.metadata().ok()?.len())).sum();
            progress.set_position(progress.position().max(size));
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    };
    let name = tokio::select! { name = npm(&pack, scratch) => name?, never = watch => never };
    let tarball = scratch.join(name.lines().last().unwrap_or_default());
    let integrity = match build.integrity {
        Some(pinned) => pinned.to_owned(),
        None => npm(&["view", &build.package, "dist.integrity"], scratch).await?,
    };
    progress.set_message("Checking and unpacking ClickHouse:");
    progress.enable_steady_tick(Duration::from_millis(200));
    let target = library.to_owned();
    tokio::task::spawn_blocking(move || install(&tarball, &integrity, &target)).await??;
    progress.finish_and_clear();
    tracing::info!(library = %library.display(), "fetched the embedded ClickHouse");
    Ok(())
}

/// The library gets its name only once it is whole and on disk.
fn install(tarball: &Path, integrity: &str, library: &Path) -> anyhow::Result<()> {
    let mut file = File::open(tarball).context("npm left no download")?;
    let (mut hasher, mut buffer) = (Sha512::new(), vec![0; 1 << 20]);
    while let length @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..length]);
    }
    ensure!(
        format!("sha512-{}", BASE64_STANDARD.encode(hasher.finalize())) == integrity,
        "the download of the embedded ClickHouse is broken: its checksum is wrong. Try again, or {ELSEWHERE}"
    );
    let mut archive = tar::Archive::new(flate2::bufread::GzDecoder::new(BufReader::new(File::open(tarball)?)));
    for entry in archive.entries()? {
        let mut entry = entry?;
        if entry.path()?.ends_with(LIBRARY) {
            let unpacked = tarball.with_file_name(LIBRARY);
            let mut out = File::create(&unpacked)?;
            io::copy(&mut entry, &mut out)
                .with_context(|| format!("cannot write {}, which needs 600 MB", library.display()))?;
            out.sync_all()?;
            return Ok(fs::rename(unpacked, library)?);
        }
    }
    bail!("the download holds no {LIBRARY}; {ELSEWHERE}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_unsupported_platform_is_told_what_to_use() {
        for (os, arch, glibc) in [("linux", "x86_64", false), ("freebsd", "x86_64", false), ("linux", "riscv64", true)]
        {
            let message = super::build(os, arch, glibc).err().unwrap().to_string();
            assert!(message.contains(arch) && message.contains("--clickhouse-url"), "{message}");
        }
    }
}
