//! The browser's process: finding it, starting it, and making sure that it ends.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail};
use rustix::process::{Pid, Signal, geteuid, kill_process_group, test_kill_process_group};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};

use super::devtools::DevTools;
use super::progress;
use crate::lint::printable;

const EXECUTABLES: [&str; 6] = [
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
const FLAGS: [&str; 12] = [
    "--headless",
    "--enable-features=WebMCP",
    // A restored page would keep tools that we have seen go.
    "--disable-features=BackForwardCache",
    "--remote-debugging-port=0",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-default-browser-check",
];
const START_LIMIT: Duration = Duration::from_secs(30);
const CLOSE_LIMIT: Duration = Duration::from_secs(5);

/// A running browser, in a process group of its own that is killed on drop.
pub(super) struct Browser {
    executable: PathBuf,
    child: Child,
    group: Pid,
    address: Option<String>,
    /// Absent where the user's own profile is in use.
    scratch_profile: Option<TempDir>,
}

impl Browser {
    pub(super) fn spawn(named: Option<&Path>, profile: Option<&Path>) -> anyhow::Result<Self> {
        let executable = find(named)?;
        let mut profile_flag = OsString::from("--user-data-dir=");
        let scratch_profile = match profile {
            Some(profile) if !profile.is_dir() => {
                bail!("the browser profile {} is not a directory", profile.display())
            }
            Some(profile) => {
                profile_flag.push(profile);
                None
            }
            None => {
                let scratch = TempDir::with_prefix("toolwatch-check-")?;
                profile_flag.push(scratch.path());
                Some(scratch)
            }
        };

        let mut command = Command::new(&executable);
        command.args(FLAGS).arg(profile_flag);
        if let Some(scratch) = &scratch_profile {
            // A killed browser leaves its temporary files behind.
            command.env("TMPDIR", scratch.path());
        }
        if geteuid().is_root() {
            progress("running as root, so the browser starts without its sandbox");
            command.arg("--no-sandbox");
        }
        command.arg("about:blank").process_group(0);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let child = command.spawn().with_context(|| format!("could not start the browser {}", executable.display()))?;
        let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        let group = group.context("the browser has no process id")?;
        Ok(Self { executable, child, group, address: None, scratch_profile })
    }

    /// Waits for the browser to announce its DevTools address, and connects.
    pub(super) async fn connect(&mut self) -> anyhow::Result<DevTools> {
        let mut log = BufReader::new(self.child.stderr.take().context("already connected")?);
        let mut said = Vec::new();
        let announcement = timeout(START_LIMIT, async {
            let mut lines = (&mut log).lines();
            while let Ok(Some(line)) = lines.next_line().await {
                match line.strip_prefix("DevTools listening on ") {
                    Some(address) => return Some(address.to_owned()),
                    None => said.push(printable(&line)),
                }
            }
            None
        });
        let Ok(Some(address)) = announcement.await else {
            let hint = match self.scratch_profile {
                Some(_) => "Is it Chrome or Chromium?",
                None => "Is its profile open in another browser, or Chrome's default one?",
            };
            let last_words = said[said.len().saturating_sub(5)..].join("\n");
            bail!("the browser {} did not start. {hint}\n{last_words}", self.executable.display());
        };
        // A full pipe would stall the browser.
        tokio::spawn(async move { tokio::io::copy(&mut log, &mut tokio::io::sink()).await });
        DevTools::connect(self.address.insert(address)).await
    }

    /// Ends every process of the browser. The user's own profile gets the time to be saved.
    pub(super) async fn close(mut self) {
        if let (Some(address), None) = (&self.address, &self.scratch_profile) {
            let _ = timeout(CLOSE_LIMIT, async {
                DevTools::connect(address).await?.close_browser().await;
                anyhow::Ok(self.child.wait().await?)
            })
            .await;
        }
        self.kill();
        let _ = self.child.wait().await;
        // Helpers may still be writing to the scratch profile. The wait is short because, in a
        // container with no init process, they stay in the group as zombies.
        let _ = timeout(Duration::from_millis(500), async {
            while test_kill_process_group(self.group).is_ok() {
                sleep(Duration::from_millis(10)).await;
            }
        })
        .await;
    }

    fn kill(&self) {
        // Fails only where the group is already gone.
        let _ = kill_process_group(self.group, Signal::KILL);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.kill();
    }
}

fn find(named: Option<&Path>) -> anyhow::Result<PathBuf> {
    match named {
        Some(path) => {
            which::which(path).with_context(|| format!("no browser at {}; correct --browser", path.display()))
        }
        None => EXECUTABLES.iter().find_map(|name| which::which(name).ok()).context(
            "no browser found: install Chrome or Chromium, or name it with --browser or \
             TOOLWATCH_BROWSER",
        ),
    }
}
