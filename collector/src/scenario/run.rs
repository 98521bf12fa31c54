//! Takes steps in a page.

use anyhow::{Context, bail, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::expectation::readings;
use super::saved::{self, Saved};
use super::step::Step;
use crate::browser::{Call, Page, Tool};
use crate::text::excerpt;

/// What may not stand in one segment of an address.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// How one step went.
pub(crate) struct Taken {
    pub(crate) failure: Option<String>,
    /// The call that it made, even if that was not as expected.
    pub(crate) call: Option<Call>,
    /// Whether it failed because its tool was not registered.
    pub(crate) tool_missing: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("the tool is not registered at {url}, which offers {offered:?}")]
struct Missing {
    url: String,
    offered: Vec<String>,
}

/// Takes steps one after the other, and keeps the values that they save.
pub(crate) struct Runner<'a> {
    /// Addresses are relative to this one.
    base: &'a Url,
    pub(crate) saved: Saved,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(base: &'a Url) -> Self {
        Self { base, saved: Saved::default() }
    }

    pub(crate) async fn take(&mut self, page: &mut Page, step: &Step) -> Taken {
        let mut call = None;
        let error = self.attempt(page, step, &mut call).await.err();
        if let (Some(_), Step::Call { save, .. }) = (&error, step) {
            self.saved.0.extend(save.keys().map(|name| (name.clone(), None)));
        }
        let tool_missing = error.as_ref().is_some_and(anyhow::Error::is::<Missing>);
        Taken { failure: error.map(|error| format!("{error:#}")), call, tool_missing }
    }

    async fn attempt(&mut self, page: &mut Page, step: &Step, made: &mut Option<Call>) -> anyhow::Result<()> {
        let wait = page.settings.wait;
        match step {
            Step::Open(address) => page.open(&self.address(address)?).await?,
            Step::Go(route) => drop(page.ask("go", json!(self.address(route)?)).await?),
            Step::Click(selector) => {
                self.require(selector)?;
                let end = Instant::now() + wait;
                while page.ask("click", json!(self.saved.fill_text(selector))).await? != true {
                    ensure!(Instant::now() < end, "no element matches");
                    page.settle().await?;
                }
            }
            Step::Present(tool) => return await_tool(page, tool).await.map(drop),
            Step::Gone(tool) => {
                ensure!(
                    page.until(wait, |seen| seen.tool(tool).is_none()).await?,
                    "the tool is still registered at {}, so the wearer is offered it after its screen \
                     has gone. Abort its registration when the screen closes",
                    page.seen.url
                );
                return Ok(());
            }
            Step::Call { tool, input, expect, save } => {
                self.require(&Value::from(input.clone()).to_string())?;
                let input = input.iter().map(|(name, value)| (name.clone(), self.saved.fill(value))).collect();
                let tool = await_tool(page, tool).await?;
                let input = page.settings.profile.deliver(&input);
                let call = made.insert(page.call(&tool, input, None).await?);
                expect.verify(call, &self.saved)?;
                let readings = readings(&call.result);
                for (name, path) in save {
                    let Some(value) = readings.iter().rev().find_map(|reading| saved::at(reading, path)) else {
                        bail!("the result has no {path} to save: {}", excerpt(&call.result.to_string()));
                    };
                    self.saved.0.insert(name.clone(), Some(value.clone()));
                }
                return Ok(());
            }
        }
        page.settle().await
    }

    /// A step never runs with a reference in place of its value.
    fn require(&self, text: &str) -> anyhow::Result<()> {
        match self.saved.lacking(text) {
            Some(name) => bail!("it needs ${{{name}}}, which an earlier step failed to get"),
            None => Ok(()),
        }
    }

    /// A saved value is one part of an address, unless it is all of it.
    fn address(&self, written: &str) -> anyhow::Result<Url> {
        self.require(written)?;
        let whole = written.starts_with("${") && written.find('}') == Some(written.len() - 1);
        let escape: fn(&str) -> String =
            if whole { str::to_owned } else { |part: &str| utf8_percent_encode(part, RESERVED).to_string() };
        let address = self.base.join(&self.saved.fill_with(written, escape)).context("that is not an address")?;
        ensure!(!whole || matches!(address.scheme(), "http" | "https"), "the saved value is not a web address");
        Ok(address)
    }
}

async fn await_tool(page: &mut Page, name: &str) -> anyhow::Result<Tool> {
    page.until(page.settings.wait, |seen| seen.tool(name).is_some()).await?;
    page.seen.tool(name).cloned().ok_or_else(|| {
        let offered = page.seen.tools.iter().map(|tool| tool.descriptor.name.clone()).collect();
        Missing { url: page.seen.url.clone(), offered }.into()
    })
}
