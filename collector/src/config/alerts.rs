//! The `[alerts]` section of the config, and which threshold it gives to which tool.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use url::Url;

use super::secret::Secret;
use crate::rules::{Kind, Level, Rule, Scope, Threshold};

/// A loose target times a burn factor passes 100%, which no share of failures could reach.
const HIGHEST_BURN_RATIO: f64 = 0.9;

/// The `[alerts]` section of the config.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AlertSettings {
    /// The time between two passes of the judge.
    #[serde(with = "crate::duration")]
    pub interval: Duration,
    /// How long a tripped rule must have found health before it lets go.
    #[serde(with = "crate::duration")]
    pub resolve_after: Duration,
    /// How long an incident must have been a mere warning for a relapse to be news. `None` announces no escalation.
    #[serde(with = "or_never")]
    pub escalate_after: Option<Duration>,
    /// Requested while the collector runs. Whoever has it can keep the watcher quiet.
    heartbeat_url: Option<Secret>,
    target: f64,
    rules: BTreeMap<Rule, Tuning>,
    mute: Vec<Scope>,
    overrides: Vec<Override>,
}

impl Default for AlertSettings {
    fn default() -> Self {
        Self {
            interval: Duration::from_secs(5),
            resolve_after: Duration::from_secs(60),
            escalate_after: Some(Duration::from_secs(10 * 60)),
            heartbeat_url: None,
            target: 0.99,
            rules: BTreeMap::new(),
            mute: Vec::new(),
            overrides: Vec::new(),
        }
    }
}

/// A duration, or the word `never`.
mod or_never {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Duration;

    const NEVER: &str = "never";

    pub(super) fn serialize<S: Serializer>(time: &Option<Duration>, serializer: S) -> Result<S::Ok, S::Error> {
        match time {
            Some(time) => crate::duration::serialize(time, serializer),
            None => serializer.serialize_str(NEVER),
        }
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
        let text = String::deserialize(deserializer)?;
        let time = (!text.trim().eq_ignore_ascii_case(NEVER)).then(|| crate::duration::parse(&text)).transpose();
        time.map_err(|error| D::Error::custom(format!(r#"{error}, nor "{NEVER}""#)))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Tuning {
    enabled: Option<bool>,
    min_count: Option<u32>,
    min_visits: Option<u32>,
    ratio: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Override {
    app: Option<String>,
    environment: Option<String>,
    tool: Option<String>,
    target: Option<f64>,
    #[serde(default)]
    rules: BTreeMap<Rule, Tuning>,
}

impl Override {
    fn scope(&self) -> Scope {
        Scope { app: self.app.clone(), environment: self.environment.clone(), tool: self.tool.clone() }
    }
}

impl AlertSettings {
    /// Refuses values that could never work, naming the key. `apps` are the names under `[apps]`.
    pub fn validate(&self, apps: &[&str]) -> Result<()> {
        ensure!(
            (Duration::from_millis(100)..=Duration::from_secs(60)).contains(&self.interval),
            "alerts.interval: must be from 100ms to 1m, or a short outage could pass between two looks"
        );
        ensure!(
            self.heartbeat_url.as_ref().is_none_or(|url| web_url(url).is_some()),
            "alerts.heartbeat_url: not an http or https URL"
        );
        check_tuning("alerts", Some(self.target), &self.rules)?;
        for (index, scope) in self.mute.iter().enumerate() {
            ensure!(*scope != Scope::default(), "alerts.mute[{index}]: name an app, an environment or a tool to mute");
            check_app(&format!("alerts.mute[{index}]"), scope, apps)?;
        }
        for (index, entry) in self.overrides.iter().enumerate() {
            let (key, scope) = (format!("alerts.overrides[{index}]"), entry.scope());
            ensure!(scope != Scope::default(), "{key}: name the app, environment or tool that it applies to");
            check_app(&key, &scope, apps)?;
            check_tuning(&key, entry.target, &entry.rules)?;
            for rule in entry.rules.keys() {
                ensure!(
                    scope.reaches(rule.definition().kind.level()),
                    "{key}.rules.{}: this rule watches more than the override names; set it under [alerts.rules]",
                    rule.name()
                );
            }
        }
        Ok(())
    }

    /// The URL to request while the collector runs.
    pub fn heartbeat_url(&self) -> Option<Url> {
        self.heartbeat_url.as_ref().and_then(web_url)
    }

    /// Whether no rule may fire for `subject`.
    pub fn mutes(&self, subject: &Scope) -> bool {
        self.mute.iter().any(|scope| scope.contains(subject))
    }

    /// The share of `subject`'s calls that should not fail.
    pub fn target(&self, subject: &Scope) -> f64 {
        self.targets().find(|(scope, _)| scope.contains(subject)).map_or(self.target, |(_, target)| target)
    }

    /// Each target and what it applies to. The first that applies holds, and the last applies to everything.
    pub fn targets(&self) -> impl Iterator<Item = (Scope, f64)> {
        let overrides = self.overrides.iter().rev().filter_map(|entry| Some((entry.scope(), entry.target?)));
        overrides.chain([(Scope::default(), self.target)])
    }

    /// The threshold of `rule` for `subject`, or `None` where it is muted or off. Later overrides win, key by key.
    pub fn threshold(&self, rule: Rule, subject: &Scope) -> Option<Threshold> {
        if self.mutes(subject) {
            return None;
        }
        let definition = rule.definition();
        let (mut threshold, mut enabled) = (definition.default, true);
        let overrides = self.overrides.iter().filter(|entry| entry.scope().contains(subject));
        for rules in std::iter::once(&self.rules).chain(overrides.map(|entry| &entry.rules)) {
            if let Some(tuning) = rules.get(&rule) {
                enabled = tuning.enabled.unwrap_or(enabled);
                threshold.min_count = tuning.min_count.unwrap_or(threshold.min_count);
                threshold.min_visits = tuning.min_visits.unwrap_or(threshold.min_visits);
                threshold.ratio = tuning.ratio.unwrap_or(threshold.ratio);
            }
        }
        if let Kind::Burn { factor, .. } = definition.kind {
            threshold.ratio = ((factor * (1.0 - self.target(subject)) * 1e9).round() / 1e9).min(HIGHEST_BURN_RATIO);
        }
        threshold.min_visits = threshold.min_visits.min(threshold.min_count);
        enabled.then_some(threshold)
    }

    /// The scopes within which `rule` is muted or has keys of its own.
    pub fn scopes_that_tune(&self, rule: Rule) -> impl Iterator<Item = Scope> {
        let tuned = self.overrides.iter().filter(move |entry| entry.rules.contains_key(&rule));
        tuned.map(Override::scope).chain(self.mute.iter().cloned())
    }
}

/// A secret as a URL, if it is one that can be requested.
pub(super) fn web_url(secret: &Secret) -> Option<Url> {
    Url::parse(secret.expose()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// With no app configured, any name may arrive.
pub(super) fn check_app(key: &str, scope: &Scope, apps: &[&str]) -> Result<()> {
    if let Some(app) = &scope.app {
        ensure!(!app.is_empty(), "{key}.app is empty; name an app, or leave the key out to match any");
        ensure!(
            apps.is_empty() || apps.contains(&app.as_str()),
            "{key}.app: {app:?} is not under [apps], so this would match nothing; the apps are {}",
            apps.join(", ")
        );
    }
    Ok(())
}

fn check_tuning(key: &str, target: Option<f64>, rules: &BTreeMap<Rule, Tuning>) -> Result<()> {
    if let Some(target) = target {
        ensure!(target > 0.0 && target < 1.0, "{key}.target: {target} is not between 0 and 1; write 0.99 for 99%");
    }
    for (rule, tuning) in rules {
        let key = format!("{key}.rules.{}", rule.name());
        ensure!(tuning.min_count != Some(0), "{key}.min_count: must be at least 1");
        let definition = rule.definition();
        let kind = definition.kind;
        ensure!(
            kind != Kind::Streak || tuning.min_count.is_none_or(|count| count <= Kind::LONGEST_STREAK),
            "{key}.min_count: must be at most {}",
            Kind::LONGEST_STREAK
        );
        if let Some(visits) = tuning.min_visits {
            ensure!(kind.level() == Level::Tool, "{key}.min_visits: only rules about a tool count visits");
            ensure!(kind != Kind::Relapse, "{key}.min_visits: this rule counts no visits; set its `min_count`");
            ensure!(visits > 0, "{key}.min_visits: must be at least 1");
        }
        if let Some(ratio) = tuning.ratio {
            ensure!(
                !matches!(kind, Kind::Burn { .. }),
                "{key}.ratio: a burn rule takes its ratio from `target`; set that"
            );
            ensure!(definition.default.ratio > 0.0, "{key}.ratio: this rule has no ratio; set its `min_count`");
            ensure!(
                ratio > 0.0 && ratio <= 1.0,
                "{key}.ratio: {ratio} is not above 0 and at most 1; write 0.5 for 50%"
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(text: &str) -> Result<AlertSettings> {
        let settings: AlertSettings = toml::from_str(text)?;
        settings.validate(&["a", "b"])?;
        Ok(settings)
    }

    #[test]
    fn no_rule_asks_for_more_visits_than_calls() {
        let visits = |text| settings(text).unwrap().threshold(Rule::ToolDown, &Scope::default()).unwrap().min_visits;
        assert_eq!(visits(""), 3);
        assert_eq!(visits("rules.tool_down.min_count = 2"), 2);
        assert_eq!(visits("rules.tool_down.min_visits = 50"), 10);
    }

    #[test]
    fn a_loose_target_still_leaves_a_burn_that_can_fire() {
        let ratio = |text| settings(text).unwrap().threshold(Rule::FastBurn, &Scope::default()).unwrap().ratio;
        assert_eq!(ratio(""), 0.144);
        assert_eq!(ratio("target = 0.9"), 0.9);
    }

    #[test]
    fn a_value_that_cannot_work_is_refused_by_name() {
        for (text, cause) in [
            ("target = 99", "write 0.99"),
            ("target = nan", "alerts.target"),
            ("interval = '0s'", "alerts.interval"),
            ("escalate_after = 'off'", r#"nor "never""#),
            ("rules.tool_dwon.ratio = 0.5", "tool_dwon"),
            ("rules.tool_down.ratio = 50", "alerts.rules.tool_down.ratio"),
            ("rules.tool_down.min_count = 0", "at least 1"),
            ("rules.fast_burn.ratio = 0.5", "`target`"),
            ("rules.app_silent.ratio = 0.5", "has no ratio"),
            ("rules.app_silent.min_visits = 2", "only rules about a tool"),
            ("rules.tool_down.min_visits = 0", "at least 1"),
            ("rules.tool_failing.min_count = 33", "at most 32"),
            ("heartbeat_url = 'ping.example/abc'", "not an http or https URL"),
            ("mute = [{ app = 'c' }]", r#"alerts.mute[0].app: "c" is not under [apps]"#),
            ("overrides = [{ app = 'A', target = 0.9 }]", "the apps are a, b"),
            ("mute = [{ app = '' }]", "alerts.mute[0].app is empty"),
            ("mute = [{}]", "alerts.mute[0]"),
            ("mute = [{ env = 'x' }]", "environment"),
            ("overrides = [{ tool = 'x', rules.app_silent.min_count = 5 }]", "alerts.overrides[0].rules.app_silent"),
        ] {
            let error = settings(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
