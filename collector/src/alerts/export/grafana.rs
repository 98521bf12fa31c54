//! Grafana's provisioning: data sources, dashboards, alert rules and the Slack contact point.
//!
//! Grafana always groups by a rule's title when the rule names its own contact point, and the alternative,
//! provisioning a policy, would replace the user's whole routing tree. So that one incident is one message,
//! all of the catalogue's rules about a tool share one Grafana rule, as do those about an app and the collector.

use anyhow::Result;
use serde_json::{Value, json};
use strum::IntoEnumIterator;
use url::Url;

use super::dashboard::{self, PROMETHEUS};
use super::promql::{self, group, with_label};
use super::{CALLS_PATH, File, SLACK_TEMPLATE, link_base};
use crate::alerts::Settings;
use crate::alerts::catalogue::{Level, Rule};

const CONTACT_POINT: &str = "toolwatch-slack";

/// The files of `toolwatch export grafana`. With no `console_url`, links use Grafana's `TOOLWATCH_CONSOLE_URL`.
pub fn grafana(settings: &Settings, console_url: Option<&Url>) -> Result<Vec<File>> {
    // Grafana expands `$` in labels and contact settings, and nowhere else that is used here.
    let console_url =
        console_url.map_or("${TOOLWATCH_CONSOLE_URL}".to_owned(), |url| link_base(url).replace('$', "$$"));
    let rules: Vec<_> = Level::iter().filter_map(|level| alert_rule(settings, level, &console_url)).collect();
    // A provisioned rule outlives its entry in the file, so one that is turned off has to be deleted by name.
    let unused = Level::iter().map(uid).filter(|uid| rules.iter().all(|rule| rule["uid"] != *uid));
    let deleted: Vec<_> = unused.map(|uid| json!({ "orgId": 1, "uid": uid })).collect();
    let group = json!({ "orgId": 1, "name": "toolwatch", "folder": "Toolwatch", "interval": "10s", "rules": rules });
    let mut files = vec![
        File::new("provisioning/datasources/toolwatch.yaml", include_str!("datasources.yaml")),
        File::new("provisioning/dashboards/toolwatch.yaml", include_str!("provider.yaml")),
        File::yaml(
            "provisioning/alerting/toolwatch-rules.yaml",
            &json!({ "apiVersion": 1, "groups": [group], "deleteRules": deleted }),
        )?,
        File::yaml("provisioning/alerting/toolwatch-slack.yaml", &contact_point())?,
    ];
    files.extend(dashboard::all()?);
    Ok(files)
}

fn contact_point() -> Value {
    let settings = json!({
        "url": "${SLACK_WEBHOOK_URL}",
        "title": r#"{{ template "toolwatch.title" . }}"#,
        "text": r#"{{ template "toolwatch.text" . }}"#,
    });
    let receiver =
        json!({ "uid": CONTACT_POINT, "type": "slack", "disableResolveMessage": false, "settings": settings });
    json!({
        "apiVersion": 1,
        "templates": [{ "orgId": 1, "name": "toolwatch", "template": SLACK_TEMPLATE }],
        "contactPoints": [{ "orgId": 1, "name": CONTACT_POINT, "receivers": [receiver] }],
    })
}

fn uid(level: Level) -> String {
    format!("toolwatch-{}", <&str>::from(level))
}

/// An alert's labels come from `firing` and stay the same through an incident. What changes, such as the
/// worst rule and the leading release, is read by the annotations from queries that have those labels and more.
fn alert_rule(settings: &Settings, level: Level, console_url: &str) -> Option<Value> {
    let identity = [promql::labels(level), &["severity"]].concat().join(", ");
    let worst = worst_breach(settings, level, &identity)?;
    let mut data = vec![query("firing", &format!("max by ({identity}) {}", group(&worst))), query("worst", &worst)];
    // On an evaluation error there are no values, hence the `else` and the `with`.
    let mut annotations = json!({
        "summary": r#"{{ with index $values "worst" }}{{ if .Labels }}{{ printf (index .Labels "summary") .Value }}{{ else }}Grafana cannot query Prometheus, so no Toolwatch alert can fire.{{ end }}{{ end }}"#,
        "runbook_path": r#"/runbooks#{{ or (index (index $values "worst").Labels "rule") "collector_down" }}"#,
    });
    if level != Level::Collector {
        annotations["calls_path"] = CALLS_PATH.into();
    }
    if level == Level::Tool {
        // One query with no data would make the whole rule report no data, hence the `vector(0)`.
        let leading =
            ["critical", "warning"].map(|severity| with_label(&promql::leading_failure(), "severity", severity));
        data.push(query("leading", &format!("{}\nor on () vector(0)", leading.join("\nor\n"))));
        annotations["leading"] = r#"{{ with (index $values "leading").Labels }}{{ index . "error_type" }} in release {{ or (index . "release") "not set" }}{{ end }}"#.into();
    }
    data.push(json!({
        "refId": "condition",
        "datasourceUid": "__expr__",
        "relativeTimeRange": { "from": 600, "to": 0 },
        "model": {
            "refId": "condition",
            "datasource": { "type": "__expr__", "uid": "__expr__" },
            "type": "threshold",
            "expression": "firing",
            "conditions": [{ "evaluator": { "type": "gt", "params": [0] } }],
        },
    }));
    let (title, on_error) = match level {
        Level::Tool => ("Toolwatch tool down or degraded", "KeepLast"),
        Level::App => ("Toolwatch app silent", "KeepLast"),
        // When Prometheus itself is away, this one rule says so.
        Level::Collector => ("Toolwatch collector down or unhealthy", "Alerting"),
    };
    let group_by = [&["grafana_folder", "alertname"], promql::labels(level)].concat();
    Some(json!({
        "uid": uid(level),
        "title": title,
        "condition": "condition",
        "for": "0s",
        "noDataState": "OK",
        "execErrState": on_error,
        "labels": { "console_url": console_url },
        "annotations": annotations,
        "notification_settings": {
            "receiver": CONTACT_POINT,
            "group_by": group_by,
            "group_wait": "5s",
            "group_interval": "1m",
            "repeat_interval": "24h",
        },
        "data": data,
    }))
}

/// For each subject and severity, the first rule in the catalogue that it trips, named in labels.
fn worst_breach(settings: &Settings, level: Level, identity: &str) -> Option<String> {
    let mut breaches = Vec::new();
    for rule in Rule::iter().filter(|rule| rule.definition().kind.level() == level) {
        for cell in settings.cells(rule) {
            let summary = rule.summary(cell.threshold).as_printf();
            let labels =
                [("rule", rule.name()), ("severity", rule.definition().severity.into()), ("summary", &summary)];
            let condition = promql::condition(rule, &cell);
            breaches.push(labels.into_iter().fold(condition, |inner, (name, value)| with_label(&inner, name, value)));
        }
    }
    (!breaches.is_empty()).then(|| breaches.join(&format!("\nor on ({identity})\n")))
}

fn query(name: &str, expression: &str) -> Value {
    json!({
        "refId": name,
        "datasourceUid": PROMETHEUS.uid,
        "relativeTimeRange": { "from": 600, "to": 0 },
        "model": { "refId": name, "datasource": PROMETHEUS, "editorMode": "code", "instant": true, "range": false, "expr": expression },
    })
}
