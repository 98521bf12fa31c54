//! The browser's process: finding it, starting it, and making sure that it ends.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail};
use rustix::process::{Pid, Signal, geteuid, kill_process_group, test_kill_process_group};
use serde_json::json;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStderr, Command};
use tokio::time::{sleep, timeout};

use super::devtools::Connection;
use super::settings::Launch;
use crate::text::printable;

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
    // A restored page would keep tools that we have seen go. The others draw Chrome's own toolbar
    // in a renderer for each window, which costs more than most apps.
    "--disable-features=BackForwardCache,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI",
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-default-browser-check",
];
/// The browser takes its pipes as descriptors 3 and 4, which `Command` has no safe way to set.
const MOVE_PIPES: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
const START_LIMIT: Duration = Duration::from_secs(30);
const CLOSE_LIMIT: Duration = Duration::from_secs(5);

/// A running browser, in a process group of its own that is killed on drop.
pub(super) struct Process {
    executable: PathBuf,
    child: Child,
    group: Pid,
    connection: Connection,
    /// Absent where the user's own profile is in use.
    scratch_profile: Option<TempDir>,
}

impl Process {
    pub(super) fn spawn(launch: &Launch) -> anyhow::Result<Self> {
        let executable = find(launch.executable.as_deref())?;
        let mut profile_flag = OsString::from("--user-data-dir=");
        let scratch_profile = match &launch.user_data_dir {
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

        let mut command = Command::new("/bin/sh");
        command.args(["-c", MOVE_PIPES]).arg(&executable).args(FLAGS).arg(profile_flag);
        if let Some(scratch) = &scratch_profile {
            // A killed browser leaves its temporary files behind.
            command.env("TMPDIR", scratch.path());
        }
        if geteuid().is_root() {
            eprintln!("running as root, so the browser starts without its sandbox");
            command.arg("--no-sandbox");
        }
        command.arg("about:blank").process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            command.spawn().with_context(|| format!("could not start the browser {}", executable.display()))?;
        let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        let group = group.context("the browser has no process id")?;
        let (to_browser, from_browser) =
            child.stdin.take().zip(child.stdout.take()).context("the browser has no pipes")?;
        Ok(Self { executable, child, group, connection: Connection::new(to_browser, from_browser), scratch_profile })
    }

    /// Waits until the browser answers.
    pub(super) async fn connect(&mut self) -> anyhow::Result<Connection> {
        // Read all along, since a full pipe would stall the browser.
        let log = tokio::spawn(last_words(self.child.stderr.take().context("already connected")?));
        if let Ok(Ok(_)) = timeout(START_LIMIT, self.connection.command("Browser.getVersion", json!({}))).await {
            return Ok(self.connection.clone());
        }
        // A browser that is exiting closes its pipes before it has said why.
        let _ = timeout(Duration::from_secs(1), self.child.wait()).await;
        self.kill();
        let said = timeout(CLOSE_LIMIT, log).await.ok().and_then(Result::ok).unwrap_or_default();
        let hint = match self.scratch_profile {
            Some(_) => "Is it Chrome or Chromium?",
            None => "Is its profile open in another browser, or Chrome's default one?",
        };
        bail!("the browser {} did not start. {hint}\n{said}", self.executable.display())
    }

    /// Ends every process of the browser. The user's own profile gets the time to be saved.
    pub(super) async fn close(mut self) {
        if self.scratch_profile.is_none() {
            self.connection.tell("Browser.close", json!({}));
            let _ = timeout(CLOSE_LIMIT, self.child.wait()).await;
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

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Reads the browser's log to its end, and gives the last few lines.
async fn last_words(log: ChildStderr) -> String {
    let (mut lines, mut last) = (BufReader::new(log).split(b'\n'), Vec::new());
    while let Ok(Some(line)) = lines.next_segment().await {
        last.push(printable(&String::from_utf8_lossy(&line)));
        last.drain(..last.len().saturating_sub(5));
    }
    last.join("\n")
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
