//! The settings: their keys, defaults and checks.

mod apps;
mod secret;
mod sections;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use url::Url;

pub use apps::{App, DEFAULT_DEADLINE_DEVICES};
pub use secret::Secret;
pub use sections::{ClickHouse, Limits, SpoolSettings, Telemetry};

use crate::{alerts, engine, metrics, store};

const MIN_TOKEN_LENGTH: usize = 16;

/// Everything that can be set. Each field is a key of the TOML file.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Holds the spool, the alert state and the embedded engine's data.
    pub data_dir: PathBuf,
    /// Where the public listener binds.
    pub ingest_addr: SocketAddr,
    /// Where the console, the API and the metrics are served.
    pub admin_addr: SocketAddr,
    /// Guards the admin listener.
    pub admin_token: Option<Secret>,
    /// The address at which people open the console, for links in alerts.
    pub console_url: Option<Url>,
    /// The address at which pages reach the public listener, for the script tag.
    pub ingest_url: Option<Url>,
    /// Turns on the built-in Slack alerts.
    pub slack_webhook: Option<Secret>,
    /// Proxies whose `X-Forwarded-For` is believed.
    #[serde(deserialize_with = "sections::networks")]
    pub trusted_proxies: Vec<IpNet>,
    /// An outside ClickHouse, in place of the embedded one.
    pub clickhouse: ClickHouse,
    /// The embedded ClickHouse.
    pub engine: engine::Settings,
    /// How long data is kept.
    pub retention: store::Retention,
    /// The queue on disk.
    pub spool: SpoolSettings,
    /// Bounds on the public listener.
    pub limits: Limits,
    /// Bounds on metric labels.
    pub metrics: metrics::Caps,
    /// Traces of the collector itself.
    pub telemetry: Telemetry,
    /// The apps that may send spans. With none, any may.
    pub apps: BTreeMap<String, App>,
    /// Alert thresholds and mutes.
    pub alerts: alerts::Settings,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            data_dir: "toolwatch-data".into(),
            ingest_addr: (Ipv4Addr::LOCALHOST, 4318).into(),
            admin_addr: (Ipv4Addr::LOCALHOST, 9464).into(),
            admin_token: None,
            console_url: None,
            ingest_url: None,
            slack_webhook: None,
            trusted_proxies: Vec::new(),
            clickhouse: ClickHouse::default(),
            engine: engine::Settings::default(),
            retention: store::Retention::default(),
            spool: SpoolSettings::default(),
            limits: Limits::default(),
            metrics: metrics::Caps::default(),
            telemetry: Telemetry::default(),
            apps: BTreeMap::new(),
            alerts: alerts::Settings::default(),
        }
    }
}

/// A UTF-8 file's text, less any byte order mark.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.trim_start_matches('\u{FEFF}').to_owned())
}

/// Where a listener is reached: as configured, or else at the address that it is bound to.
pub fn listener_url(configured: Option<&Url>, mut bound: SocketAddr) -> anyhow::Result<Url> {
    if bound.ip().is_unspecified() {
        bound.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    Ok(configured.cloned().map_or_else(|| format!("http://{bound}").parse(), Ok)?)
}

impl Config {
    /// Reads a TOML file.
    pub fn from_file(path: &Path) -> anyhow::Result<Self> {
        let text = read_text(path)?;
        // The parser's own report quotes the line and the value, which may be a secret.
        toml::from_str(&text).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = text.bytes().take(start).filter(|byte| *byte == b'\n').count();
            let key = text.lines().nth(line).and_then(|line| line.split_once('='));
            // On a line that is not `key = value`, what comes before an `=` may be part of a secret.
            let is_key = |key: &&str| key.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
            let key = key.map(|(key, _)| key.trim()).filter(is_key).map(|key| format!(" ({key})")).unwrap_or_default();
            let cause = match error.message().rsplit_once(", expected ") {
                Some((found, expected)) if found.starts_with("invalid type") => {
                    format!("wrong type; expected {expected}")
                }
                _ => error.message().to_owned(),
            };
            anyhow!("{}, line {}{key}: {cause}", path.display(), line + 1)
        })
    }

    /// Refuses settings that cannot work.
    pub fn validate(&self) -> anyhow::Result<()> {
        apps::validate(&self.apps)?;
        self.clickhouse.connection()?;
        for (key, value, least, most) in [
            ("retention.calls_days", self.retention.calls_days.into(), 1, 7300),
            ("retention.rollups_days", self.retention.rollups_days.into(), 1, 7300),
            ("spool.max_mb", self.spool.max_mb, 1, 1 << 30),
            ("engine.memory_mb", self.engine.memory_mb, 512, 1 << 30),
            ("limits.max_connections", self.limits.max_connections as u64, 1, 1 << 20),
            ("limits.request_timeout, in ms,", self.limits.request_timeout.as_millis() as u64, 100, 600_000),
        ] {
            ensure!((least..=most).contains(&value), "{key} is {value}; it must be from {least} to {most}");
        }
        let is_web = |url: &Url| matches!(url.scheme(), "http" | "https");
        ensure!(
            self.slack_webhook
                .as_ref()
                .is_none_or(|webhook| Url::parse(webhook.expose()).is_ok_and(|url| is_web(&url))),
            "slack_webhook is not an http or https URL; copy the whole address from Slack"
        );
        // `host:4318` parses, as a URL whose scheme is `host`.
        for (key, url) in [
            ("console_url", &self.console_url),
            ("ingest_url", &self.ingest_url),
            ("telemetry.otlp_endpoint", &self.telemetry.otlp_endpoint),
        ] {
            ensure!(url.as_ref().is_none_or(is_web), "{key} must begin with http:// or https://");
        }
        self.alerts.validate(&Vec::from_iter(self.apps.keys().map(String::as_str)))
    }

    /// Refuses to put a listener where it would be open to anyone.
    pub fn check_exposure(&self) -> anyhow::Result<()> {
        if self.apps.is_empty() && !self.ingest_addr.ip().is_loopback() {
            bail!(
                "ingest_addr {} is not loopback, and with no app configured anyone could write to it; \
                 add an [apps.NAME] section with keys and origins to the file given by --config",
                self.ingest_addr
            );
        }
        match &self.admin_token {
            None if !self.admin_addr.ip().is_loopback() => bail!(
                "admin_addr {} is not loopback, so it needs a token; set admin_token or TOOLWATCH_ADMIN_TOKEN",
                self.admin_addr
            ),
            Some(token) if token.expose().len() < MIN_TOKEN_LENGTH => {
                bail!("admin_token is too easy to guess; use at least {MIN_TOKEN_LENGTH} random characters")
            }
            _ => Ok(()),
        }
    }
}
