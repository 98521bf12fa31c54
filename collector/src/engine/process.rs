//! Starts and stops one engine process.

use std::fs::File;
use std::io::{BufRead, BufReader, PipeReader};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};

use super::{Access, CHILD_ARGUMENT};

/// The engine of a killed collector keeps its port and folder for some seconds.
const PREDECESSOR_GRACE: Duration = Duration::from_secs(20);
const START_TIMEOUT: Duration = Duration::from_secs(300);
pub(super) const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
const STOP_TIMEOUT: Duration = Duration::from_secs(15);

pub(super) struct Launch {
    /// Found once: after an upgrade on disk, the running process no longer knows its own path.
    pub(super) program: PathBuf,
    pub(super) library: PathBuf,
    pub(super) dir: PathBuf,
    pub(super) access: Access,
    pub(super) tcp_port: Option<u16>,
}

pub(super) struct Process {
    child: Child,
    /// Closing this stops the engine.
    pty: OwnedFd,
    output: Option<JoinHandle<String>>,
}

impl Launch {
    /// Starts the engine and waits until it answers an authenticated query.
    pub(super) async fn start(&self) -> anyhow::Result<Process> {
        let began = Instant::now();
        while self.folder_is_held() {
            if began.elapsed() > PREDECESSOR_GRACE {
                bail!("another ClickHouse holds {}; stop it, or choose another --data-dir", self.dir.display());
            }
            sleep(Duration::from_millis(100)).await;
        }
        for port in [Some(self.access.port), self.tcp_port].into_iter().flatten() {
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| {
                format!("the engine cannot listen on port {port}; free it, or choose another (engine.port, --port)")
            })?;
        }
        let mut process = self.spawn().context("cannot start the embedded ClickHouse")?;
        let answers = async {
            while !self.answers().await {
                sleep(Duration::from_millis(40)).await;
            }
        };
        tokio::select! {
            cause = process.exited() => bail!("the embedded ClickHouse ({}) did not start: {cause}", self.library.display()),
            ready = timeout(START_TIMEOUT, answers) => ready.context("the embedded ClickHouse does not answer")?,
        }
        tracing::info!(pid = process.child.id(), port = self.access.port, "started the embedded ClickHouse");
        Ok(process)
    }

    async fn answers(&self) -> bool {
        let client = clickhouse::Client::default()
            .with_url(format!("http://127.0.0.1:{}", self.access.port))
            .with_user("toolwatch")
            .with_password(&self.access.writer);
        matches!(timeout(Duration::from_secs(5), client.query_raw("SELECT 1").execute()).await, Ok(Ok(())))
    }

    /// Waits until the process has ended, or has been ended for not answering within `patience`,
    /// and says which.
    pub(super) async fn failure(&self, process: &mut Process, patience: Duration) -> String {
        let silence = async {
            let mut answered = Instant::now();
            while answered.elapsed() < patience {
                sleep(patience / 12).await;
                if self.answers().await {
                    answered = Instant::now();
                }
            }
        };
        tokio::select! {
            cause = process.exited() => cause,
            () = silence => {
                _ = process.child.kill().await;
                "it stopped answering".to_owned()
            }
        }
    }

    /// ClickHouse holds an `flock` on this file while it runs.
    fn folder_is_held(&self) -> bool {
        File::open(self.dir.join("data/status")).is_ok_and(|status| status.try_lock().is_err())
    }

    fn spawn(&self) -> anyhow::Result<Process> {
        let pty = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        rustix::io::fcntl_setfd(&pty, rustix::io::FdFlags::CLOEXEC)?;
        pty::grantpt(&pty)?;
        pty::unlockpt(&pty)?;
        let name = pty::ptsname(&pty, Vec::new())?;
        let terminal = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
        let (output, sink) = std::io::pipe()?;

        let mut command = Command::new(&self.program);
        command.arg(CHILD_ARGUMENT).arg(&self.library).arg("clickhouse");
        // This, and `users.xml` in it, start from the working folder: a whole path with a backslash is misread.
        command.arg("--config-file=config.xml");
        command.arg(format!("--path={}", self.dir.join("data").display()));
        command.arg(format!("--http_port={}", self.access.port));
        command.args(self.tcp_port.map(|port| format!("--tcp_port={port}")));
        command.args([
            "--listen_host=127.0.0.1",
            "--log-level=warning",
            "--interactive",
            "--disable_suggestion",
            "--history_file=/dev/null",
        ]);
        let listen = if self.tcp_port.is_some() { "SYSTEM START LISTEN TCP; " } else { "" };
        command.arg(format!("--query={listen}SYSTEM START LISTEN HTTP"));
        // Without a terminal as its input, a failed request can abort the engine.
        command.stdin(terminal).stdout(sink.try_clone()?).stderr(sink).env("TZ", "UTC").current_dir(&self.dir);
        Ok(Process { child: command.spawn()?, pty, output: Some(std::thread::spawn(|| relay(output))) })
    }
}

/// Logs the engine's output, which must be read or it hangs, and gives its last error at the end.
fn relay(output: PipeReader) -> String {
    let mut last_error = String::new();
    for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        tracing::debug!(%line, "engine output");
        if line.contains("Code: ") || line.starts_with("error: ") {
            last_error = line.chars().take(500).collect();
        }
    }
    last_error
}

impl Process {
    /// Waits for the process to end, and says how it did.
    async fn exited(&mut self) -> String {
        let status = self.child.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        let output = self.output.take().and_then(|output| output.join().ok()).unwrap_or_default();
        format!("{status}. {output}").trim().to_owned()
    }

    pub(super) async fn stop(self) {
        let Self { mut child, pty, .. } = self;
        drop(pty);
        if timeout(STOP_TIMEOUT, child.wait()).await.is_err() {
            tracing::warn!("the embedded ClickHouse did not stop in time; killing it");
            _ = child.kill().await;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use axum::http::StatusCode;

    use super::*;

    #[tokio::test]
    async fn a_process_is_killed_once_it_stops_answering_and_not_before() {
        // Twice as many as are asked for within the patience.
        const ANSWERS: u32 = 24;
        let asked = Arc::new(AtomicU32::new(0));
        let count = asked.clone();
        let answer =
            async move || if count.fetch_add(1, Relaxed) < ANSWERS { StatusCode::OK } else { StatusCode::GONE };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let access = Access::create(listener.local_addr().unwrap().port(), None).unwrap();
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());

        let nowhere = PathBuf::new;
        let launch = Launch { program: nowhere(), library: nowhere(), dir: nowhere(), access, tcp_port: None };
        let child = Command::new("sleep").arg("60").kill_on_drop(true).spawn().unwrap();
        let mut process = Process { child, pty: File::open("/dev/null").unwrap().into(), output: None };
        assert_eq!(launch.failure(&mut process, Duration::from_millis(600)).await, "it stopped answering");
        assert!(asked.load(Relaxed) > ANSWERS);
        assert!(process.child.try_wait().unwrap().is_some());
    }
}
