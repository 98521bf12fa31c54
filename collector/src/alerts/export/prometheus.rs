//! Rules for Prometheus, and an Alertmanager config that takes them to Slack.

use anyhow::Result;
use serde_json::{Value, json};
use strum::IntoEnumIterator;
use url::Url;

use super::promql::{self, quote};
use super::{CALLS_PATH, File, SLACK_TEMPLATE, link_base};
use crate::alerts::Settings;
use crate::alerts::catalogue::{Level, Rule};
use crate::alerts::settings::Cell;

const LEADING_FAILURE: &str = "toolwatch:leading_failure:count";

/// The files of `toolwatch export prometheus`.
pub fn prometheus(settings: &Settings, console_url: &Url) -> Result<Vec<File>> {
    // One group, run in order: the alerts see the leading failure of the same instant, and reach Alertmanager together.
    let mut rules = vec![json!({ "record": LEADING_FAILURE, "expr": promql::leading_failure() })];
    for rule in Rule::iter() {
        rules.extend(settings.cells(rule).iter().map(|cell| alert(rule, cell, link_base(console_url))));
    }
    Ok(vec![
        File::yaml(
            "toolwatch.rules.yml",
            &json!({ "groups": [{ "name": "toolwatch", "interval": "10s", "rules": rules }] }),
        )?,
        File::new("alertmanager.yml", include_str!("alertmanager.yml")),
        File::new("toolwatch.tmpl", SLACK_TEMPLATE),
    ])
}

fn alert(rule: Rule, cell: &Cell, console_url: &str) -> Value {
    let definition = rule.definition();
    let runbook_path = format!("/runbooks#{}", rule.name());
    let mut annotations = json!({
        "summary": format!("{{{{ printf {} $value }}}}", quote(&rule.summary(cell.threshold).as_printf())),
        "runbook_url": format!("{console_url}{runbook_path}"),
        "runbook_path": runbook_path,
    });
    if definition.kind.level() != Level::Collector {
        annotations["calls_path"] = CALLS_PATH.into();
    }
    if definition.kind.level() == Level::Tool {
        let series =
            format!(r#"printf "{LEADING_FAILURE}{{app=%q, env=%q, tool=%q}}" $labels.app $labels.env $labels.tool"#);
        let sentence = r#"{{ .Labels.error_type }} in release {{ or .Labels.release "not set" }}"#;
        annotations["leading"] = format!("{{{{ range {series} | query }}}}{sentence}{{{{ end }}}}").into();
    }
    let mut labels =
        json!({ "rule": rule.name(), "severity": <&str>::from(definition.severity), "console_url": console_url });
    // Rules of one name must differ in a label, or `promtool check rules` calls them duplicates.
    let scope: Vec<_> = promql::matchers(&cell.scope).map(|(_, matcher)| matcher).collect();
    if !scope.is_empty() {
        labels["scope"] = scope.join(", ").into();
    }
    json!({
        // The variant's name is the rule's name in the camel case that Prometheus alerts use.
        "alert": format!("Toolwatch{rule:?}"),
        "expr": promql::condition(rule, cell),
        "labels": labels,
        "annotations": annotations,
    })
}
