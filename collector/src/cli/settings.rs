//! The flags that override the config file.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Context;

use super::logging::{self, LogFormat};
use crate::config::{Config, Secret, expand_home, listen_address, refuse_placeholder};

#[derive(clap::Args)]
pub(super) struct ConfigArgs {
    /// The TOML config file
    #[arg(long, env = "TOOLWATCH_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where the spool and the embedded ClickHouse keep their data [default: toolwatch-data]
    #[arg(long, env = "TOOLWATCH_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Where spans are received [default: 127.0.0.1:4318]
    #[arg(long, env = "TOOLWATCH_INGEST_ADDR", value_name = "ADDR", value_parser = listen_address)]
    ingest_addr: Option<SocketAddr>,
    /// Where the console, the API and the metrics are served [default: 127.0.0.1:9464]
    #[arg(long, env = "TOOLWATCH_ADMIN_ADDR", value_name = "ADDR", value_parser = listen_address)]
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

/// For `mut_args`: of the settings, a command's help shows only those that change what it does. It still
/// takes the others, since all settings are checked together and one set of them serves every command.
pub(super) fn showing(used: &'static [&'static str]) -> impl Fn(clap::Arg) -> clap::Arg {
    let settings = <ConfigArgs as clap::Args>::augment_args(clap::Command::new(""));
    move |flag| {
        let is_setting = settings.get_arguments().any(|setting| setting.get_id() == flag.get_id());
        let is_idle = is_setting && flag.get_id() != "config" && !used.contains(&flag.get_id().as_str());
        if is_idle { flag.hide(true) } else { flag }
    }
}

/// The settings that say where the stored data is, and how it is opened.
pub(super) const OF_THE_DATA: &[&str] = &["data_dir", "clickhouse_url", "engine_library", "log_format"];

impl ConfigArgs {
    /// The checked settings. It also starts the log, at level `info`.
    pub(super) fn load(&self) -> anyhow::Result<Config> {
        self.load_logging("info")
    }

    /// The same, with another default level.
    pub(super) fn load_logging(&self, level: &str) -> anyhow::Result<Config> {
        self.put_in_force(self.read()?, level)
    }

    /// The file's settings under the flags', not yet checked.
    pub(super) fn read(&self) -> anyhow::Result<Config> {
        let mut config = match &self.config {
            Some(path) => Config::from_file(&expand_home(path)?)?,
            None => Config::default(),
        };
        for (key, flag, setting) in [
            ("admin_token", &self.admin_token, &mut config.admin_token),
            ("clickhouse.url", &self.clickhouse_url, &mut config.clickhouse.url),
            ("slack_webhook", &self.slack_webhook, &mut config.slack_webhook),
        ] {
            // Compose and Helm pass a variable that was left unset as an empty one.
            *setting = [flag.clone(), setting.take()].into_iter().flatten().find(|secret| !secret.expose().is_empty());
            setting.iter().try_for_each(|secret| refuse_placeholder(key, secret.expose()))?;
        }
        config.data_dir = expand_home(self.data_dir.as_ref().unwrap_or(&config.data_dir)).context("data_dir")?;
        config.ingest_addr = self.ingest_addr.unwrap_or(config.ingest_addr);
        config.admin_addr = self.admin_addr.unwrap_or(config.admin_addr);
        let library = self.engine_library.as_deref().or(config.engine.library.as_deref());
        config.engine.library = library.map(expand_home).transpose().context("engine.library")?;
        Ok(config)
    }

    /// Checks `config` and starts the log, at `level` by default.
    pub(super) fn put_in_force(&self, config: Config, level: &str) -> anyhow::Result<Config> {
        config.validate()?;
        logging::start(self.log_format, level, config.telemetry.otlp_endpoint.as_ref())?;
        Ok(config)
    }
}
