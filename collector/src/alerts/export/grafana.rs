//! Grafana's provisioning: data sources, dashboards, alert rules and the Slack contact point.
//!
//! Grafana always groups by a rule's title when the rule names its own contact point, and the alternative,
//! provisioning a policy, would replace the user's whole routing tree. So that one incident is one message,
//! one Grafana rule forwards all verdicts about tools, one those about apps, and one watches the collectors.

use anyhow::Result;
use serde_json::{Value, json};
use url::Url;

use super::annotations::annotations;
use super::dashboard::{self, PROMETHEUS};
use super::file::{File, SLACK_TEMPLATE};
use super::promql::{self, Breach, JUDGING, group, subjects, with_label};
use crate::alerts::links::base;
use crate::config::AlertSettings;
use crate::rules::Level;

const CONTACT_POINT: &str = "toolwatch-slack";
/// Says nothing when an alert ends, which is the incident's to do.
const ESCALATION_POINT: &str = "toolwatch-slack-escalation";
const ESCALATIONS: [&str; 2] = ["toolwatch-tool-escalation", "toolwatch-collector-escalation"];

/// The files of `toolwatch export grafana`. With no `console_url`, links use Grafana's `TOOLWATCH_CONSOLE_URL`.
pub fn grafana(settings: &AlertSettings, console_url: Option<&Url>, is_clickhouse_https: bool) -> Result<Vec<File>> {
    // Grafana expands `$` in labels and contact settings, and nowhere else that is used here.
    let console_url = console_url.map_or("${TOOLWATCH_CONSOLE_URL}".to_owned(), |url| base(url).replace('$', "$$"));
    let mut rules = alert_rules(settings);
    rules.iter_mut().for_each(|rule| rule["labels"]["console_url"] = json!(console_url));
    // A provisioned rule outlives its entry in the file, so one that is turned off has to be deleted by name.
    let unused = ESCALATIONS.iter().filter(|uid| rules.iter().all(|rule| rule["uid"] != **uid));
    let deleted = Vec::from_iter(unused.map(|uid| json!({ "orgId": 1, "uid": uid })));
    let group = json!({ "orgId": 1, "name": "toolwatch", "folder": "Toolwatch", "interval": "10s", "rules": rules });
    let sources = include_str!("datasources.yaml").replace("secure: false", &format!("secure: {is_clickhouse_https}"));
    let mut files = vec![
        File::new("provisioning/datasources/toolwatch.yaml", &sources),
        File::new("provisioning/dashboards/toolwatch.yaml", include_str!("provider.yaml")),
        File::yaml(
            "provisioning/alerting/toolwatch-rules.yaml",
            &json!({ "apiVersion": 1, "groups": [group], "deleteRules": deleted }),
        )?,
        File::yaml("provisioning/alerting/toolwatch-slack.yaml", &contact_points())?,
    ];
    files.extend(dashboard::all(settings)?);
    Ok(files)
}

fn contact_points() -> Value {
    let settings = json!({
        "url": "${SLACK_WEBHOOK_URL}",
        "title": r#"{{ template "toolwatch.title" . }}"#,
        "text": r#"{{ template "toolwatch.text" . }}"#,
    });
    let points = [CONTACT_POINT, ESCALATION_POINT].map(|name| {
        let quiet = name == ESCALATION_POINT;
        let receiver = json!({ "uid": name, "type": "slack", "disableResolveMessage": quiet, "settings": settings });
        json!({ "orgId": 1, "name": name, "receivers": [receiver] })
    });
    json!({
        "apiVersion": 1,
        "templates": [{ "orgId": 1, "name": "toolwatch", "template": SLACK_TEMPLATE }],
        "contactPoints": points,
    })
}

fn alert_rules(settings: &AlertSettings) -> Vec<Value> {
    let (of_tools, of_collector): (Vec<_>, Vec<_>) =
        promql::breaches(settings).into_iter().partition(|breach| breach.rule.definition().kind.level() == Level::Tool);
    let forwarded = |level| promql::unsilenced(&promql::forwarded(&format!("{}, ", promql::of_level(level))));
    let tripping = |level, breaches: &[Breach]| {
        subjects(std::iter::once(forwarded(level)).chain(breaches.iter().map(|breach| breach.expression.clone())))
    };
    // With no verdict to forward, a judge makes a zero and so ends the alerts. A missing judge makes no data.
    let judged = |level, breaches| (tripping(level, breaches), format!("0 * count({JUDGING})"));
    let always = |firing| (firing, "vector(0)".to_owned());

    let firing = always(tripping(Level::Collector, &of_collector));
    let mut collector = rule("toolwatch-collector", "Toolwatch collector down or unhealthy", firing, &of_collector);
    // No collector holds these rules for `resolve_after`, so Grafana does.
    collector["missing_series_evals_to_resolve"] = json!(settings.resolve_after.as_secs().div_ceil(10) + 1);
    let mut rules = vec![
        rule("toolwatch-tool", "Toolwatch tool down or degraded", judged(Level::Tool, &of_tools), &of_tools),
        rule("toolwatch-app", "Toolwatch app silent or refused", judged(Level::App, &[]), &[]),
        collector,
        prometheus_away(),
    ];
    let Some(after) = settings.escalate_after else { return rules };
    let expressions = |breaches: &[Breach], is_critical| {
        Vec::from_iter(
            breaches.iter().filter(|it| it.rule.is_critical() == is_critical).map(|it| it.expression.clone()),
        )
    };
    let firing = always(promql::tool_escalations(&expressions(&of_tools, true)));
    let mut escalations = vec![rule(ESCALATIONS[0], "Toolwatch tool warning turned critical", firing, &of_tools)];
    let [critical, warnings] = [true, false].map(|is_critical| expressions(&of_collector, is_critical));
    if !critical.is_empty() {
        let warned = subjects(warnings.into_iter().chain([forwarded(Level::Collector)]));
        let firing = always(promql::collector_escalation(&subjects(critical), &warned, after.as_secs()));
        escalations.push(rule(ESCALATIONS[1], "Toolwatch collector warning turned critical", firing, &of_collector));
    }
    escalations.iter_mut().for_each(|rule| rule["notification_settings"]["receiver"] = json!(ESCALATION_POINT));
    rules.extend(escalations);
    rules
}

/// An alert's labels come from the query `firing` and stay the same through an incident, so Grafana has no update to
/// send. What changes is read by the annotations from further queries, whose series have those labels and more.
fn rule(uid: &str, title: &str, (firing, otherwise): (String, String), breaches: &[Breach]) -> Value {
    let mut details = Vec::from_iter(breaches.chunk_by(|a, b| a.rule == b.rule).map(|cells| {
        let name = cells[0].rule.name();
        let worded = Vec::from_iter(cells.iter().map(|cell| with_label(&cell.expression, "format", &cell.format)));
        (name, with_label(&worded.join("\nor\n"), "rule", name))
    }));
    details.push(("details", promql::details()));

    // A value without labels is a query that has nothing about this subject.
    let values = || details.iter().map(|(name, _)| format!(r#"(index $values "{name}")"#));
    let each = |template: &str| {
        values()
            .map(|value| {
                format!("{{{{ if {value}.Labels }}}}{{{{ with {value} }}}}{template}{{{{ end }}}}{{{{ end }}}}")
            })
            .collect()
    };
    let worst = |template: &str| {
        let branches =
            values().map(|value| format!("if {value}.Labels }}}}{{{{ with {value} }}}}{template}{{{{ end }}}}"));
        format!("{{{{ {}{{{{ end }}}}", Vec::from_iter(branches).join("{{ else "))
    };
    // One query with no data would make the whole rule report no data, hence the `vector(0)`.
    let queries = details.iter().map(|(name, expression)| query(name, &with_subject(expression, "vector(0)")));
    let queries = std::iter::once(query("firing", &with_subject(&firing, &otherwise))).chain(queries);
    frame(uid, title, queries.collect(), &annotations(&each, &worst))
}

/// Grafana does not expand annotations when a query fails, so this is a rule of its own, in fixed words.
fn prometheus_away() -> Value {
    let summary = "Grafana cannot query Prometheus, so no Toolwatch alert can fire or end.";
    let annotations = json!({ "summary": summary, "runbook_path": "/runbooks#collector_down" });
    let mut rule = frame(
        "toolwatch-prometheus",
        "Toolwatch cannot reach Prometheus",
        vec![query("firing", "vector(0)")],
        &annotations,
    );
    (rule["execErrState"], rule["for"], rule["labels"]["about"]) =
        (json!("Alerting"), json!("1m"), json!("Prometheus"));
    rule
}

/// A rule that fires for each series of the query `firing` that is above zero.
fn frame(uid: &str, title: &str, mut queries: Vec<Value>, annotations: &Value) -> Value {
    queries.push(json!({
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
    json!({
        "uid": uid,
        "title": title,
        "condition": "condition",
        "for": "0s",
        "noDataState": "KeepLast",
        "execErrState": "KeepLast",
        "labels": {},
        "annotations": annotations,
        "notification_settings": {
            "receiver": CONTACT_POINT,
            "group_by": ["grafana_folder", "alertname", "app", "env"],
            "group_wait": "5s",
            "group_interval": "5s",
            "repeat_interval": "120h",
        },
        "data": queries,
    })
}

/// Grafana shows an alert every series that has all of its labels. Without `subject`, an alert with no `env` would
/// take the figures of the same tool in any environment.
fn with_subject(expression: &str, otherwise: &str) -> String {
    format!("label_join({}, \"subject\", \"/\", \"app\", \"env\", \"tool\")\nor on () {otherwise}", group(expression))
}

fn query(name: &str, expression: &str) -> Value {
    json!({
        "refId": name,
        "datasourceUid": PROMETHEUS.uid,
        "relativeTimeRange": { "from": 600, "to": 0 },
        "model": { "refId": name, "datasource": PROMETHEUS, "editorMode": "code", "instant": true, "range": false, "expr": expression },
    })
}
