//! `toolwatch serve`.

use std::process::ExitCode;

use super::preflight;
use super::settings::ConfigArgs;
use crate::server::Server;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    settings: ConfigArgs,
    /// Check the settings, and what they name on this machine, and exit
    #[arg(long)]
    check: bool,
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = args.settings.load()?;
    if args.check {
        preflight::check(&config).await?;
        println!("# The settings are valid. With the defaults filled in, they are:\n{}", toml::to_string(&config)?);
    } else {
        Server::start(config).await?.run_until_signal().await?;
    }
    Ok(ExitCode::SUCCESS)
}
