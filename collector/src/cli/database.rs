//! How a command opens the stored data, with or without a running collector.

use std::process::ExitCode;

use crate::config::Config;
use crate::engine::{Access, Engine, Standalone};
use crate::store::Store;

/// What a command may do with the embedded ClickHouse.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Read,
    Write,
    /// Also to make it, where the data folder has none.
    Create,
}

/// Runs `work` on the outside server, on a running collector's engine, or on one started for it.
pub(super) async fn with_store(
    config: &Config,
    purpose: Use,
    work: impl AsyncFnOnce(Store) -> anyhow::Result<()>,
) -> anyhow::Result<ExitCode> {
    let embedded = |access: &Access| {
        Store::new(&if purpose == Use::Read { access.reader_url() } else { access.writer_url() }.parse()?, None)
    };
    if let Some((address, cluster)) = config.clickhouse.connection()? {
        work(Store::new(&address, cluster)?).await?;
    } else if (purpose != Use::Create || has_engine(config))
        && let Some(access) = Engine::running(&config.data_dir)?
    {
        work(embedded(&access)?).await?;
    } else {
        let engine = Engine::start(&config.data_dir, &config.engine, Standalone::default()).await?;
        let result = work(embedded(&engine.access)?).await;
        engine.stop().await;
        result?;
    }
    Ok(ExitCode::SUCCESS)
}

fn has_engine(config: &Config) -> bool {
    config.data_dir.join("engine").exists()
}
