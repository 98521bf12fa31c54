//! Drives Chromium, for `check` and `eval`: opens pages as a host would show them, and calls their tools.
//!
//! - Outcomes come from the shipped SDK, which runs in every page before the page's own scripts.
//! - Pages are independent, so several can be in use at once.
//! - Every wait is bounded, and the browser ends with the work however the work ends.

mod call;
mod devtools;
mod observed;
mod page;
mod process;
mod record;
mod settings;
mod state;

use anyhow::anyhow;
use tokio::signal::unix::{SignalKind, signal};

pub(crate) use self::call::{Call, Cancel, End, Input};
use self::devtools::Connection;
pub(crate) use self::devtools::Refusal;
pub(crate) use self::observed::{Crash, Objection, Observed, Tool};
pub(crate) use self::page::{LoadError, NoWebMcp, Page};
use self::process::Process;
pub(crate) use self::settings::{Launch, Profile, Settings, language_tag};
pub(crate) use self::state::State;

/// A running browser.
pub(crate) struct Browser {
    connection: Connection,
}

impl Browser {
    /// Starts a browser, and ends it when `work` ends or a signal comes.
    pub(crate) async fn run<T>(
        launch: &Launch,
        work: impl AsyncFnOnce(&Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        let mut hangup = signal(SignalKind::hangup())?;

        let mut process = Process::spawn(launch)?;
        let result = tokio::select! {
            result = async { work(&Self { connection: process.connect().await? }).await } => result,
            _ = interrupt.recv() => Err(anyhow!("interrupted")),
            _ = terminate.recv() => Err(anyhow!("terminated")),
            _ = hangup.recv() => Err(anyhow!("the terminal closed")),
        };
        process.close().await;
        result
    }

    /// A blank page that starts with the cookies and storage that `state` names.
    pub(crate) async fn page(&self, settings: &Settings, state: &State) -> anyhow::Result<Page> {
        Page::new(&self.connection, settings, state).await
    }
}
