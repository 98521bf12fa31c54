//! `toolwatch check`: tries a web app's tools in a real browser, as the glasses would.
//!
//! - Outcomes come from the SDK, injected into the page, and findings from `lint`.
//! - Only read-only tools, and those that the user names, get derived inputs.
//! - Every wait is bounded, and the browser ends with the check however the check ends.

mod browser;
mod call;
mod devtools;
mod inputs;
mod judge;
mod observed;
mod page;
mod probe;
mod record;
mod report;
mod scenario;
mod steps;
mod survey;
mod synthetic;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::anyhow;
use serde::Serialize;
use tokio::signal::unix::{SignalKind, signal};
use url::Url;

use self::browser::Browser;
use self::page::Page;
pub use self::report::Report;
pub use self::scenario::Scenario;
pub use self::synthetic::Destination;
use crate::lint::printable;

/// Whose rules apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    /// Meta Ray-Ban Display, emulated from Meta's documents
    Meta,
    /// Desktop Chrome: no deadline, and none of Meta's limits
    Chrome,
}

/// What to check, and how.
pub struct Options {
    /// The page to open.
    pub url: Url,
    /// Whose rules apply.
    pub profile: Profile,
    /// Whether to throttle the CPU and the network to the glasses' budget.
    pub slow: bool,
    /// Tools that may get derived inputs although they are not marked read-only.
    pub named_tools: Vec<String>,
    /// Steps to run before the derived inputs.
    pub scenario: Scenario,
    /// The browser's executable; found on `PATH` if unset.
    pub browser: Option<PathBuf>,
    /// The browser's user data directory; a temporary one if unset.
    pub user_data_dir: Option<PathBuf>,
    /// How long a page may take to load, and a call where the profile has no deadline.
    pub timeout: Duration,
    /// How long a tool may take to appear or to go.
    pub wait: Duration,
    /// The collector that gets the scenario's calls.
    pub destination: Option<Destination>,
}

/// Runs a check. An error means that it could not run; faults of the app are in the report.
pub async fn run(options: &Options) -> anyhow::Result<Report> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;

    let mut browser = Browser::spawn(options.browser.as_deref(), options.user_data_dir.as_deref())?;
    let result = tokio::select! {
        result = examine(&mut browser, options) => result,
        _ = interrupt.recv() => Err(anyhow!("interrupted")),
        _ = terminate.recv() => Err(anyhow!("terminated")),
        _ = hangup.recv() => Err(anyhow!("the terminal closed")),
    };
    browser.close().await;
    result
}

async fn examine(browser: &mut Browser, options: &Options) -> anyhow::Result<Report> {
    let mut page = Page::new(browser.connect().await?, options).await?;
    let mut report = Report::new(options, &page.browser_version);

    progress(&format!("opening {} in {}", options.url, page.browser_version));
    page.open(&options.url).await?;
    page.require_webmcp().await?;
    page.await_tools().await?;
    let first_load = survey::FirstLoad::of(&mut page).await?;

    steps::run(&mut page, &mut report).await?;
    if let Some(destination) = &options.destination {
        match destination.send(options, &report.calls, page.seen.app.as_ref()).await {
            Ok(count) => progress(&format!("sent {count} scenario calls to the collector")),
            Err(error) => report.problems.push(format!("{error:#}")),
        }
    }
    probe::run(&mut page, &mut report).await?;
    survey::registrations(&page.seen, &mut report);
    if options.profile == Profile::Meta {
        survey::without_webmcp(&mut page, &first_load, &mut report).await?;
    }
    survey::transport(&first_load.url, &mut report);
    Ok(report)
}

/// Progress goes to standard error, which leaves standard output to the report.
fn progress(line: &str) {
    eprintln!("{}", printable(line));
}
