//! The files in the engine's folder, which only its owner can open.

use std::fs;
use std::path::Path;

use anyhow::Context;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const ACCESS: &str = "access.json";

/// The engine's port and passwords. It has no `Debug`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Access {
    /// The HTTP port on 127.0.0.1.
    pub port: u16,
    pub(super) writer: String,
    reader: String,
}

fn random_password() -> anyhow::Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes)?;
    Ok(hex::encode(bytes))
}

impl Access {
    pub(super) fn create(port: u16, password: Option<String>) -> anyhow::Result<Self> {
        Ok(Self { port, writer: password.map_or_else(random_password, Ok)?, reader: random_password()? })
    }

    pub(super) fn read(dir: &Path) -> anyhow::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(dir.join(ACCESS)).context("the engine is still starting; try again")?)?)
    }

    fn url(&self, user: &str, password: &str) -> String {
        format!("http://{user}:{}@127.0.0.1:{}/toolwatch", utf8_percent_encode(password, NON_ALPHANUMERIC), self.port)
    }

    /// The URL of the unrestricted user.
    pub fn writer_url(&self) -> String {
        self.url("toolwatch", &self.writer)
    }

    /// The URL of a user who can only read the `toolwatch` database.
    pub fn reader_url(&self) -> String {
        self.url("reader", &self.reader)
    }
}

pub(super) fn write(dir: &Path, access: &Access, memory_mb: u64, extra_config: Option<&Path>) -> anyhow::Result<()> {
    let digest = |password: &str| hex::encode(Sha256::digest(password));
    let users = include_str!("users.xml")
        .replace("{query_memory}", &(memory_mb << 19).to_string())
        .replace("{writer}", &digest(&access.writer))
        .replace("{reader}", &digest(&access.reader));
    let config = include_str!("config.xml").replace("{memory}", &(memory_mb << 20).to_string());
    let extra = match extra_config {
        Some(path) => fs::read(path).with_context(|| format!("cannot read {}", path.display()))?,
        None => b"<clickhouse/>".to_vec(),
    };
    fs::create_dir_all(dir.join("config.d"))?;
    fs::write(dir.join("config.d/extra.xml"), extra)?;
    fs::write(dir.join("users.xml"), users)?;
    fs::write(dir.join("config.xml"), config)?;
    Ok(fs::write(dir.join(ACCESS), serde_json::to_vec(access)?)?)
}
