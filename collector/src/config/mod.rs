//! The settings: their keys, defaults and checks.

mod alerts;
mod apps;
mod destinations;
mod file;
mod goals;
mod listeners;
mod secret;
mod sections;
mod tokens;
mod typed;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use url::Url;

pub use alerts::AlertSettings;
pub use apps::{App, DEFAULT_DEADLINE_DEVICES};
pub use destinations::{Destination, DestinationSettings, SLACK_WEBHOOK_NAME, Service};
pub use file::read_text;
pub use goals::Goal;
pub use listeners::{AdminAuth, listener_url};
pub use secret::Secret;
pub use sections::{ClickHouse, Limits, SpoolSettings, Telemetry};
pub use tokens::{Token, TokenSettings};
pub use typed::{expand_home, listen_address, refuse_placeholder};

use crate::{engine, lint, metrics, store};

/// Everything that can be set. Each field is a key of the TOML file.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Holds the spool, the alert state and the embedded engine's data.
    pub data_dir: PathBuf,
    /// Where the public listener binds.
    #[serde(deserialize_with = "typed::address")]
    pub ingest_addr: SocketAddr,
    /// Where the console, the API and the metrics are served.
    #[serde(deserialize_with = "typed::address")]
    pub admin_addr: SocketAddr,
    /// May do everything on the admin listener.
    pub admin_token: Option<Secret>,
    /// Who signs people in where there is no token.
    pub admin_auth: AdminAuth,
    /// The address at which people open the console, for links in alerts.
    pub console_url: Option<Url>,
    /// The address at which pages reach the public listener, for the script tag.
    pub ingest_url: Option<Url>,
    /// One Slack destination that takes every alert.
    pub slack_webhook: Option<Secret>,
    /// Proxies whose `X-Forwarded-For` is believed.
    #[serde(deserialize_with = "typed::networks")]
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
    /// Not a key. The demo sends its past all at once, and its alerts must count that past as its tables do.
    #[serde(skip)]
    pub past_alerts: bool,
    /// Traces of the collector itself.
    pub telemetry: Telemetry,
    /// The apps that may send spans. With none, any may.
    pub apps: BTreeMap<String, App>,
    /// The findings that the console and the API leave out, by app.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ignore_findings: BTreeMap<String, Vec<lint::Ignored>>,
    /// What agents should get done.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub goals: Vec<Goal>,
    /// Alert thresholds and mutes.
    pub alerts: AlertSettings,
    /// Where alerts are sent, besides `slack_webhook`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub destinations: Vec<DestinationSettings>,
    /// Who else may use the admin listener, and for what.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<TokenSettings>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            data_dir: "toolwatch-data".into(),
            ingest_addr: (Ipv4Addr::LOCALHOST, 4318).into(),
            admin_addr: (Ipv4Addr::LOCALHOST, 9464).into(),
            admin_token: None,
            admin_auth: AdminAuth::default(),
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
            past_alerts: false,
            telemetry: Telemetry::default(),
            apps: BTreeMap::new(),
            ignore_findings: BTreeMap::new(),
            goals: Vec::new(),
            alerts: AlertSettings::default(),
            destinations: Vec::new(),
            tokens: Vec::new(),
        }
    }
}

impl Config {
    /// Reads a TOML file.
    pub fn from_file(path: &Path) -> anyhow::Result<Self> {
        file::read(path)
    }

    /// Whether an app's team has accepted a finding.
    pub fn ignores(&self, app: &str, finding: &lint::Finding) -> bool {
        self.ignore_findings.get(app).is_some_and(|ignored| ignored.iter().any(|each| each.covers(finding)))
    }

    /// Where the spool is.
    pub fn spool_dir(&self) -> PathBuf {
        self.data_dir.join("spool")
    }

    /// The tools and environments of each app that no cap may leave out.
    pub fn known(&self) -> BTreeMap<String, metrics::Known> {
        let known = |app: &App| metrics::Known { tools: app.tools.clone(), environments: app.environments.clone() };
        self.apps.iter().map(|(name, app)| (name.clone(), known(app))).collect()
    }

    /// Every destination, with its secrets read from the environment.
    pub fn destinations(&self) -> anyhow::Result<Vec<Destination>> {
        destinations::resolve(&self.destinations, self.slack_webhook.as_ref(), |name| std::env::var(name).ok())
    }

    /// Every token, `admin_token` included, with its secret read from the environment.
    pub fn tokens(&self) -> anyhow::Result<Vec<Token>> {
        tokens::resolve(&self.tokens, self.admin_token.as_ref(), |name| std::env::var(name).ok())
    }

    /// Refuses settings that cannot work.
    pub fn validate(&self) -> anyhow::Result<()> {
        apps::validate(&self.apps)?;
        goals::validate(&self.goals, &Vec::from_iter(self.apps.keys().map(String::as_str)))?;
        self.clickhouse.connection()?;
        self.retention.applied_to(store::Periods::DEFAULT)?;
        for (key, value, least, most) in [
            ("spool.max_mb", self.spool.max_mb, 1, 1 << 30),
            ("engine.memory_mb", self.engine.memory_mb, 512, 1 << 30),
            ("limits.max_connections", self.limits.max_connections as u64, 1, 1 << 20),
            ("limits.max_request_mb", self.limits.max_request_mb as u64, 1, 1024),
            ("limits.max_spans", self.limits.max_spans as u64, 1, 1_000_000),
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
        let apps = Vec::from_iter(self.apps.keys().map(String::as_str));
        destinations::validate(&self.destinations, self.slack_webhook.is_some(), &apps)?;
        tokens::validate(&self.tokens, &apps)?;
        self.alerts.validate(&apps)
    }
}
