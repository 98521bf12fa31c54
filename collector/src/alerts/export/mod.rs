//! The rules and the dashboards as files for Grafana, Prometheus and Alertmanager.

mod annotations;
mod cells;
mod dashboard;
mod file;
mod grafana;
mod prometheus;
mod promql;

pub use self::file::File;
pub use self::grafana::grafana;
pub use self::prometheus::prometheus;
