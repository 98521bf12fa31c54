//! Joins the parts into a running collector, and stops them in the order that loses nothing.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpListener;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::alerts::Alerts;
use crate::config::{Config, listener_url};
use crate::engine::{Engine, Standalone};
use crate::listener::{self, Policy};
use crate::metrics::Metrics;
use crate::model::Grant;
use crate::pipeline::{Drain, Intake, Pace};
use crate::spool::Spool;
use crate::store::Store;
use crate::{admin, ingest};

/// What the drain has not stored by then waits in the spool for the next start.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);
/// A message that is on its way gets this much longer to be recorded.
const ALERTS_TIMEOUT: Duration = Duration::from_secs(3);

/// SIGTERM and Ctrl-C.
pub struct Signals(Signal, Signal);

impl Signals {
    /// From now on these signals no longer end the process by themselves.
    pub fn catch() -> std::io::Result<Self> {
        Ok(Self(signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?))
    }

    /// Waits for one.
    pub async fn wait(&mut self) {
        tokio::select! { _ = self.0.recv() => {}, _ = self.1.recv() => {} }
    }
}

/// A running collector.
pub struct Server {
    /// Where the public listener is bound.
    pub ingest_addr: SocketAddr,
    /// Where the admin listener is bound.
    pub admin_addr: SocketAddr,
    signals: Signals,
    stop_serving: CancellationToken,
    stop_draining: CancellationToken,
    ingest: JoinHandle<()>,
    drain: JoinHandle<()>,
    alerting: JoinSet<()>,
    spool: Spool,
    engine: Option<Engine>,
}

fn bind(address: SocketAddr, flag: &str) -> anyhow::Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { tokio::net::TcpSocket::new_v4() } else { tokio::net::TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(4096)
    };
    listen().with_context(|| format!("cannot listen on {address}; free that port, or choose another with {flag}"))
}

impl Server {
    /// Starts everything. An outside ClickHouse need not be up: spans wait in the spool.
    pub async fn start(config: Config) -> anyhow::Result<Self> {
        config.check_listeners()?;
        // A mistake in these is named before the engine is fetched and started.
        config.destinations()?;
        let (public, private) = Policy::both(&config.limits);

        let (spool, reader) = Spool::open(&config.spool_dir(), config.spool.max_mb << 20)
            .with_context(|| format!("cannot use the data folder {}", config.data_dir.display()))?;
        let ingest_listener = bind(config.ingest_addr, "--ingest-addr")?;
        let admin_listener = bind(config.admin_addr, "--admin-addr")?;
        let (ingest_addr, admin_addr) = (ingest_listener.local_addr()?, admin_listener.local_addr()?);
        let (store, engine) = match config.clickhouse.connection()? {
            Some((address, cluster)) => (Store::new(&address, cluster)?, None),
            None => {
                let engine = Engine::start(&config.data_dir, &config.engine, Standalone::default()).await?;
                (Store::new(&engine.access.writer_url().parse()?, None)?, Some(engine))
            }
        };
        let signals = Signals::catch()?;
        let metrics = Arc::new(Metrics::new(config.metrics, config.known(), spool.clone())?);

        let (stop_serving, stop_draining) = (CancellationToken::new(), CancellationToken::new());
        if let Some(days) = config.retention.calls_days {
            store.calls_kept.set(days);
        }
        let (drain, mut readiness) =
            Drain::new(reader, store.clone(), config.retention, config.known(), metrics.clone());
        let pace = Pace::of(spool.clone());
        let drain = tokio::spawn(drain.run(pace.clone(), stop_draining.clone()));
        let intake = Arc::new(Intake::new(spool.clone(), pace.clone(), metrics.clone(), store.calls_kept.clone()));
        let routes = ingest::router(&config, intake.clone(), metrics.clone());
        let serving = listener::serve(ingest_listener, routes, public, stop_serving.clone());
        let ingest = tokio::spawn(intake.accept_reserves(store.clone(), serving));
        // Usually the tables are there before anyone can ask for them.
        _ = timeout(Duration::from_secs(5), readiness.changed()).await;

        let console_url = listener_url(config.console_url.as_ref(), admin_addr)?;
        let (alerts, alerting) = Alerts::start(&config, console_url, store.clone(), metrics.clone(), &stop_serving)?;
        // A reader may be at any other collector.
        let company = alerts.clone();
        tokio::spawn(pace.clone().watch_while(move || company.has_company()));
        let ingest_url = listener_url(config.ingest_url.as_ref(), ingest_addr)?;
        let state = admin::State { store, alerts, config: Arc::new(config), ingest_url, grant: Grant::default() };
        // It answers until the process ends, so that the last of the drain can be watched.
        let routes = admin::router(&state, metrics, readiness, spool.clone())?;
        let routes = admin::noticing_readers(routes, pace);
        tokio::spawn(listener::serve(admin_listener, routes, private, CancellationToken::new()));

        tracing::info!(ingest = %format!("http://{ingest_addr}"), admin = %format!("http://{admin_addr}"), "listening");
        Ok(Self {
            ingest_addr,
            admin_addr,
            signals,
            stop_serving,
            stop_draining,
            ingest,
            drain,
            alerting,
            spool,
            engine,
        })
    }

    /// Runs until SIGTERM or Ctrl-C; then finishes requests, drains the spool and stops the engine.
    pub async fn run_until_signal(mut self) -> anyhow::Result<()> {
        tokio::select! {
            () = self.signals.wait() => {}
            ended = &mut self.drain => anyhow::bail!("the drain ended: {ended:?}"),
            ended = &mut self.ingest => anyhow::bail!("the ingest listener ended: {ended:?}"),
            // A collector that no longer alerts must not look healthy.
            ended = self.alerting.join_next() => anyhow::bail!("an alert task ended: {ended:?}"),
        }
        tracing::info!("stopping");
        self.stop_serving.cancel();
        self.ingest.await?;
        self.spool.seal().await;
        self.stop_draining.cancel();
        if timeout(DRAIN_TIMEOUT, &mut self.drain).await.is_err() {
            tracing::warn!("some spans stay in the spool until the next start");
            self.drain.abort();
        }
        _ = timeout(ALERTS_TIMEOUT, self.alerting.join_all()).await;
        if let Some(engine) = self.engine {
            engine.stop().await;
        }
        tracing::info!("stopped");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(flavor = "multi_thread")]
    async fn a_panic_in_an_alert_task_ends_the_collector() {
        let (folder, any) = (tempfile::tempdir().unwrap(), SocketAddr::from(([127, 0, 0, 1], 0)));
        let mut config =
            Config { data_dir: folder.path().into(), ingest_addr: any, admin_addr: any, ..Config::default() };
        let closed = TcpListener::bind(any).await.unwrap().local_addr().unwrap();
        config.clickhouse = toml::from_str(&format!("url = 'http://{closed}'")).unwrap();
        let mut server = Server::start(config).await.unwrap();
        server.alerting.spawn(async { panic!("a fault of ours") });
        let ended = timeout(Duration::from_secs(60), server.run_until_signal()).await.expect("it ran on");
        assert!(ended.unwrap_err().to_string().contains("a fault of ours"));
    }
}
