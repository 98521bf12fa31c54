//! `toolwatch backup` and `toolwatch restore`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::ensure;

use super::database::{Use, with_store};
use super::settings::ConfigArgs;
use crate::config::{Config, expand_home};
use crate::pipeline::Errand;
use crate::spool::{OpenError, Spool};
use crate::store::{MIGRATIONS, Retention, Store, check_backup};

/// A collector that works stores a span within a few seconds.
const SPOOL_WAIT: Duration = Duration::from_secs(60);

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
        store_what_is_spooled(&config, &store).await?;
        store.back_up(&dir).await?;
        println!("Backed up to {}.", dir.display());
        Ok(())
    })
    .await
}

/// A backup must hold every span that was acknowledged before it.
async fn store_what_is_spooled(config: &Config, store: &Store) -> anyhow::Result<()> {
    let (spool, now, began) = (config.spool_dir(), jiff::Timestamp::now(), Instant::now());
    // A backup changes no table, since it may be the way back from an upgrade.
    let may_drain = store.pending(MIGRATIONS, Retention::default()).await?.is_empty();
    while spool.exists() && Spool::holds_records_from(&spool, now)? {
        ensure!(
            began.elapsed() < SPOOL_WAIT,
            "spans still wait in {}, and the backup would lack them; start the collector that wrote them, \
             or see in its log why it cannot store them",
            spool.display()
        );
        match may_drain.then(|| Errand::open(&spool, store.clone(), config.known())) {
            Some(Ok(mut errand)) => errand.empty().await?,
            Some(Err(error)) if !matches!(error.downcast_ref(), Some(OpenError::Locked)) => return Err(error),
            _ => tokio::time::sleep(Duration::from_millis(200)).await,
        }
    }
    Ok(())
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
