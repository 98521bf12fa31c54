//! `toolwatch migrate`.

use std::process::ExitCode;

use super::database::{Use, with_store};
use super::settings::ConfigArgs;
use crate::store::MIGRATIONS;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print the statements, and run none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    settings: ConfigArgs,
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = args.settings.load_logging("warn")?;
    with_store(&config, if args.dry_run { Use::Write } else { Use::Create }, async |store| {
        if args.dry_run {
            let steps = store.pending(MIGRATIONS, config.retention).await?;
            for step in &steps {
                println!("-- To {}:\n\n{};\n", step.purpose, step.statements.join(";\n\n"));
            }
            if steps.is_empty() {
                println!("-- The tables are up to date.");
            }
        } else {
            for step in store.migrate(MIGRATIONS, config.retention).await? {
                println!("Done: {}.", step.purpose);
            }
            println!("The tables are up to date.");
        }
        Ok(())
    })
    .await
}
