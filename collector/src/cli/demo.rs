//! `toolwatch demo`: a collector with its own data, a sample app and a simulated fleet.

use std::net::{Ipv4Addr, SocketAddr};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::settings::ConfigArgs;
use crate::config::{Config, listen_address};
use crate::demo;
use crate::server::{Server, Signals};
use crate::store::Periods;

const APP_PORT: u16 = 4600;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    /// Where to serve the sample app [default: 127.0.0.1:4600, or a free port if that is taken]
    #[arg(long, env = "TOOLWATCH_APP_ADDR", value_name = "ADDR", value_parser = listen_address)]
    app_addr: Option<SocketAddr>,
    /// How much of the simulated fleet's past to send first
    #[arg(long, default_value = "24h", value_parser = crate::duration::parse, value_name = "DURATION")]
    history: Duration,
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = args.config.put_in_force(apart_from_the_world(args.config.read()?)?, "info")?;
    let calls_days = config.retention.applied_to(Periods::DEFAULT)?.calls_days;
    anyhow::ensure!(
        args.history <= Duration::from_secs(u64::from(calls_days) * 86_400),
        "--history is longer than the {calls_days} days for which calls are kept"
    );
    let data_dir = config.data_dir.clone();
    let listener = match args.app_addr {
        Some(addr) => TcpListener::bind(addr).await,
        None => TcpListener::bind(&[APP_PORT, 0].map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)))[..]).await,
    }
    .context("cannot serve the sample app; choose another --app-addr")?;
    let app = listener.local_addr()?;

    let server = Server::start(config).await?;
    let ingest = format!("http://{}", server.ingest_addr);
    let console = format!("http://{}", server.admin_addr);
    // The fleet stops at the signal itself, or it would go on sending to a listener that has closed.
    let (stop, mut signals) = (CancellationToken::new(), Signals::catch()?);
    demo::start(listener, &ingest, &console, &data_dir, args.history, stop.clone())?;
    tokio::spawn(async move {
        signals.wait().await;
        stop.cancel();
    });
    println!(
        "
Toolwatch is running a demo. Ctrl-C stops it.

  Console      {console}/
  Sample app   http://{app}/
  Metrics      {console}/metrics

The apps named simulated-* are a simulated fleet. A bad release is rolling out to it:
watch book_table fail. Calls that you make in the sample app appear under sample-app.

Alerts show in the console, and are sent to nobody.
Demo data is kept apart from real data. To query it:
  toolwatch sql --data-dir {data_dir:?} \"SELECT tool, sum(weight) FROM calls GROUP BY tool\"
"
    );
    server.run_until_signal().await?;
    Ok(ExitCode::SUCCESS)
}

/// Takes only the settings named here, none of which leads to real data, a person or another service.
/// A setting that is added later is therefore left out.
fn apart_from_the_world(config: Config) -> anyhow::Result<Config> {
    anyhow::ensure!(
        config.ingest_addr.ip().is_loopback(),
        "the demo takes spans without a key, so --ingest-addr must be on loopback, not {}",
        config.ingest_addr
    );
    Ok(Config {
        data_dir: config.data_dir.join("demo"),
        ingest_addr: config.ingest_addr,
        admin_addr: config.admin_addr,
        admin_token: config.admin_token,
        tokens: config.tokens,
        admin_auth: config.admin_auth,
        engine: config.engine,
        retention: config.retention,
        past_alerts: true,
        goals: demo::goals()?,
        ..Config::default()
    })
}
