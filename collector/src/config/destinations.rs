//! `[[destinations]]`: where the collector sends alerts.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use url::Url;

use super::alerts::{check_app, web_url};
use super::secret::Secret;
use crate::rules::{Scope, Severity};

/// The name of the destination that `slack_webhook` makes.
pub const SLACK_WEBHOOK_NAME: &str = "slack";
const PAGERDUTY_URL: &str = "https://events.pagerduty.com/v2/enqueue";

/// The service that a destination speaks to.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Service {
    /// An incoming webhook.
    Slack,
    /// The Events API v2.
    PagerDuty,
    /// Any server that takes Toolwatch's own JSON.
    Webhook,
}

/// One entry of `[[destinations]]`, as it is written.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct DestinationSettings {
    name: String,
    kind: Service,
    url: Option<Secret>,
    url_env: Option<String>,
    key: Option<Secret>,
    key_env: Option<String>,
    #[serde(default)]
    severity: Severity,
    app: Option<String>,
    environment: Option<String>,
    tool: Option<String>,
}

/// A destination with its secrets at hand. It has no `Debug`, as its URL is one of them.
#[derive(Clone)]
pub struct Destination {
    /// What collectors, receipts and metrics know it by.
    pub name: String,
    /// What it speaks.
    pub service: Service,
    /// Where messages are posted.
    pub url: Url,
    /// PagerDuty's routing key, or a webhook's bearer token.
    pub key: Option<Secret>,
    /// The least that it takes.
    pub severity: Severity,
    /// What it takes incidents about.
    pub scope: Scope,
}

impl DestinationSettings {
    fn scope(&self) -> Scope {
        Scope { app: self.app.clone(), environment: self.environment.clone(), tool: self.tool.clone() }
    }

    fn resolve(&self, variable: &impl Fn(&str) -> Option<String>) -> Result<Destination> {
        let url = Secret::from_either("url", &self.url, &self.url_env, variable)?;
        let key = Secret::from_either("key", &self.key, &self.key_env, variable)?;
        match self.kind {
            Service::PagerDuty => ensure!(key.is_some(), "set `key` or `key_env` to PagerDuty's integration key"),
            Service::Slack => ensure!(key.is_none(), "Slack takes no key; its webhook's `url` is the secret"),
            Service::Webhook => {}
        }
        let default = (self.kind == Service::PagerDuty).then(|| Secret::from(PAGERDUTY_URL.to_owned()));
        let url =
            web_url(&url.or(default).context("set `url` or `url_env`")?).context("url: not an http or https URL")?;
        Ok(Destination {
            name: self.name.clone(),
            service: self.kind,
            url,
            key,
            severity: self.severity,
            scope: self.scope(),
        })
    }
}

/// Refuses names and scopes that cannot work. Secrets are left alone, as commands that send nothing run without them.
pub(super) fn validate(entries: &[DestinationSettings], has_slack_webhook: bool, apps: &[&str]) -> Result<()> {
    for (index, entry) in entries.iter().enumerate() {
        let (key, name) = (format!("destinations[{index}]"), &entry.name);
        ensure!(!name.trim().is_empty(), "{key}.name is empty");
        ensure!(entries[..index].iter().all(|other| other.name != *name), "{key}.name: {name:?} is used twice");
        ensure!(
            !has_slack_webhook || name != SLACK_WEBHOOK_NAME,
            "{key}.name: {name:?} is the name of the destination that slack_webhook makes; choose another"
        );
        check_app(&key, &entry.scope(), apps)?;
    }
    Ok(())
}

/// Every destination, with `variable` to read the environment.
pub(super) fn resolve(
    entries: &[DestinationSettings],
    slack_webhook: Option<&Secret>,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Vec<Destination>> {
    let slack = slack_webhook.map(|webhook| {
        Ok(Destination {
            name: SLACK_WEBHOOK_NAME.to_owned(),
            service: Service::Slack,
            url: web_url(webhook).context("slack_webhook is not an http or https URL")?,
            key: None,
            severity: Severity::Warning,
            scope: Scope::default(),
        })
    });
    let listed = entries
        .iter()
        .map(|entry| entry.resolve(&variable).with_context(|| format!("the destination {:?}", entry.name)));
    slack.into_iter().chain(listed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(entries: &str) -> Result<Vec<Destination>> {
        let entries: Vec<DestinationSettings> =
            format!("all = {entries}").parse::<toml::Table>()?["all"].clone().try_into()?;
        validate(&entries, true, &["shop"])?;
        resolve(&entries, None, |name| (name == "SET").then(|| "s3cret\n".to_owned()))
    }

    #[test]
    fn a_key_comes_from_the_environment_and_pagerduty_has_its_url() {
        let [pager] = &load("[{ name = 'pager', kind = 'pagerduty', key_env = 'SET' }]").unwrap()[..] else { panic!() };
        assert_eq!((pager.url.as_str(), pager.key.as_ref().unwrap().expose()), (PAGERDUTY_URL, "s3cret"));
    }

    #[test]
    fn a_destination_that_cannot_work_is_refused_with_the_cause_and_no_secret() {
        for (entries, cause) in [
            ("[{ name = 'a', kind = 'pagerduty' }]", "integration key"),
            ("[{ name = 'a', kind = 'pagerduty', key_env = 'UNSET' }]", "UNSET is not set"),
            ("[{ name = 'a', kind = 'pagerduty', key_env = 's3cret' }]", "that it names is not set"),
            ("[{ name = 'a', kind = 'pagerduty', key = 's3cret', key_env = 'SET' }]", "not both"),
            ("[{ name = 'a', kind = 'webhook' }]", "set `url`"),
            ("[{ name = 'a', kind = 'webhook', url_env = 'SET' }]", "not an http or https URL"),
            ("[{ name = 'a', kind = 'slack', key = 's3cret' }]", "takes no key"),
            ("[{ name = 'a', kind = 'email' }]", "pagerduty"),
            ("[{ name = 'a', kind = 'slack', app = 'shpo' }]", "not under [apps]"),
            ("[{ name = 'a', kind = 'slack' }, { name = 'a', kind = 'slack' }]", "used twice"),
            ("[{ name = 'slack', kind = 'slack' }]", "slack_webhook makes"),
        ] {
            let error = format!("{:#}", load(entries).err().unwrap());
            assert!(error.contains(cause) && !error.contains("s3cret"), "{entries}: {error}");
        }
    }
}
