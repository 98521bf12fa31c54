//! `toolwatch erase`.

use std::process::ExitCode;

use clap::builder::NonEmptyStringValueParser;

use super::database::{Use, with_store};
use super::settings::ConfigArgs;
use super::spooled::store_what_is_spooled;
use crate::store::{MIGRATIONS, Retention, Subject};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub(super) struct Args {
    /// A browser session's id
    #[arg(long, group = "subject", value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    session: Option<String>,
    /// A user's id, as given to setUser or sent as user.id
    #[arg(long, group = "subject", value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    user: Option<String>,
    #[command(flatten)]
    settings: ConfigArgs,
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let subject = args.user.map_or_else(|| Subject::Session(args.session.unwrap_or_default()), Subject::User);
    let config = args.settings.load_logging("warn")?;
    with_store(&config, Use::Write, async |store| {
        anyhow::ensure!(store.schema_version().await? > 0, "the database holds no Toolwatch tables; check its name");
        store.migrate(MIGRATIONS, Retention::default()).await?;
        // A user's spans lead to what their sessions sent before they signed in, so those in the spool are needed too.
        if matches!(subject, Subject::User(_))
            && let Err(error) = store_what_is_spooled(&config, &store).await
        {
            tracing::warn!("calls from before the user signed in may remain: {error:#}");
        }
        println!("Erased {} spans.", store.erase(&subject).await?);
        Ok(())
    })
    .await
}
