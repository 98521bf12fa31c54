//! For the commands that must see every span that was acknowledged before them.

use std::time::{Duration, Instant};

use anyhow::ensure;

use crate::config::Config;
use crate::pipeline::Errand;
use crate::spool::{OpenError, Spool};
use crate::store::{MIGRATIONS, Retention, Store};

/// A collector that works stores a span well within this time.
const SPOOL_WAIT: Duration = Duration::from_secs(60);

/// Waits for the collector to store what it has acknowledged so far, or does so itself if none runs.
pub(super) async fn store_what_is_spooled(config: &Config, store: &Store) -> anyhow::Result<()> {
    let (spool, now, began) = (config.spool_dir(), jiff::Timestamp::now(), Instant::now());
    // It changes no table, since a backup may be the way back from an upgrade.
    let may_drain = store.pending(MIGRATIONS, Retention::default()).await?.is_empty();
    while spool.exists() && Spool::holds_records_from(&spool, now)? {
        ensure!(
            began.elapsed() < SPOOL_WAIT,
            "spans still wait in {}; start the collector that wrote them, \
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
