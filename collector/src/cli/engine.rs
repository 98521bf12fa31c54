//! `toolwatch engine`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::logging::{self, LogFormat};
use crate::config::{Config, expand_home};
use crate::engine::{self, Engine, Settings, Standalone};
use crate::server::Signals;

#[derive(clap::Args)]
#[command(after_help = "The user is `toolwatch`, with the password in TOOLWATCH_ENGINE_PASSWORD.")]
pub(super) struct Args {
    /// Where the engine keeps its data
    #[arg(long, env = "TOOLWATCH_DATA_DIR", value_name = "DIR", default_value_os_t = Config::default().data_dir)]
    data_dir: PathBuf,
    /// The HTTP port on 127.0.0.1
    #[arg(long, value_name = "N", default_value_t = 8123)]
    port: u16,
    /// Also listen for ClickHouse's native protocol, as a shard must
    #[arg(long, value_name = "N")]
    tcp_port: Option<u16>,
    /// The memory cap, in MiB
    #[arg(long, value_name = "N", default_value_t = Settings::default().memory_mb, value_parser = clap::value_parser!(u64).range(512..1 << 30))]
    memory_mb: u64,
    /// More ClickHouse configuration in XML, such as remote_servers
    #[arg(long, value_name = "FILE")]
    extra_config: Option<PathBuf>,
    /// Use this libchdb.so and fetch nothing
    #[arg(long, env = "TOOLWATCH_ENGINE_LIBRARY", value_name = "FILE")]
    engine_library: Option<PathBuf>,
    /// Fetch the library if it is missing, print its path and exit
    #[arg(long)]
    fetch_only: bool,
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    logging::start(LogFormat::Text, "info", None)?;
    let library = args.engine_library.as_deref().map(expand_home).transpose()?;
    let settings = Settings { library, port: args.port, memory_mb: args.memory_mb };
    if args.fetch_only {
        println!("{}", engine::library(&settings).await?.display());
        return Ok(ExitCode::SUCCESS);
    }
    let password = std::env::var("TOOLWATCH_ENGINE_PASSWORD").ok().filter(|password| !password.is_empty());
    let password =
        password.context("set TOOLWATCH_ENGINE_PASSWORD to the password that the user `toolwatch` should have")?;
    let standalone = Standalone { password: Some(password), tcp_port: args.tcp_port, extra_config: args.extra_config };
    let engine = Engine::start(&expand_home(&args.data_dir)?, &settings, standalone).await?;
    let mut signals = Signals::catch()?;
    println!("ClickHouse is listening on http://127.0.0.1:{}", engine.access.port);
    signals.wait().await;
    engine.stop().await;
    Ok(ExitCode::SUCCESS)
}
