//! `serve --check`: meets what a start would meet on this machine, and changes nothing.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::path::Path;

use anyhow::{Context, ensure};
use rustix::fs::{Access, access};

use crate::config::Config;
use crate::engine;
use crate::store::Store;

pub(super) async fn check(config: &Config) -> anyhow::Result<()> {
    config.check_listeners()?;
    config.destinations()?;
    for (key, address) in [("ingest_addr", config.ingest_addr), ("admin_addr", config.admin_addr)] {
        match TcpListener::bind(address) {
            // Settings are usually checked while the collector that they are for still runs.
            Err(error) if error.kind() == ErrorKind::AddrInUse => {
                eprintln!("note: {key} {address} is in use; a start needs it free");
            }
            bound => drop(bound.with_context(|| format!("{key}: cannot listen on {address}"))?),
        }
    }
    check_folder(&config.data_dir.join("spool"))
        .with_context(|| format!("data_dir: cannot use the data folder {}", config.data_dir.display()))?;
    match config.clickhouse.connection()? {
        Some((address, cluster)) => Store::new(&address, cluster).map(drop),
        None => engine::check(&config.engine).await,
    }
}

/// Fails unless `dir` can be written to, or made.
fn check_folder(dir: &Path) -> anyhow::Result<()> {
    let dir = std::path::absolute(dir)?;
    let nearest = dir.ancestors().find(|path| path.symlink_metadata().is_ok()).context("no part of it exists")?;
    ensure!(nearest.is_dir(), "{} is not a folder", nearest.display());
    access(nearest, Access::WRITE_OK | Access::EXEC_OK)
        .with_context(|| format!("cannot write to {}", nearest.display()))
}
