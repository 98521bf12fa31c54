//! `[[goals]]`: what agents should get done in an app.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::ensure;
use serde::{Deserialize, Serialize};

const DEFAULT_WITHIN: Duration = Duration::from_mins(30);
const LONGEST_WITHIN: Duration = Duration::from_hours(24);

/// One goal.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    /// The app whose visits it is about.
    pub app: String,
    /// What the console and the alerts call it.
    pub name: String,
    /// A call of one of these tools begins a try. With none, any call does.
    #[serde(default)]
    pub start: Vec<String>,
    /// An `ok` call of one of these completes it.
    pub done: Vec<String>,
    /// How long a try may take.
    #[serde(default = "default_within", with = "crate::duration")]
    pub within: Duration,
}

fn default_within() -> Duration {
    DEFAULT_WITHIN
}

/// `apps` are those that are configured. With none, any app may send.
pub(super) fn validate(goals: &[Goal], apps: &[&str]) -> anyhow::Result<()> {
    let mut names = BTreeSet::new();
    for Goal { app, name, start, done, within } in goals {
        for (key, texts) in [
            ("app", vec![app]),
            ("name", vec![name]),
            ("start", start.iter().collect()),
            ("done", done.iter().collect()),
        ] {
            for text in texts {
                ensure!(!text.is_empty(), "goal {name:?}: {key} holds an empty name");
                ensure!(text.trim() == text, "goal {name:?}: {key} holds {text:?}; remove the space around it");
                let is_tool = matches!(key, "start" | "done");
                ensure!(
                    !is_tool || !text.contains([',', '*']),
                    "goal {name:?}: {key} holds {text:?}; give each tool's exact name, as in [\"search\", \"browse\"]"
                );
            }
        }
        ensure!(
            apps.is_empty() || apps.contains(&&**app),
            "goal {name:?}: there is no app {app:?}; the apps are {}",
            apps.join(", ")
        );
        ensure!(names.insert((app, name)), "goal {name:?}: {app} has two goals of this name");
        ensure!(
            !done.is_empty(),
            "goal {name:?}: done is empty; name the tool that completes it, as in done = [\"checkout\"]"
        );
        ensure!(
            (Duration::from_secs(1)..=LONGEST_WITHIN).contains(within),
            "goal {name:?}: within must be from \"1s\" to \"24h\""
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::config::Config;

    #[test]
    fn a_goal_that_cannot_work_is_refused_with_the_cause() {
        let goal = "[[goals]]\napp = 'shop'\nname = 'buy'\n";
        let check =
            |rest: &str| toml::from_str::<Config>(&format!("{goal}{rest}")).map_err(anyhow::Error::from)?.validate();
        check("done = ['checkout']").unwrap();
        for (rest, cause) in [
            ("", "missing field `done`"),
            ("done = []", "done is empty"),
            ("done = ['pay, checkout']", "exact name"),
            ("done = ['checkout ']", "remove the space"),
            ("done = ['a']\nstart = ['']", "empty name"),
            ("done = ['a']\nwithin = '0s'", "within must be"),
            ("done = ['a']\nwithin = '30M'", "minutes or months"),
            ("done = ['a']\n[apps.store]\nkeys = ['pk']", "the apps are store"),
            (&format!("done = ['a']\n{goal}done = ['b']"), "two goals"),
        ] {
            let error = format!("{:#}", check(rest).unwrap_err());
            assert!(error.contains(cause), "{rest}: {error}");
        }
    }
}
