//! Alerts and dashboards, against the real binary, ClickHouse, Prometheus and Alertmanager. Only Slack is a stand-in.
#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod agreement;
mod built_in;
mod files;
mod grafana;
mod panels;
mod prometheus;
mod scenarios;
mod services;
mod slack;
