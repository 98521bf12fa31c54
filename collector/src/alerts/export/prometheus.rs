//! Rules for Prometheus, and an Alertmanager config that takes them to Slack.
//!
//! Alertmanager sends a message whenever an alert joins or leaves a group. So each rule's own alert stays quiet,
//! and Slack hears of one alert for each subject, whose labels never change and whose annotations name the rules.
//! A warning that turns critical is a second alert, in a group of its own that says nothing when it ends.

use anyhow::Result;
use serde_json::{Value, json};
use strum::IntoEnumIterator;
use url::Url;

use super::annotations::annotations;
use super::file::{File, SLACK_TEMPLATE};
use super::promql::{self, Breach, JUDGING, SUBJECT, quote, subjects};
use crate::alerts::links::{base, runbook};
use crate::config::AlertSettings;
use crate::rules::{Rule, Scope};

/// The collectors' verdicts.
const FORWARDED: &str = "toolwatch:incident:forwarded";
/// What messages say of them.
const DETAILS: &str = "toolwatch:incident:details";
/// The figure of each rule that PromQL judges and finds tripped.
const BREACH: &str = "toolwatch:breach:figure";

/// The files of `toolwatch export prometheus`.
pub fn prometheus(settings: &AlertSettings, console_url: &Url) -> Result<Vec<File>> {
    let console_url = base(console_url);
    // A missing judge resolves nothing: a rule that reads its own last result keeps it.
    let kept = |name: &str, now: &str| {
        let unjudged = format!("(count(last_over_time(toolwatch_judge_up[1d])) unless on () {JUDGING})");
        promql::unsilenced(&format!("{now}\nor on ({SUBJECT}) {name} and on () {unjudged}"))
    };
    // One group, run in order, so that each rule reads what those before it recorded at the same instant.
    let mut rules = vec![
        json!({ "record": FORWARDED, "expr": kept(FORWARDED, &promql::forwarded("")) }),
        json!({ "record": DETAILS, "expr": kept(DETAILS, &promql::details()), "labels": { "rank": "99" } }),
    ];
    rules.extend(promql::breaches(settings).iter().map(breach));
    rules.extend(Rule::iter().map(|rule| rule_alert(rule, console_url)));

    let held = format!("last_over_time({BREACH}[{}s])", settings.resolve_after.as_secs().max(1));
    rules.push(message("ToolwatchIncident", &subjects([FORWARDED, &held]), console_url));
    if let Some(after) = settings.escalate_after {
        let of_collector =
            |severity| subjects([BREACH, FORWARDED].map(|name| format!(r#"{name}{{app="", severity="{severity}"}}"#)));
        let escalations = [
            promql::tool_escalations(&[format!(r#"{BREACH}{{tool!=""}}"#)]),
            promql::collector_escalation(&of_collector("critical"), &of_collector("warning"), after.as_secs()),
        ];
        rules.push(message("ToolwatchEscalation", &subjects(escalations), console_url));
    }
    let groups = json!({ "groups": [{ "name": "toolwatch", "interval": "5s", "rules": rules }] });
    Ok(vec![
        File::yaml("toolwatch.rules.yml", &groups)?,
        File::new("alertmanager.yml", include_str!("alertmanager.yml")),
        File::new("toolwatch.tmpl", SLACK_TEMPLATE),
    ])
}

fn breach(Breach { rule, scope, expression, format }: &Breach) -> Value {
    let mut labels = json!({ "rule": rule, "severity": rule.definition().severity, "rank": format!("{:02}", *rule as u8), "format": format });
    if *scope != Scope::default() {
        // Rules of one name must differ in a label, or `promtool check rules` calls them duplicates.
        labels["scope"] = Vec::from_iter(promql::matchers(scope).map(|(_, matcher)| matcher)).join(", ").into();
    }
    json!({ "record": BREACH, "expr": expression, "labels": labels })
}

/// One rule's own alert, for looking at or for a pager.
fn rule_alert(rule: Rule, console_url: &str) -> Value {
    let of_rule = format!(", rule={}", quote(rule.name()));
    let expr = subjects([FORWARDED, BREACH].map(|name| format!("{name}{{rule={}}}", quote(rule.name()))));
    // The variant's name is the rule's name in the camel case that Prometheus alerts use.
    let mut alert = message(&format!("Toolwatch{rule:?}"), &expr, console_url);
    (alert["labels"]["rule"], alert["labels"]["severity"]) = (json!(rule), json!(rule.definition().severity));
    let (annotations, path) = (&mut alert["annotations"], runbook(rule));
    let own_line = lookup(["toolwatch_incident_figure", BREACH], &of_rule);
    annotations["summary"] = format!(
        "{{{{ with {own_line} }}}}{{{{ with first . }}}}{{{{ or .Labels.summary (printf .Labels.format .Value) }}}}{{{{ end }}}}\
         {{{{ else }}}}{}{{{{ end }}}}",
        rule.definition().title
    )
    .into();
    (annotations["runbook_url"], annotations["runbook_path"]) = (json!(format!("{console_url}{path}")), json!(path));
    alert
}

/// A template's pipeline for the alert's series of two metrics, the most serious first. `more` are further matchers.
fn lookup(metrics: [&str; 2], more: &str) -> String {
    let query = metrics.map(|metric| format!("{metric}{{app=%[1]q, env=%[2]q, tool=%[3]q{more}}}")).join(" or ");
    format!(r#"printf {} $labels.app $labels.env $labels.tool | query | sortByLabel "rank""#, quote(&query))
}

/// An alert whose annotations name the rules that its subject trips now.
fn message(name: &str, expr: &str, console_url: &str) -> Value {
    let series = lookup([DETAILS, BREACH], "");
    let mut annotations =
        annotations(&|template| format!("{{{{ range {series} }}}}{template}{{{{ end }}}}"), &|template| {
            format!("{{{{ with {series} }}}}{{{{ with first . }}}}{template}{{{{ end }}}}{{{{ end }}}}")
        });
    annotations["runbook_url"] =
        format!("{console_url}{}", annotations["runbook_path"].as_str().unwrap_or_default()).into();
    json!({ "alert": name, "expr": expr, "labels": { "console_url": console_url }, "annotations": annotations })
}
