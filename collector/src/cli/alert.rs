//! `toolwatch alert test`: proves the way to Slack before an outage needs it.

use std::process::ExitCode;

use anyhow::Context;

use super::settings::ConfigArgs;
use crate::config::listener_url;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Send a test alert to the Slack webhook
    #[command(mut_args = super::settings::showing(&["admin_addr", "slack_webhook"]))]
    Test(ConfigArgs),
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Command::Test(config) = args.command;
    let config = config.load_logging("warn")?;
    let webhook = config
        .slack_webhook
        .as_ref()
        .context("Slack is off; set --slack-webhook, TOOLWATCH_SLACK_WEBHOOK or `slack_webhook` in the config")?;
    let console = listener_url(config.console_url.as_ref(), config.admin_addr)?;
    crate::alerts::send_test(webhook.expose(), &console).await?;
    println!("Slack accepted the test alert.");
    Ok(ExitCode::SUCCESS)
}
