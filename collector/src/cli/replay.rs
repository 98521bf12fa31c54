//! `toolwatch replay`.

use std::process::ExitCode;

use super::database::{Use, with_store};
use super::settings::ConfigArgs;
use crate::pipeline::{Errand, Replayed};
use crate::spool::SetAside;

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if ClickHouse still refuses some spans.")]
pub(super) struct Args {
    #[command(flatten)]
    settings: ConfigArgs,
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = args.settings.load_logging("error")?;
    let spool = config.spool_dir();
    anyhow::ensure!(spool.is_dir(), "{} holds no spool; name the collector's --data-dir", config.data_dir.display());
    let mut replayed = Replayed::default();
    with_store(&config, Use::Write, async |store| {
        // In a spool of its own, since a collector may be using the other.
        let mut errand = Errand::open(&spool.join("replay"), store, config.known())?;
        replayed = errand.replay(&SetAside::of(&spool, u64::MAX)).await?;
        Ok(())
    })
    .await?;
    let Replayed { stored, refused, damaged } = replayed;
    println!("Stored {stored} spans.");
    if refused > 0 {
        println!("ClickHouse still refuses {refused}. They stay set aside.");
    }
    if damaged > 0 {
        println!("{damaged} files hold damaged bytes, which cannot be replayed. Delete them when you have seen them.");
    }
    Ok(ExitCode::from(u8::from(refused > 0)))
}
