//! The config file's smaller tables.

use std::time::Duration;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Secret;
use crate::store::{Address, Cluster};

/// `[clickhouse]`
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClickHouse {
    /// `http://user:password@host:8123/database`.
    pub url: Option<Secret>,
    /// The name of the cluster to spread the tables over.
    pub cluster: Option<String>,
    /// Whether a cluster's tables are replicated. They are, unless `nodes` is set.
    pub replicated: Option<bool>,
    /// Every server's URL, for a cluster that has no Keeper and so no `ON CLUSTER`.
    pub nodes: Vec<Secret>,
}

impl ClickHouse {
    /// The outside server and its cluster, or `None` for the embedded engine.
    pub fn connection(&self) -> anyhow::Result<Option<(Address, Option<Cluster>)>> {
        let replicated = self.replicated.unwrap_or(self.nodes.is_empty());
        ensure!(
            self.cluster.is_some() || (self.nodes.is_empty() && self.replicated != Some(true)),
            "clickhouse.nodes and clickhouse.replicated need clickhouse.cluster"
        );
        ensure!(
            self.nodes.is_empty() || !replicated,
            "replicated tables are created ON CLUSTER; remove clickhouse.nodes"
        );
        let Some(url) = &self.url else {
            ensure!(self.cluster.is_none(), "clickhouse.cluster needs clickhouse.url or --clickhouse-url");
            return Ok(None);
        };
        let nodes = self
            .nodes
            .iter()
            .map(|node| node.expose().parse())
            .collect::<Result<_, _>>()
            .context("clickhouse.nodes")?;
        let cluster = self.cluster.clone().map(|name| Cluster { name, replicated, nodes });
        Ok(Some((url.expose().parse().context("clickhouse.url (--clickhouse-url)")?, cluster)))
    }
}

/// `[spool]`
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpoolSettings {
    /// The most that the spool may hold, in MiB.
    pub max_mb: u64,
}

impl Default for SpoolSettings {
    fn default() -> Self {
        Self { max_mb: 8192 }
    }
}

/// `[limits]`
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Open connections to the public listener.
    pub max_connections: usize,
    /// The largest body, as sent and once unzipped, in MiB.
    pub max_request_mb: usize,
    /// The most spans in a request.
    pub max_spans: usize,
    /// The time allowed for a request's headers, and again for its body.
    #[serde(with = "crate::duration")]
    pub request_timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_connections: 2048, max_request_mb: 32, max_spans: 20_000, request_timeout: Duration::from_secs(10) }
    }
}

/// `[telemetry]`
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Telemetry {
    /// The base URL of an OTLP/HTTP backend for the collector's own traces.
    pub otlp_endpoint: Option<Url>,
}
