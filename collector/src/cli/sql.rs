//! `toolwatch sql`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::database::{Use, with_store};
use super::settings::ConfigArgs;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The query, in ClickHouse's SQL
    query: String,
    /// A ClickHouse output format [default: PrettyCompact on a terminal, else TabSeparated]
    #[arg(long)]
    format: Option<String>,
    #[command(flatten)]
    settings: ConfigArgs,
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let default = if io::stdout().is_terminal() { "PrettyCompact" } else { "TabSeparated" };
    let format = args.format.as_deref().unwrap_or(default);
    with_store(&args.settings.load_logging("warn")?, Use::Read, async |store| {
        match store.run_read_only(&args.query, format, &mut tokio::io::stdout()).await {
            // A reader such as `head` has seen enough.
            Err(error)
                if error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
            {
                Ok(())
            }
            result => result,
        }
    })
    .await
}
