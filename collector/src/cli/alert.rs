//! `toolwatch alert test`: proves the way to each destination before an outage needs it.

use std::process::ExitCode;

use anyhow::ensure;

use super::settings::ConfigArgs;
use crate::config::listener_url;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Send a test alert to every destination
    #[command(mut_args = super::settings::showing(&["admin_addr", "slack_webhook"]))]
    Test {
        /// Only to the destination of this name
        #[arg(long, value_name = "NAME")]
        destination: Option<String>,
        #[command(flatten)]
        config: ConfigArgs,
    },
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Command::Test { destination: wanted, config } = args.command;
    let config = config.load_logging("warn")?;
    let mut destinations = config.destinations()?;
    ensure!(
        !destinations.is_empty(),
        "Slack is off; set --slack-webhook, TOOLWATCH_SLACK_WEBHOOK, or `slack_webhook` or `[[destinations]]` in the config"
    );
    let names = Vec::from_iter(destinations.iter().map(|destination| destination.name.clone())).join(", ");
    destinations.retain(|destination| wanted.as_ref().is_none_or(|name| *name == destination.name));
    ensure!(!destinations.is_empty(), "--destination: there is none of that name; the destinations are {names}");

    let console = listener_url(config.console_url.as_ref(), config.admin_addr)?;
    let mut failures = Vec::new();
    for destination in &destinations {
        match crate::alerts::send_test(destination, &console).await {
            Ok(()) => println!("{} accepted the test alert.", destination.name),
            Err(error) => failures.push(format!("{} did not take the test alert: {error:#}", destination.name)),
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(ExitCode::SUCCESS)
}
