//! `toolwatch sql` and `toolwatch erase`: commands that open the stored data, with or without a
//! running collector.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::settings::ConfigArgs;
use crate::engine::{Access, Engine, Standalone};
use crate::store::Store;

#[derive(clap::Args)]
pub(super) struct SqlArgs {
    /// The query, in ClickHouse's SQL
    query: String,
    /// A ClickHouse output format [default: PrettyCompact on a terminal, else TabSeparated]
    #[arg(long)]
    format: Option<String>,
    #[command(flatten)]
    settings: ConfigArgs,
}

#[derive(clap::Args)]
pub(super) struct EraseArgs {
    /// The browser session's id
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    session: String,
    #[command(flatten)]
    settings: ConfigArgs,
}

/// Runs `work` on the outside server, on a running collector's engine, or on one started for it.
async fn with_store(
    settings: &ConfigArgs,
    user: fn(&Access) -> String,
    work: impl AsyncFnOnce(Store) -> anyhow::Result<()>,
) -> anyhow::Result<ExitCode> {
    let config = settings.load_logging("warn")?;
    let embedded = |access: &Access| Store::new(&user(access).parse()?, None);
    if let Some((address, cluster)) = config.clickhouse.connection()? {
        work(Store::new(&address, cluster)?).await?;
    } else if let Some(access) = Engine::running(&config.data_dir)? {
        work(embedded(&access)?).await?;
    } else {
        let engine = Engine::start(&config.data_dir, &config.engine, Standalone::default()).await?;
        let result = work(embedded(&engine.access)?).await;
        engine.stop().await;
        result?;
    }
    Ok(ExitCode::SUCCESS)
}

pub(super) async fn sql(args: SqlArgs) -> anyhow::Result<ExitCode> {
    let default = if io::stdout().is_terminal() { "PrettyCompact" } else { "TabSeparated" };
    let format = args.format.as_deref().unwrap_or(default);
    with_store(&args.settings, Access::reader_url, async |store| {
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

pub(super) async fn erase(args: EraseArgs) -> anyhow::Result<ExitCode> {
    with_store(&args.settings, Access::writer_url, async |store| {
        println!("Erased {} spans.", store.erase_session(&args.session).await?);
        Ok(())
    })
    .await
}
