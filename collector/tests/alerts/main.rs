//! Alerts and dashboards, against the real binary, ClickHouse, Prometheus and Alertmanager.
//! Slack, PagerDuty and Grafana have stand-ins.
#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod built_in;
mod changes;
mod collectors;
mod destinations;
mod endings;
mod files;
mod goal_month;
mod goals;
mod grafana;
mod grafana_stand_in;
mod liveness;
mod month;
mod panels;
mod prometheus;
mod receiver;
mod scenarios;
mod services;
mod silences;
mod traffic;
