//! The flags that override the config file.

use std::net::SocketAddr;
use std::path::PathBuf;

use super::logging::{self, LogFormat};
use crate::config::{Config, Secret};

#[derive(clap::Args)]
pub(super) struct ConfigArgs {
    /// The TOML config file
    #[arg(long, env = "TOOLWATCH_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where the spool and the embedded ClickHouse keep their data [default: toolwatch-data]
    #[arg(long, env = "TOOLWATCH_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Where spans are received [default: 127.0.0.1:4318]
    #[arg(long, env = "TOOLWATCH_INGEST_ADDR", value_name = "ADDR")]
    ingest_addr: Option<SocketAddr>,
    /// Where the console, the API and the metrics are served [default: 127.0.0.1:9464]
    #[arg(long, env = "TOOLWATCH_ADMIN_ADDR", value_name = "ADDR")]
    admin_addr: Option<SocketAddr>,
    /// Guards the admin listener; required when that is not on loopback
    #[arg(long, env = "TOOLWATCH_ADMIN_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    admin_token: Option<Secret>,
    /// Use this ClickHouse in place of the embedded one: http://user:password@host:8123/database
    #[arg(long, env = "TOOLWATCH_CLICKHOUSE_URL", value_name = "URL", hide_env_values = true)]
    clickhouse_url: Option<Secret>,
    /// Send the built-in alerts to this Slack incoming webhook
    #[arg(long, env = "TOOLWATCH_SLACK_WEBHOOK", value_name = "URL", hide_env_values = true)]
    slack_webhook: Option<Secret>,
    /// Use this libchdb.so and fetch nothing
    #[arg(long, env = "TOOLWATCH_ENGINE_LIBRARY", value_name = "FILE")]
    engine_library: Option<PathBuf>,
    /// How log lines are written to standard error; TOOLWATCH_LOG sets the level
    #[arg(long, env = "TOOLWATCH_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
}

impl ConfigArgs {
    /// The checked settings. It also starts the log, at level `info`.
    pub(super) fn load(&self) -> anyhow::Result<Config> {
        self.load_logging("info")
    }

    /// The same, with another default level.
    pub(super) fn load_logging(&self, level: &str) -> anyhow::Result<Config> {
        let mut config = self.config.as_deref().map_or_else(|| Ok(Config::default()), Config::from_file)?;
        // Compose and Helm pass a variable that was left unset as an empty one.
        let secret = |flag: &Option<Secret>, file: Option<Secret>| {
            [flag.clone(), file].into_iter().flatten().find(|secret| !secret.expose().is_empty())
        };
        config.data_dir = self.data_dir.clone().unwrap_or(config.data_dir);
        config.ingest_addr = self.ingest_addr.unwrap_or(config.ingest_addr);
        config.admin_addr = self.admin_addr.unwrap_or(config.admin_addr);
        config.admin_token = secret(&self.admin_token, config.admin_token);
        config.clickhouse.url = secret(&self.clickhouse_url, config.clickhouse.url);
        config.slack_webhook = secret(&self.slack_webhook, config.slack_webhook);
        config.engine.library = self.engine_library.clone().or(config.engine.library);
        config.validate()?;
        logging::start(self.log_format, level, config.telemetry.otlp_endpoint.as_ref())?;
        Ok(config)
    }
}
