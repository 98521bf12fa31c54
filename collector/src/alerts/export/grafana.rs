//! Grafana's provisioning: data sources, dashboards, alert rules and the Slack contact point.
//!
//! Grafana always groups by a rule's title when the rule names its own contact point, and the alternative,
//! provisioning a policy, would replace the user's whole routing tree. So that one incident is one message,
//! all of the catalogue's rules about a tool share one Grafana rule, as do those about an app and the collector.
//! In it, each of them is a query of its own name.

use anyhow::Result;
use serde_json::{Value, json};
use strum::IntoEnumIterator;
use url::Url;

use super::dashboard::{self, PROMETHEUS};
use super::promql::{self, group, quote, with_label};
use super::{CALLS_PATH, File, LEADING, SLACK_TEMPLATE, link_base};
use crate::alerts::Settings;
use crate::alerts::catalogue::{Level, Rule, URGENT};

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

/// An alert's labels come from the query `firing` and stay the same through an incident, so Grafana has no update to
/// send. What changes is read by the annotations from the rules' own queries, which have those labels and more.
fn alert_rule(settings: &Settings, level: Level, console_url: &str) -> Option<Value> {
    let rules: Vec<_> = Rule::iter()
        .filter(|rule| rule.definition().kind.level() == level && !settings.cells(*rule).is_empty())
        .collect();
    if rules.is_empty() {
        return None;
    }
    let mut data = vec![query("firing", &with_subject(&firing(settings, level, &rules), level))];
    for &rule in &rules {
        // One query with no data would make the whole rule report no data, hence the `vector(0)`.
        data.push(query(rule.name(), &format!("{}\nor on () vector(0)", with_subject(&breach(settings, rule), level))));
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
        "annotations": annotations(level, &rules),
        "notification_settings": {
            "receiver": CONTACT_POINT,
            "group_by": group_by,
            "group_wait": "5s",
            "group_interval": "1m",
            "repeat_interval": "120h",
        },
        "data": data,
    }))
}

/// The subjects that trip one of `rules`, or tripped one with a short window within `resolve_after`.
///
/// Each step back in time costs as much as the present, and a long window bridges a lull by itself.
fn firing(settings: &Settings, level: Level, rules: &[Rule]) -> String {
    let hold = settings.resolve_after.as_secs().max(1);
    let mut breaches = Vec::new();
    for &rule in rules {
        let is_short = rule.definition().kind.windows().iter().all(|window| *window <= URGENT);
        for cell in settings.cells(rule) {
            let now = group(&promql::condition(rule, &cell));
            breaches.extend(is_short.then(|| format!("last_over_time({now}[{hold}s:{}s])", (hold / 3).max(20))));
            breaches.push(now);
        }
    }
    format!("group by ({}) {}", promql::labels(level).join(", "), group(&breaches.join("\nor\n")))
}

/// The figure of each subject that trips `rule`, labelled with the sentence for its own threshold.
fn breach(settings: &Settings, rule: Rule) -> String {
    let cells = settings.cells(rule).into_iter().map(|cell| {
        with_label(&promql::explained_condition(rule, &cell), "summary", &rule.summary(cell.threshold).as_printf())
    });
    Vec::from_iter(cells).join("\nor\n")
}

/// Grafana shows an alert every series that has all of its labels. Without this one, an alert with no `env` would
/// take the figures of the same tool in any environment.
fn with_subject(expression: &str, level: Level) -> String {
    let names = Vec::from_iter(promql::labels(level).iter().map(|name| quote(name))).join(", ");
    if names.is_empty() {
        return expression.to_owned();
    }
    format!(r#"label_join({}, "subject", "/", {names})"#, group(expression))
}

/// A value without labels is a rule that is not tripped. After an evaluation error there are no values at all.
fn annotations(level: Level, rules: &[Rule]) -> Value {
    let value = |rule: &Rule| format!(r#"(index $values "{}")"#, rule.name());
    // The catalogue's order is by seriousness.
    let of_worst = |template: &dyn Fn(&Rule) -> String| {
        let branches = rules.iter().map(|rule| format!("if {}.Labels }}}}{}", value(rule), template(rule)));
        format!("{{{{ {}{{{{ end }}}}", Vec::from_iter(branches).join("{{ else "))
    };
    let line = "{{ if .Labels }}{{ printf (index .Labels \"summary\") .Value }}\n{{ end }}";
    let mut summary: String =
        rules.iter().map(|rule| format!("{{{{ with {} }}}}{line}{{{{ end }}}}", value(rule))).collect();
    if level == Level::Collector {
        summary += "{{ if not (index $values \"firing\").Value }}Grafana cannot query Prometheus, so no Toolwatch alert can fire.\n{{ end }}";
    }
    let mut annotations = json!({
        "summary": summary,
        "runbook_path": format!("/runbooks{}", of_worst(&|rule| format!("#{}", rule.name()))),
    });
    if level != Level::Collector {
        annotations["calls_path"] = CALLS_PATH.into();
    }
    if level == Level::Tool {
        annotations["leading"] =
            of_worst(&|rule| format!("{{{{ with {} }}}}{LEADING}{{{{ end }}}}", value(rule))).into();
    }
    annotations
}

fn query(name: &str, expression: &str) -> Value {
    json!({
        "refId": name,
        "datasourceUid": PROMETHEUS.uid,
        "relativeTimeRange": { "from": 600, "to": 0 },
        "model": { "refId": name, "datasource": PROMETHEUS, "editorMode": "code", "instant": true, "range": false, "expr": expression },
    })
}
