//! Grafana's alerting, played by Prometheus and Alertmanager, whose template engines it embeds.
//!
//! Queries, annotations, grouping and the message are the exported ones. What is assumed of Grafana is here alone.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::services::{grafana_rules, list, read};

/// Grafana's rules as a Prometheus rule file. Each query is recorded, and `$values` looks the records up.
pub(crate) fn rules(export: &Path) -> Value {
    let lookup = regex::Regex::new(r#"\(index \$values "(\w+)"\)"#).unwrap();
    let mut rules = Vec::new();
    for rule in grafana_rules(export) {
        let name = rule["uid"].as_str().unwrap().replace("toolwatch", "grafana").replace('-', "_");
        let prefix = name.replace('_', ":");
        let (condition, queries): (Vec<_>, Vec<_>) =
            list(&rule["data"]).iter().partition(|query| query["refId"] == rule["condition"]);
        let record = |name: &Value| format!("{prefix}:{}", name.as_str().unwrap());
        rules.extend(queries.iter().map(|it| json!({ "record": record(&it["refId"]), "expr": it["model"]["expr"] })));

        // Grafana gives an alert the series whose labels include all of its own, and for a query with none a zero value.
        let value = format!(
            r#"(printf "max without () ({prefix}:${{1}}{{app=~%q, env=~%q, tool=~%q, subject=~%q}}) or on () vector(0)" {} | query | first)"#,
            ["app", "env", "tool", "subject"].map(|name| format!(r#"(or $$labels.{name} ".*")"#)).join(" ")
        );
        let mut annotations = rule["annotations"].clone();
        for template in annotations.as_object_mut().unwrap().values_mut() {
            *template = lookup.replace_all(template.as_str().unwrap(), &value).into();
        }
        let threshold = &condition[0]["model"];
        assert_eq!(threshold["conditions"][0]["evaluator"], json!({ "type": "gt", "params": [0] }));
        let mut labels = rule["labels"].clone();
        labels["grafana_folder"] = json!("Toolwatch");
        let names = Vec::from_iter(labels.as_object().unwrap().keys().map(String::as_str));
        // `KeepLast` leaves the alerts as they are while the query has no data.
        assert_eq!(rule["noDataState"], "KeepLast");
        let firing = record(&threshold["expression"]);
        let kept = format!("max without (alertname, alertstate, {}) (ALERTS{{alertname='{name}'}})", names.join(", "));
        let hold = rule["missing_series_evals_to_resolve"].as_u64().map_or(0, |count| (count - 1) * 10);
        rules.push(json!({
            "alert": name,
            "expr": format!("max without () (max_over_time({firing}[{hold}s1ms]) > 0) or {kept} unless on () {firing}"),
            "labels": labels,
            "annotations": annotations,
        }));
    }
    json!({ "groups": [{ "name": "grafana", "interval": "10s", "rules": rules }] })
}

/// A folder with an Alertmanager config that does what the tool rule's notification settings and contact point say.
pub(crate) fn alertmanager(export: &Path) -> PathBuf {
    let folder = export.join("grafana");
    let slack = read(folder.join("provisioning/alerting/toolwatch-slack.yaml"));
    std::fs::write(folder.join("template"), slack["templates"][0]["template"].as_str().unwrap()).unwrap();
    let mut route = grafana_rules(export)[0]["notification_settings"].clone();
    route["matchers"] = json!(["alertname = grafana_tool"]);
    let (point, contact) = (&slack["contactPoints"][0], &slack["contactPoints"][0]["receivers"][0]);
    let post = json!({
        "api_url_file": "slack-webhook",
        "send_resolved": contact["disableResolveMessage"] == false,
        "title": contact["settings"]["title"],
        "fallback": contact["settings"]["title"],
        "title_link": "",
        "text": contact["settings"]["text"],
    });
    let config = json!({
        "templates": ["template"],
        "route": { "receiver": "nobody", "routes": [route] },
        "receivers": [{ "name": "nobody" }, { "name": point["name"], "slack_configs": [post] }],
    });
    std::fs::write(folder.join("alertmanager.yml"), config.to_string()).unwrap();
    folder
}
