//! `toolwatch backup` and `toolwatch restore`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::database::{Use, with_store};
use super::settings::ConfigArgs;
use super::spooled::store_what_is_spooled;
use crate::config::expand_home;
use crate::store::check_backup;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The backup's folder
    dir: PathBuf,
    #[command(flatten)]
    settings: ConfigArgs,
}

pub(super) async fn backup(args: Args) -> anyhow::Result<ExitCode> {
    let (config, dir) = (args.settings.load_logging("warn")?, expand_home(&args.dir)?);
    with_store(&config, Use::Write, async |store| {
        store_what_is_spooled(&config, &store).await.context("the backup would lack acknowledged spans")?;
        store.back_up(&dir).await?;
        println!("Backed up to {}.", dir.display());
        Ok(())
    })
    .await
}

pub(super) async fn restore(args: Args) -> anyhow::Result<ExitCode> {
    let config = args.settings.load_logging("warn")?;
    let backup = check_backup(&expand_home(&args.dir)?)?;
    with_store(&config, Use::Create, async |store| {
        store.restore(&backup, config.retention).await?;
        println!("Restored the backup of {:.0}.", backup.taken);
        Ok(())
    })
    .await
}
