//! Alerts.
#![allow(missing_docs)]

#[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
pub struct Settings {}

impl Settings {
    pub fn validate(&self) -> anyhow::Result<()> {
        Ok(())
    }
}

pub struct Context {
    pub settings: Settings,
    pub store: crate::store::Store,
    pub metrics: std::sync::Arc<crate::metrics::Metrics>,
    pub data_dir: std::path::PathBuf,
    pub slack_webhook: Option<String>,
    pub console_url: url::Url,
}

#[derive(Clone, serde::Serialize)]
pub struct Firing {
    pub rule: String,
    pub app: String,
    pub environment: String,
    pub tool: String,
    pub summary: String,
    pub since: jiff::Timestamp,
}

#[derive(Clone)]
pub struct Alerts;

impl Alerts {
    pub fn start(_: Context, _: tokio_util::sync::CancellationToken) -> anyhow::Result<Self> {
        Ok(Self)
    }

    pub fn firing(&self) -> Vec<Firing> {
        Vec::new()
    }
}

pub fn runbooks_html() -> String {
    String::new()
}
