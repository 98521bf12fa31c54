//! Embedded ClickHouse: fetched once, and run as a supervised child on loopback.
//!
//! The child is this same binary, which loads ClickHouse as a library. Its standard input is a pty
//! whose other end only the parent holds, so it stops when the parent does, however that happens.

mod child;
mod fetch;
mod files;
mod process;

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use serde::{Deserialize, Serialize};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

pub use child::{CHILD_ARGUMENT, run_child};
pub use fetch::{check, library};
pub use files::Access;
use process::{Launch, Process, SILENCE_TIMEOUT};

/// `[engine]`
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A `libchdb.so` that is already on disk. Without it, the pinned one is fetched.
    pub library: Option<PathBuf>,
    /// The engine's HTTP port on loopback; 0 picks a free one.
    pub port: u16,
    /// The engine's memory cap, in MiB.
    pub memory_mb: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { library: None, port: 0, memory_mb: 2048 }
    }
}

/// What only `toolwatch engine` sets.
#[derive(Default)]
pub struct Standalone {
    /// The password of the user `toolwatch`, in place of a random one.
    pub password: Option<String>,
    /// Also listens for the native protocol, which other shards use.
    pub tcp_port: Option<u16>,
    /// More ClickHouse configuration, such as `remote_servers`.
    pub extra_config: Option<PathBuf>,
}

/// A running engine.
pub struct Engine {
    /// How to reach it.
    pub access: Access,
    stop: CancellationToken,
    supervisor: JoinHandle<()>,
    _lock: File,
}

/// Takes the lock on the engine's folder, or gives `None` if a live Toolwatch has it.
fn lock(dir: &Path) -> anyhow::Result<Option<File>> {
    let file = File::create(dir.join("lock"))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        Err(fs::TryLockError::Error(error)) => Err(error.into()),
    }
}

impl Engine {
    /// Starts the engine on `data_dir`, waits until it answers, and restarts it whenever it dies.
    pub async fn start(data_dir: &Path, settings: &Settings, standalone: Standalone) -> anyhow::Result<Self> {
        let dir = std::path::absolute(data_dir.join("engine"))?;
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&dir)
            .with_context(|| format!("cannot create {}", dir.display()))?;
        let lock = lock(&dir)?.ok_or_else(|| {
            anyhow!(
                "the data folder {} is in use by another Toolwatch; stop it, or choose another --data-dir",
                data_dir.display()
            )
        })?;
        let library = library(settings).await?;
        let port = match settings.port {
            0 => TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port(),
            port => port,
        };
        let access = Access::create(port, standalone.password.clone())?;
        files::write(&dir, &access, settings.memory_mb, standalone.extra_config.as_deref())?;
        let launch = Launch {
            program: std::env::current_exe()?,
            library,
            dir,
            access: access.clone(),
            tcp_port: standalone.tcp_port,
        };
        let process = launch.start().await?;
        let stop = CancellationToken::new();
        let supervisor = tokio::spawn(supervise(launch, process, stop.clone()));
        Ok(Self { access, stop, supervisor, _lock: lock })
    }

    /// How to reach the engine that another process runs on `data_dir`, if one does.
    pub fn running(data_dir: &Path) -> anyhow::Result<Option<Access>> {
        let dir = data_dir.join("engine");
        ensure!(
            dir.is_dir(),
            "{} holds no Toolwatch data; name the collector's --data-dir or --clickhouse-url",
            data_dir.display()
        );
        if lock(&dir)?.is_some() { Ok(None) } else { Access::read(&dir).map(Some) }
    }

    /// Stops the engine and waits for it.
    pub async fn stop(self) {
        self.stop.cancel();
        _ = self.supervisor.await;
    }
}

async fn supervise(launch: Launch, mut process: Process, stop: CancellationToken) {
    while let Some(cause) = stop.run_until_cancelled(launch.failure(&mut process, SILENCE_TIMEOUT)).await {
        tracing::error!(cause, "the embedded ClickHouse stopped; starting it again");
        process = loop {
            match stop.run_until_cancelled(launch.start()).await {
                None => return,
                Some(Ok(process)) => break process,
                Some(Err(error)) => {
                    tracing::error!(cause = format!("{error:#}"), "the embedded ClickHouse did not start")
                }
            }
            stop.run_until_cancelled(tokio::time::sleep(Duration::from_secs(2))).await;
        };
    }
    process.stop().await;
}
