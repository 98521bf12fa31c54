//! Alerts and dashboards, against the real binary, ClickHouse, Prometheus and Alertmanager.
//! Slack and Grafana have stand-ins.
#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod agreement;
mod built_in;
mod escalation;
mod files;
mod grafana;
mod grafana_stand_in;
mod incidents;
mod liveness;
mod panels;
mod prometheus;
mod scenarios;
mod services;
mod slack;
mod traffic;
