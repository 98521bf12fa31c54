//! `toolwatch export`: dashboards and alert rules, with the configured thresholds.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::settings::ConfigArgs;
use crate::alerts::export;
use crate::config::listener_url;

#[derive(clap::Args)]
pub(super) struct Args {
    /// What to write files for
    target: Target,
    /// The folder to write to. Files of an earlier export are replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    config: ConfigArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// Dashboards, data sources, alert rules and a Slack contact point
    Grafana,
    /// Alert rules and an Alertmanager config for Slack
    Prometheus,
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = args.config.load_logging("warn")?;
    let files = match args.target {
        Target::Grafana => {
            let is_https = config.clickhouse.connection()?.is_some_and(|(address, _)| address.is_https());
            export::grafana(&config.alerts, config.console_url.as_ref(), is_https)?
        }
        Target::Prometheus => {
            export::prometheus(&config.alerts, &listener_url(config.console_url.as_ref(), config.admin_addr)?)?
        }
    };
    for file in files {
        let path = args.out.join(&file.path);
        let folder = path.parent().unwrap_or(&args.out);
        tokio::fs::create_dir_all(folder)
            .await
            .with_context(|| format!("cannot create the folder {}", folder.display()))?;
        tokio::fs::write(&path, file.text).await.with_context(|| format!("cannot write {}", path.display()))?;
        println!("{}", path.display());
    }
    Ok(ExitCode::SUCCESS)
}
