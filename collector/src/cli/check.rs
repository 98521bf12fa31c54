//! `toolwatch check`: the command line of the browser check.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use url::Url;

use crate::check::{self, Destination, Options, Profile, Scenario};
use crate::config::{self, Secret};
use crate::lint;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The page to open
    #[arg(value_parser = web_address)]
    url: Url,
    /// Whose rules apply
    #[arg(long, value_enum, default_value = "meta")]
    profile: Profile,
    /// Throttle the CPU and the network to the glasses' budget
    #[arg(long)]
    slow: bool,
    /// Also call this tool with derived inputs, although it is not marked readOnlyHint
    #[arg(long = "call", value_name = "TOOL", value_delimiter = ',')]
    named_tools: Vec<String>,
    /// A YAML or JSON file of steps to run
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Chrome or Chromium [default: the first on PATH]
    #[arg(long, env = "TOOLWATCH_BROWSER", value_name = "PATH")]
    browser: Option<PathBuf>,
    /// A browser profile to use, for an app that needs a sign-in
    #[arg(long, value_name = "DIR")]
    user_data_dir: Option<PathBuf>,
    /// How long a page may take to load, and a call under the chrome profile [default: 20s; 2m with --slow]
    #[arg(long, value_name = "TIME", value_parser = time_limit)]
    timeout: Option<Duration>,
    /// How long a tool may take to appear or to go [default: 5s; 30s with --slow]
    #[arg(long, value_name = "TIME", value_parser = time_limit)]
    wait: Option<Duration>,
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
    let allowance = if args.slow { 6 } else { 1 };
    let key = args.key.map(|key| key.expose().to_owned());
    let report = check::run(&Options {
        url: args.url,
        profile: args.profile,
        slow: args.slow,
        named_tools: args.named_tools,
        scenario: args.scenario.as_deref().map(read_scenario).transpose()?.unwrap_or_default(),
        browser: args.browser,
        user_data_dir: args.user_data_dir,
        timeout: args.timeout.unwrap_or(Duration::from_secs(20) * allowance),
        wait: args.wait.unwrap_or(Duration::from_secs(5) * allowance),
        destination: args.endpoint.map(|endpoint| Destination { endpoint, app: args.app, key }),
    })
    .await?;

    let text = if args.json { serde_json::to_string_pretty(&report)? + "\n" } else { report.render() };
    std::io::stdout().write_all(text.as_bytes())?;
    if !report.problems.is_empty() {
        bail!(report.problems.join("; "));
    }
    Ok(ExitCode::from(u8::from(lint::has_errors(&report.findings))))
}

fn read_scenario(path: &Path) -> anyhow::Result<Scenario> {
    Scenario::parse(&config::read_text(path)?, path).with_context(|| path.display().to_string())
}

fn web_address(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected an address that starts with https:// or http://")
}

fn time_limit(text: &str) -> anyhow::Result<Duration> {
    let limit = humantime::parse_duration(text)?;
    anyhow::ensure!(limit <= Duration::from_secs(3600), "at most 1h");
    Ok(limit)
}
