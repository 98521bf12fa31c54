//! `toolwatch alert test`: proves the way to Slack before an outage needs it.

use std::process::ExitCode;

use anyhow::Context;

use super::export::console_url;
use super::settings::ConfigArgs;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Send a test alert to the Slack webhook
    Test(ConfigArgs),
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Command::Test(config) = args.command;
    let config = config.load_logging("warn")?;
    let webhook = config
        .slack_webhook
        .as_ref()
        .context("Slack is off; set --slack-webhook, TOOLWATCH_SLACK_WEBHOOK or `slack_webhook` in the config")?;
    crate::alerts::send_test(webhook.expose(), &console_url(&config)?).await?;
    println!("Slack accepted the test alert.");
    Ok(ExitCode::SUCCESS)
}
