//! Grafana's provisioning: data sources, dashboards, alert rules and the Slack contact point.
//!
//! Grafana always groups by a rule's title when the rule names its own contact point, and the alternative,
//! provisioning a policy, would replace the user's whole routing tree. So that one incident is one message,
//! all of the catalogue's rules about a tool share one Grafana rule, as do those about an app and the collector.
//! In it, each of them is a query of its own name. A second Grafana rule announces an outage in an old warning.

use anyhow::Result;
use serde_json::{Value, json};
use strum::IntoEnumIterator;
use url::Url;

use super::dashboard::{self, PROMETHEUS};
use super::promql::{self, group, quote, with_label};
use super::{CALLS_PATH, File, LEADING, SLACK_TEMPLATE, escalate_after, link_base};
use crate::alerts::Settings;
use crate::alerts::catalogue::{Level, Rule, URGENT};

const CONTACT_POINT: &str = "toolwatch-slack";
/// Sends no "resolved", which is the incident's to send.
const ESCALATION_POINT: &str = "toolwatch-slack-escalation";

/// The seconds between evaluations.
const INTERVAL: u64 = 10;

/// The files of `toolwatch export grafana`. With no `console_url`, links use Grafana's `TOOLWATCH_CONSOLE_URL`.
pub fn grafana(settings: &Settings, console_url: Option<&Url>) -> Result<Vec<File>> {
    // Grafana expands `$` in labels and contact settings, and nowhere else that is used here.
    let console_url =
        console_url.map_or("${TOOLWATCH_CONSOLE_URL}".to_owned(), |url| link_base(url).replace('$', "$$"));
    let plans = Level::iter().flat_map(|level| [incident(settings, level), escalation(settings, level)]).flatten();
    let rules: Vec<_> = plans.map(|plan| alert_rule(settings, &plan, &console_url)).collect();
    // A provisioned rule outlives its entry in the file, so one that is turned off has to be deleted by name.
    let uids = Level::iter().map(uid).chain([Level::Tool, Level::Collector].map(escalation_uid));
    let unused = uids.filter(|uid| rules.iter().all(|rule| rule["uid"] != *uid));
    let deleted: Vec<_> = unused.map(|uid| json!({ "orgId": 1, "uid": uid })).collect();
    let group = json!({ "orgId": 1, "name": "toolwatch", "folder": "Toolwatch", "interval": format!("{INTERVAL}s"), "rules": rules });
    let mut files = vec![
        File::new("provisioning/datasources/toolwatch.yaml", include_str!("datasources.yaml")),
        File::new("provisioning/dashboards/toolwatch.yaml", include_str!("provider.yaml")),
        File::yaml(
            "provisioning/alerting/toolwatch-rules.yaml",
            &json!({ "apiVersion": 1, "groups": [group], "deleteRules": deleted }),
        )?,
        File::yaml("provisioning/alerting/toolwatch-slack.yaml", &contact_points())?,
    ];
    files.extend(dashboard::all()?);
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

fn uid(level: Level) -> String {
    format!("toolwatch-{}", <&str>::from(level))
}

fn escalation_uid(level: Level) -> String {
    format!("{}-escalation", uid(level))
}

/// What sets one Grafana rule apart.
struct Plan {
    uid: String,
    title: &'static str,
    level: Level,
    /// The rules that its message can show.
    rules: Vec<Rule>,
    /// The subjects that it fires for.
    firing: String,
    /// For how many seconds an alert outlasts its series.
    hold: u64,
    receiver: &'static str,
    /// Whether it is the one rule that says so when Prometheus itself is away.
    watches_prometheus: bool,
}

fn enabled(settings: &Settings, level: Level) -> impl Iterator<Item = Rule> {
    Rule::iter().filter(move |rule| rule.definition().kind.level() == level && !settings.cells(*rule).is_empty())
}

fn incident(settings: &Settings, level: Level) -> Option<Plan> {
    let rules: Vec<_> = enabled(settings, level).collect();
    (!rules.is_empty()).then(|| Plan {
        uid: uid(level),
        title: match level {
            Level::Tool => "Toolwatch tool down or degraded",
            Level::App => "Toolwatch app silent",
            Level::Collector => "Toolwatch collector down or unhealthy",
        },
        level,
        firing: tripping(settings, level, &rules),
        rules,
        hold: settings.resolve_after.as_secs(),
        receiver: CONTACT_POINT,
        watches_prometheus: level == Level::Collector,
    })
}

/// Fires as an outage begins, if its subject tripped only warnings `escalate_after` ago.
///
/// A query cannot see Grafana's alerts, so this looks at two moments of the past, each as costly as the present.
fn escalation(settings: &Settings, level: Level) -> Option<Plan> {
    let after = escalate_after(settings)?;
    let (rules, warnings): (Vec<_>, Vec<_>) = enabled(settings, level).partition(|rule| rule.is_critical());
    if rules.is_empty() || warnings.is_empty() {
        return None;
    }
    let (critical, warned) = (tripping(settings, level, &rules), tripping(settings, level, &warnings));
    let ago = |now: &str, seconds: u64| format!("last_over_time({now}[{INTERVAL}s:{INTERVAL}s] offset {seconds}s)");
    let (warned, critical_then, under_way) =
        (ago(&warned, after), ago(&critical, after), ago(&critical, URGENT.into()));
    Some(Plan {
        uid: escalation_uid(level),
        title: if level == Level::Tool {
            "Toolwatch tool warning turned critical"
        } else {
            "Toolwatch collector warning turned critical"
        },
        level,
        rules,
        firing: format!("{critical}\nand {warned}\nunless {critical_then}\nunless {under_way}"),
        hold: after,
        receiver: ESCALATION_POINT,
        watches_prometheus: false,
    })
}

/// An alert's labels come from the query `firing` and stay the same through an incident, so Grafana has no update to
/// send. What changes is read by the annotations from the rules' own queries, which have those labels and more.
fn alert_rule(settings: &Settings, plan: &Plan, console_url: &str) -> Value {
    let level = plan.level;
    let mut data = vec![query("firing", &with_subject(&plan.firing, level))];
    for &rule in &plan.rules {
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
    let group_by = [&["grafana_folder", "alertname"], promql::labels(level)].concat();
    json!({
        "uid": plan.uid,
        "title": plan.title,
        "condition": "condition",
        "for": "0s",
        // A subject that recovers leaves the result. The first key holds it if none is left, the second if others are.
        "keepFiringFor": format!("{}s", plan.hold),
        "missing_series_evals_to_resolve": plan.hold.div_ceil(INTERVAL) + 1,
        "noDataState": "OK",
        "execErrState": if plan.watches_prometheus { "Alerting" } else { "KeepLast" },
        "labels": { "console_url": console_url },
        "annotations": annotations(plan),
        "notification_settings": {
            "receiver": plan.receiver,
            "group_by": group_by,
            "group_wait": "5s",
            "group_interval": "1m",
            "repeat_interval": "120h",
        },
        "data": data,
    })
}

/// The subjects that trip one of `rules`.
fn tripping(settings: &Settings, level: Level, rules: &[Rule]) -> String {
    let cells = rules.iter().flat_map(|&rule| settings.cells(rule).into_iter().map(move |cell| (rule, cell)));
    let breaches = Vec::from_iter(cells.map(|(rule, cell)| group(&promql::condition(rule, &cell))));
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
fn annotations(plan: &Plan) -> Value {
    let (level, rules) = (plan.level, &plan.rules);
    let value = |rule: &Rule| format!(r#"(index $values "{}")"#, rule.name());
    // The catalogue's order is by seriousness.
    let of_worst = |template: &dyn Fn(&Rule) -> String| {
        let branches = rules.iter().map(|rule| format!("if {}.Labels }}}}{}", value(rule), template(rule)));
        format!("{{{{ {}{{{{ end }}}}", Vec::from_iter(branches).join("{{ else "))
    };
    let line = "{{ if .Labels }}{{ printf (index .Labels \"summary\") .Value }}\n{{ end }}";
    let mut summary: String =
        rules.iter().map(|rule| format!("{{{{ with {} }}}}{line}{{{{ end }}}}", value(rule))).collect();
    if plan.watches_prometheus {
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
