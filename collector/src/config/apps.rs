//! `[apps.NAME]`: who may send spans.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::model::Device;

/// Where a missed deadline spends the error budget, unless an app says otherwise.
pub const DEFAULT_DEADLINE_DEVICES: [Device; 1] = [Device::Glasses];

/// One app.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct App {
    /// Its public keys: several while one is being replaced.
    pub keys: Vec<String>,
    /// The origins of its pages. `https://*.shop.example` covers subdomains, and `*` any origin.
    pub origins: Vec<String>,
    /// The device classes on which a missed deadline spends the error budget.
    pub deadline_devices: Vec<Device>,
    /// Tools that get their own metric series even when the cap is reached.
    pub tools: BTreeSet<String>,
    /// Environments that do.
    pub environments: BTreeSet<String>,
    /// Whether arguments, results and prompts from other SDKs are stored.
    pub keep_content: bool,
    /// The app's rate limit.
    pub spans_per_second: NonZeroU32,
    /// The rate limit of each client address, which may be a backend or a proxy before many visitors.
    pub client_spans_per_second: NonZeroU32,
}

impl Default for App {
    fn default() -> Self {
        Self {
            keys: Vec::new(),
            origins: Vec::new(),
            deadline_devices: DEFAULT_DEADLINE_DEVICES.into(),
            tools: BTreeSet::new(),
            environments: ["production".to_owned()].into(),
            keep_content: false,
            spans_per_second: const { NonZeroU32::new(20_000).unwrap() },
            client_spans_per_second: const { NonZeroU32::new(5_000).unwrap() },
        }
    }
}

impl App {
    /// Whether a page with this `Origin` header may use the app's keys.
    pub fn allows_origin(&self, origin: &str) -> bool {
        self.origins.iter().any(|allowed| match allowed.trim_end_matches('/').split_once('*') {
            Some((before, after)) => origin.strip_prefix(before).is_some_and(|rest| rest.ends_with(after)),
            None => allowed.trim_end_matches('/') == origin,
        })
    }
}

pub(super) fn validate(apps: &BTreeMap<String, App>) -> anyhow::Result<()> {
    let mut owners = BTreeMap::new();
    for (name, app) in apps {
        ensure!(!app.keys.is_empty(), "apps.{name}.keys is empty; add a public key, such as keys = [\"pk_{name}_1\"]");
        for key in &app.keys {
            let is_plain =
                !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
            ensure!(is_plain, "apps.{name}.keys: a key may hold only letters, digits and _ - .");
            if let Some(other) = owners.insert(key, name).filter(|other| *other != name) {
                bail!("apps.{name} and apps.{other} share a key; give each app its own");
            }
        }
        for origin in &app.origins {
            check_origin(origin).with_context(|| format!("apps.{name}.origins"))?;
        }
    }
    Ok(())
}

fn check_origin(origin: &str) -> anyhow::Result<()> {
    if origin == "*" {
        return Ok(());
    }
    ensure!(origin.contains("://"), "{origin:?} has no scheme; write \"https://{origin}\"");
    let plain = origin.trim_end_matches('/').replacen("://*.", "://", 1);
    ensure!(!plain.contains('*'), "{origin:?}: a * can only stand for subdomains, as in \"https://*.shop.example\"");
    let parsed = Url::parse(&plain).with_context(|| format!("{origin:?} is not an origin"))?.origin();
    let sent = parsed.ascii_serialization();
    let mended = if origin.contains("://*.") { sent.replacen("://", "://*.", 1) } else { sent.clone() };
    ensure!(!parsed.is_tuple() || sent == plain, "{origin:?} is not how browsers send an origin; write {mended:?}");
    Ok(())
}
