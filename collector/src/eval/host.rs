//! Where a trial's tools are: in a live page, or only in a list.

use serde_json::Value;
use url::Url;

use super::view;
use crate::browser::{Browser, Call, Input, Page, Refusal, Settings, State};
use crate::lint::Descriptor;

/// What every trial starts from.
pub(super) enum Source<'a> {
    Page { browser: &'a Browser, url: &'a Url, state: State },
    List(&'a [Descriptor]),
}

pub(super) enum Host<'a> {
    Page(Box<Page>, &'a Url),
    List(&'a [Descriptor]),
}

impl<'a> Host<'a> {
    pub(super) async fn open(source: &Source<'a>, settings: &Settings) -> anyhow::Result<Self> {
        match *source {
            Source::List(tools) => Ok(Self::List(tools)),
            Source::Page { browser, url, ref state } => {
                let mut page = browser.page(settings, state).await?;
                page.open(url).await?;
                page.require_webmcp().await?;
                page.await_tools().await?;
                Ok(Self::Page(Box::new(page), url))
            }
        }
    }

    pub(super) async fn instructions(&mut self, settings: &Settings, language: &str) -> anyhow::Result<String> {
        let page = match self {
            Self::Page(page, _) => Some(page.ask("whereabouts", Value::Null).await?.to_string()),
            Self::List(_) => None,
        };
        Ok(view::instructions(settings.profile, language, page.as_deref()))
    }

    /// The tools on offer now. After `calls`, the page first gets the time to change them.
    pub(super) async fn tools(&mut self, after_calls: bool) -> anyhow::Result<Vec<Descriptor>> {
        match self {
            Self::List(tools) => Ok(tools.to_vec()),
            Self::Page(page, _) => {
                if after_calls {
                    page.settle().await?;
                }
                page.catch_up().await?;
                Ok(page.seen.tools.iter().map(|tool| tool.descriptor.clone()).collect())
            }
        }
    }
}

/// Calls a tool as the page has it now, if `permitted` allows that one. `None` where it does not, or the tool has gone.
pub(super) async fn call(page: &mut Page, name: &str, input: &Input, permitted: bool) -> anyhow::Result<Option<Call>> {
    page.catch_up().await?;
    // A tool that writes may have taken the name since the model was asked.
    let Some(tool) = page.seen.tool(name).filter(|tool| permitted || tool.descriptor.is_read_only()).cloned() else {
        return Ok(None);
    };
    let input = page.settings.profile.deliver(input);
    match page.call(&tool, input, None).await {
        Err(error) if error.is::<Refusal>() => Ok(None),
        other => other.map(Some),
    }
}
