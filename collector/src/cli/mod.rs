//! The command line.

mod alert;
mod backup;
mod browser;
mod check;
mod database;
mod demo;
mod engine;
mod erase;
mod eval;
mod export;
mod gate;
mod lint;
mod logging;
mod migrate;
mod output;
mod preflight;
mod replay;
mod serve;
mod settings;
mod silence;
mod sourcemaps;
mod spooled;
mod sql;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::settings::{OF_THE_DATA, showing};
use crate::engine::{CHILD_ARGUMENT, run_child};

/// Production monitoring for WebMCP tools.
#[derive(Parser)]
#[command(name = "toolwatch", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the collector
    Serve(serve::Args),
    /// Run the collector with a sample app and simulated traffic
    #[command(mut_args = showing(&["data_dir", "ingest_addr", "admin_addr", "admin_token", "engine_library", "log_format"]))]
    Demo(demo::Args),
    /// Run a read-only query on the stored data
    #[command(mut_args = showing(OF_THE_DATA))]
    Sql(sql::Args),
    /// Delete one browser session's or one user's data
    #[command(mut_args = showing(OF_THE_DATA))]
    Erase(erase::Args),
    /// Create or update the tables, and apply the retention that is set
    #[command(mut_args = showing(OF_THE_DATA))]
    Migrate(migrate::Args),
    /// Copy the stored data to a folder; collectors may keep running
    #[command(mut_args = showing(OF_THE_DATA))]
    Backup(backup::Args),
    /// Put a backup into a new data folder or database
    #[command(mut_args = showing(OF_THE_DATA))]
    Restore(backup::Args),
    /// Store the spans that were set aside
    #[command(mut_args = showing(OF_THE_DATA))]
    Replay(replay::Args),
    /// Write Grafana dashboards and alerts, or Prometheus rules
    #[command(mut_args = showing(&["admin_addr", "clickhouse_url"]))]
    Export(export::Args),
    /// Try the way to Slack, PagerDuty or a webhook
    Alert(alert::Args),
    /// Keep an app or a tool from paging for a time
    Silence(silence::Args),
    /// Manage the source maps that stacks are resolved through
    Sourcemaps(sourcemaps::Args),
    /// Find faults in a file of tool descriptors
    Lint(lint::Args),
    /// Try a web app's tools in Chrome, as the glasses would
    Check(check::Args),
    /// Ask whether a model picks the right tool, in each profile and language
    Eval(eval::Args),
    /// Run the embedded ClickHouse alone
    Engine(engine::Args),
}

/// Runs the command that the process was given. One that cannot run exits with 2.
pub fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn run() -> anyhow::Result<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == CHILD_ARGUMENT) {
        return run_child(arguments).map(|()| ExitCode::SUCCESS);
    }
    let command = Cli::parse().command;
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in a fraction of aws-lc's time")]
    let provider = rustls::crypto::ring::default_provider();
    _ = provider.install_default();
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(async {
        match command {
            Command::Serve(args) => serve::run(args).await,
            Command::Demo(args) => demo::run(args).await,
            Command::Sql(args) => sql::run(args).await,
            Command::Erase(args) => erase::run(args).await,
            Command::Migrate(args) => migrate::run(args).await,
            Command::Backup(args) => backup::backup(args).await,
            Command::Restore(args) => backup::restore(args).await,
            Command::Replay(args) => replay::run(args).await,
            Command::Export(args) => export::run(args).await,
            Command::Alert(args) => alert::run(args).await,
            Command::Silence(args) => silence::run(args).await,
            Command::Sourcemaps(args) => sourcemaps::run(args).await,
            Command::Lint(args) => lint::run(args).await,
            Command::Check(args) => check::run(args).await,
            Command::Eval(args) => eval::run(args).await,
            Command::Engine(args) => engine::run(args).await,
        }
    });
    runtime.shutdown_timeout(std::time::Duration::from_secs(2));
    logging::flush();
    result
}
