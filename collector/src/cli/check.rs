//! `toolwatch check`: the command line of the browser check.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use url::Url;

use super::browser::{BrowserArgs, web_address};
use super::gate::GateArgs;
use super::output::ReportFile;
use crate::browser::{Profile, language_tag};
use crate::check::{self, Destination, Options};
use crate::config::{self, Secret};
use crate::scenario::Scenario;
use crate::text::progress;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The page to open
    #[arg(value_parser = web_address)]
    url: Url,
    /// Whose rules apply
    #[arg(long, value_enum, default_value = "meta")]
    profile: Profile,
    /// The browser's language, such as de or pt-BR
    #[arg(long, value_name = "TAG", value_parser = language_tag)]
    language: Option<String>,
    /// Also call this tool with derived inputs, although it is not marked readOnlyHint
    #[arg(long = "call", value_name = "TOOL", value_delimiter = ',')]
    named_tools: Vec<String>,
    /// A YAML or JSON file of steps to run
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    browser: BrowserArgs,
    /// Send the scenario's calls to this collector, under the environment "synthetic"
    #[arg(long, value_name = "URL", value_parser = web_address, requires = "scenario")]
    endpoint: Option<Url>,
    /// The app to file those calls under [default: the one that the page's SDK names, else the URL's host]
    #[arg(long, requires = "endpoint")]
    app: Option<String>,
    /// The app's ingest key
    #[arg(long, env = "TOOLWATCH_KEY", hide_env_values = true)]
    key: Option<Secret>,
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let key = args.key.map(|key| key.expose().to_owned());
    let GateArgs { strict, ignored, json, junit } = args.gate;
    let junit = ReportFile::at(junit.as_deref())?;
    let report = check::run(&Options {
        url: args.url,
        launch: args.browser.launch(),
        settings: args.browser.settings(args.profile, args.language),
        ignored,
        named_tools: args.named_tools,
        scenario: args.scenario.as_deref().map(read_scenario).transpose()?.unwrap_or_default(),
        destination: args.endpoint.map(|endpoint| Destination { endpoint, app: args.app, key }),
    })
    .await?;

    junit.map(|file| file.write(&report.junit(strict))).transpose()?;
    if json && let Some(warning) = report.nothing_called_warning() {
        progress(&warning);
    }
    let text = if json { serde_json::to_string_pretty(&report)? + "\n" } else { report.render() };
    std::io::stdout().write_all(text.as_bytes())?;
    if !report.problems.is_empty() {
        bail!(report.problems.join("; "));
    }
    Ok(ExitCode::from(u8::from(report.fails(strict))))
}

fn read_scenario(path: &Path) -> anyhow::Result<Scenario> {
    Scenario::parse(&config::read_text(path)?, path).with_context(|| path.display().to_string())
}
