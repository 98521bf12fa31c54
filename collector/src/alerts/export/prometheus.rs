//! Rules for Prometheus, and an Alertmanager config that takes them to Slack.
//!
//! Alertmanager sends a message whenever an alert joins or leaves a group. So each rule's own alert stays quiet,
//! and Slack hears of one alert for each subject, whose labels never change and whose annotations name the rules.
//! An outage in an old warning is a second alert, in a group of its own that sends no "resolved".

use anyhow::Result;
use serde_json::{Value, json};
use strum::IntoEnumIterator;
use url::Url;

use super::promql::{self, group, quote};
use super::{CALLS_PATH, File, LEADING, SLACK_TEMPLATE, escalate_after, link_base};
use crate::alerts::Settings;
use crate::alerts::catalogue::{Level, Rule};
use crate::alerts::scope::Scope;
use crate::alerts::settings::Cell;

/// The figure of each rule that is tripped.
const BREACH: &str = "toolwatch:breach:figure";
const LEADING_FAILURE: &str = "toolwatch:leading_failure:count";
/// When each open incident began, or last tripped a critical rule.
const WARNING_SINCE: &str = "toolwatch:warning_since:seconds";
const INCIDENT: &str = "ToolwatchIncident";
const ESCALATION: &str = "ToolwatchEscalation";

/// The files of `toolwatch export prometheus`.
pub fn prometheus(settings: &Settings, console_url: &Url) -> Result<Vec<File>> {
    let console_url = link_base(console_url);
    // One group, run in order, so that each rule reads what those before it recorded at the same instant.
    let mut rules = Vec::new();
    for rule in Rule::iter() {
        let cells = settings.cells(rule);
        let leading = promql::leading(rule, &Scope::default()).filter(|_| !cells.is_empty());
        rules.extend(
            leading.map(|expr| json!({ "record": LEADING_FAILURE, "expr": expr, "labels": { "rule": rule.name() } })),
        );
        rules.extend(cells.iter().flat_map(|cell| [breach(rule, cell), alert(rule, cell, console_url)]));
    }
    rules.push(incident(settings, console_url));
    rules.extend(escalate_after(settings).into_iter().flat_map(|after| escalation(after, console_url)));
    Ok(vec![
        File::yaml(
            "toolwatch.rules.yml",
            &json!({ "groups": [{ "name": "toolwatch", "interval": "10s", "rules": rules }] }),
        )?,
        File::new("alertmanager.yml", include_str!("alertmanager.yml")),
        File::new("toolwatch.tmpl", SLACK_TEMPLATE),
    ])
}

/// Rules of one name must differ in a label, or `promtool check rules` calls them duplicates.
fn scope_label(cell: &Cell) -> String {
    Vec::from_iter(promql::matchers(&cell.scope).map(|(_, matcher)| matcher)).join(", ")
}

/// `labels`, with those that tell this rule and cell from all others.
fn named(rule: Rule, cell: &Cell, mut labels: Value) -> Value {
    labels["rule"] = rule.name().into();
    if cell.scope != Scope::default() {
        labels["scope"] = scope_label(cell).into();
    }
    labels
}

fn breach(rule: Rule, cell: &Cell) -> Value {
    let labels = json!({ "rank": format!("{:02}", rule as u8), "summary": rule.summary(cell.threshold).as_printf() });
    json!({ "record": BREACH, "expr": promql::condition(rule, cell), "labels": named(rule, cell, labels) })
}

fn alert(rule: Rule, cell: &Cell, console_url: &str) -> Value {
    let (definition, name) = (rule.definition(), quote(rule.name()));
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
        annotations["leading"] = leading(&name).into();
    }
    let labels = json!({ "severity": <&str>::from(definition.severity), "console_url": console_url });
    json!({
        // The variant's name is the rule's name in the camel case that Prometheus alerts use.
        "alert": format!("Toolwatch{rule:?}"),
        "expr": format!("max by (app, env, tool) ({BREACH}{{rule={name}, scope={}}})", quote(&scope_label(cell))),
        "labels": named(rule, cell, labels),
        "annotations": annotations,
    })
}

/// Fires from a subject's first breach until it has had none for `resolve_after`, with a collector listening.
fn incident(settings: &Settings, console_url: &str) -> Value {
    let hold = settings.resolve_after.as_secs().max(1);
    let expr = format!(
        "group by (app, env, tool) (last_over_time({BREACH}[{hold}s]))\n\
         or group by (app, env, tool) (ALERTS{{alertname=\"{INCIDENT}\", app!=\"\"}}) and on () {}",
        group(&promql::deaf(hold))
    );
    message(INCIDENT, &expr, console_url)
}

/// Fires when a critical rule trips in an incident that has had none for `after` seconds, and lasts as that rule does.
///
/// The alert comes first, so that it reads what the evaluation before this one recorded.
fn escalation(after: u64, console_url: &str) -> [Value; 2] {
    let subjects = |series: &str| format!("group by (app, env, tool) ({series})");
    let names = Vec::from_iter(Rule::iter().filter(|rule| rule.is_critical()).map(Rule::name)).join("|");
    let breach = format!(r#"{BREACH}{{rule=~"{names}"}}"#);
    let (critical, lately) = (subjects(&breach), subjects(&format!("last_over_time({breach}[1m])")));
    let [escalated, open] = [ESCALATION, INCIDENT].map(|name| subjects(&format!(r#"ALERTS{{alertname="{name}"}}"#)));
    // A collector that stops takes its warning with it, a minute before it counts as down.
    let stopping = subjects(&format!(r#"last_over_time(ALERTS{{alertname="{INCIDENT}", app=""}}[1m])"#));
    let fires = format!("{critical} and {WARNING_SINCE} <= time() - {after}\nor {escalated} and {lately}");
    let since = format!("{critical} * time()\nor {WARNING_SINCE} and ({open} or {stopping})\nor {open} * time()");
    [message(ESCALATION, &fires, console_url), json!({ "record": WARNING_SINCE, "expr": since })]
}

/// An alert for Slack, whose annotations name the rules that its subject trips now.
fn message(name: &str, expr: &str, console_url: &str) -> Value {
    let breaches = format!(
        r#"printf "{BREACH}{{app=%q, env=%q, tool=%q}}" $labels.app $labels.env $labels.tool | query | sortByLabel "rank""#
    );
    let of_worst =
        |template: &str| format!("{{{{ with {breaches} }}}}{{{{ with first . }}}}{template}{{{{ end }}}}{{{{ end }}}}");
    let runbook_path = format!("/runbooks{}", of_worst("#{{ .Labels.rule }}"));
    json!({
        "alert": name,
        "expr": expr,
        "labels": { "console_url": console_url },
        "annotations": {
            "summary": format!("{{{{ range {breaches} }}}}{{{{ printf .Labels.summary .Value }}}}\n{{{{ end }}}}"),
            "leading": of_worst(&leading(".Labels.rule")),
            "calls_path": CALLS_PATH,
            "runbook_url": format!("{console_url}{runbook_path}"),
            "runbook_path": runbook_path,
        },
    })
}

/// A template for the leading release and error type of the rule whose name the template expression `rule` gives.
fn leading(rule: &str) -> String {
    let series = format!(
        r#"printf "{LEADING_FAILURE}{{app=%q, env=%q, tool=%q, rule=%q}}" $labels.app $labels.env $labels.tool {rule}"#
    );
    format!("{{{{ range {series} | query }}}}{LEADING}{{{{ end }}}}")
}
