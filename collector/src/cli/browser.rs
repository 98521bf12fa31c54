//! The browser's options, which `check` and `eval` share.

use std::path::PathBuf;
use std::time::Duration;

use url::Url;

use crate::browser::{Launch, Profile, Settings};

#[derive(clap::Args)]
pub(super) struct BrowserArgs {
    /// Throttle the CPU and the network to the glasses' budget
    #[arg(long)]
    slow: bool,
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
}

impl BrowserArgs {
    pub(super) fn launch(&self) -> Launch {
        Launch { executable: self.browser.clone(), user_data_dir: self.user_data_dir.clone() }
    }

    pub(super) fn settings(&self, profile: Profile, language: Option<String>) -> Settings {
        let allowance = if self.slow { 6 } else { 1 };
        Settings {
            profile,
            language,
            slow: self.slow,
            timeout: self.timeout.unwrap_or(Duration::from_secs(20) * allowance),
            wait: self.wait.unwrap_or(Duration::from_secs(5) * allowance),
        }
    }
}

pub(super) fn web_address(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected an address that starts with https:// or http://")
}

pub(super) fn time_limit(text: &str) -> anyhow::Result<Duration> {
    let limit = humantime::parse_duration(text)?;
    anyhow::ensure!(limit <= Duration::from_secs(3600), "at most 1h");
    Ok(limit)
}
