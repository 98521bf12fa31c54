//! What `toolwatch demo` adds to a running collector: a sample app and a simulated fleet.
//!
//! Both reach the collector through its ingest listener, as real apps do. Every simulated record
//! has `toolwatch.simulated` on its resource, and an app name that starts with `simulated-`.

mod export;
mod fleet;
mod sample_app;
mod scenario;
mod visit;

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::export::Exporter;
use self::fleet::Fleet;

/// Serves the sample app on `listener` and runs the fleet until `stop` is cancelled.
///
/// `ingest` and `console` are the collector's base URLs, with no slash at the end.
pub(crate) fn start(
    listener: TcpListener,
    ingest: &str,
    console: &str,
    data_dir: &Path,
    history: Duration,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    let fleet = Fleet::new(history, data_dir.join("simulated-until"))?;
    let (sender, receiver) = mpsc::channel();
    let router = sample_app::router(ingest, console, sender);
    tokio::spawn(axum::serve(listener, router).into_future());

    let ingest = ingest.to_owned();
    std::thread::Builder::new().name("fleet".to_owned()).spawn(move || match Exporter::new(&ingest) {
        Ok(exporter) => fleet.run(exporter, &receiver, &stop),
        Err(error) => tracing::error!(error = format!("{error:#}"), "the simulated fleet cannot start"),
    })?;
    Ok(())
}

/// The simulated fleet's goals.
pub fn goals() -> anyhow::Result<Vec<crate::config::Goal>> {
    Ok(scenario::Scenario::load()?.goals)
}
