//! The Grafana files against Grafana's own JSON schemas, and an opt-in look at a real Grafana.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::files::repository;
use crate::services::{RULES, exported, grafana_rules, list, read};
use crate::support::client;

pub(crate) fn dashboards() -> Vec<Value> {
    let files = std::fs::read_dir(repository().join("dashboards/grafana/dashboards")).unwrap();
    files.map(|file| read(file.unwrap().path())).collect()
}

#[track_caller]
fn assert_valid(schemas: &Path, file: &str, definition: &str, value: &Value) {
    let mut schema = read(schemas.join(format!("grafana/{file}.jsonschema.json")));
    schema["$ref"] = json!(format!("#/definitions/{definition}"));
    let validator = jsonschema::validator_for(&schema).unwrap();
    let errors: Vec<_> =
        validator.iter_errors(value).map(|error| format!("{}: {error}", error.instance_path())).collect();
    assert!(errors.is_empty(), "{file} {definition}: {errors:#?}");
}

#[test]
#[ignore = "needs TOOLWATCH_CONFORMANCE_DIR"]
fn needs_conformance_every_file_fits_grafanas_schemas() {
    let schemas = std::env::var_os("TOOLWATCH_CONFORMANCE_DIR").unwrap();
    let check = |file: &str, definition: &str, value: &Value| assert_valid(schemas.as_ref(), file, definition, value);
    for dashboard in dashboards() {
        check("dashboard", "Dashboard", &dashboard);
        for panel in list(&dashboard["panels"]) {
            check("dashboard", "Panel", panel);
            // Grafana publishes no schema for the trace view or for the ClickHouse plugin's queries.
            if panel["type"] != "traces" {
                check(panel["type"].as_str().unwrap(), "Options", &panel["options"]);
            }
            if panel["type"] == "timeseries" {
                check("timeseries", "FieldConfig", &panel["fieldConfig"]["defaults"]["custom"]);
            }
            for target in list(&panel["targets"]).iter().filter(|target| target["datasource"]["type"] == "prometheus") {
                check("prometheus", "Dataquery", target);
            }
        }
    }
    // The alerting schema has the API's shape, in which a rule carries its folder and group.
    let root = repository().join("dashboards");
    for mut rule in grafana_rules(&root) {
        (rule["folderUID"], rule["ruleGroup"], rule["orgID"]) = (json!("toolwatch"), json!("toolwatch"), json!(1));
        // The schema is older than the count of evaluations.
        rule.as_object_mut().unwrap().remove("missing_series_evals_to_resolve");
        check("alerting", "Rule", &rule);
        for query in list(&rule["data"]) {
            let (file, definition) = if query["datasourceUid"] == "__expr__" {
                ("expr", "TypeThreshold")
            } else {
                ("prometheus", "Dataquery")
            };
            check(file, definition, &query["model"]);
        }
    }
    let slack = read(root.join("grafana/provisioning/alerting/toolwatch-slack.yaml"));
    list(&slack["contactPoints"]).iter().for_each(|point| check("alerting", "ContactPoint", &point["receivers"][0]));
    let template = &slack["templates"][0];
    check("alerting", "NotificationTemplate", &json!({ "name": template["name"], "template": template["template"] }));
}

#[test]
fn everything_that_a_file_refers_to_exists() {
    let root = repository().join("dashboards");
    let sources = read(root.join("grafana/provisioning/datasources/toolwatch.yaml"));
    let dashboards = dashboards();
    let uids: BTreeSet<_> =
        list(&sources["datasources"]).iter().chain(&dashboards).map(|it| it["uid"].as_str().unwrap()).collect();
    let reference = regex::Regex::new(r#"(?:"uid":"|/d/)(toolwatch-[a-z]+)"#).unwrap();
    let text = json!(dashboards).to_string();
    assert_eq!(
        reference.captures_iter(&text).map(|found| found.get(1).unwrap().as_str()).collect::<BTreeSet<_>>(),
        uids
    );

    let slack = read(root.join("grafana/provisioning/alerting/toolwatch-slack.yaml"));
    assert!(slack["policies"].is_null(), "a provisioned policy would replace the user's routing");
    for rule in grafana_rules(&root) {
        let receiver = &rule["notification_settings"]["receiver"];
        let point = list(&slack["contactPoints"]).iter().find(|point| point["name"] == *receiver).unwrap();
        let is_escalation = rule["uid"].as_str().unwrap().ends_with("-escalation");
        assert_eq!(point["receivers"][0]["disableResolveMessage"], is_escalation);
        let has_fixed_text = !rule["annotations"].to_string().contains("{{");
        assert_eq!(rule["execErrState"], if has_fixed_text { "Alerting" } else { "KeepLast" });
        assert!(list(&rule["data"]).iter().any(|query| query["refId"] == rule["condition"]));
        assert!(uids.contains(rule["data"][0]["datasourceUid"].as_str().unwrap()));
    }
}

#[test]
fn the_console_and_an_https_clickhouse_are_written_in_and_a_rule_that_is_off_is_deleted() {
    let config = "console_url = 'https://watch.example/$x/'\nclickhouse.url = 'https://db.example'\nalerts.escalate_after = 'never'";
    let export = exported(config);
    let is_secure = |root: &Path| {
        read(root.join("grafana/provisioning/datasources/toolwatch.yaml"))["datasources"][1]["jsonData"]["secure"]
            == true
    };
    assert!(is_secure(export.path()) && !is_secure(&repository().join("dashboards")));
    assert!(!read(export.path().join(RULES)).to_string().contains("Escalation"));
    let file = read(export.path().join("grafana/provisioning/alerting/toolwatch-rules.yaml"));
    assert_eq!(list(&file["deleteRules"]).len(), 2);
    assert_eq!(file["groups"][0]["rules"][0]["labels"]["console_url"], "https://watch.example/$$x");
}

/// Set `TOOLWATCH_TEST_GRAFANA_URL` to a Grafana provisioned from dashboards/grafana, as `http://user:password@host:3000`.
#[test]
#[ignore = "needs TOOLWATCH_TEST_GRAFANA_URL"]
fn needs_grafana_a_real_one_has_loaded_everything() {
    let url = std::env::var("TOOLWATCH_TEST_GRAFANA_URL").unwrap();
    let get = |path: &str| -> Value {
        let response = client().get(format!("{}/api/{path}", url.trim_end_matches('/'))).send().unwrap();
        response.error_for_status().unwrap().json().unwrap()
    };
    for source in ["toolwatch-prometheus", "toolwatch-clickhouse"] {
        assert_eq!(get(&format!("datasources/uid/{source}/health"))["status"], "OK");
    }
    for dashboard in dashboards() {
        let loaded = get(&format!("dashboards/uid/{}", dashboard["uid"].as_str().unwrap()));
        assert_eq!(list(&loaded["dashboard"]["panels"]).len(), list(&dashboard["panels"]).len());
    }
    assert!(list(&get("v1/provisioning/contact-points")).iter().any(|point| point["name"] == "toolwatch-slack"));
    let running = get("prometheus/grafana/api/v1/rules");
    let running: Vec<_> = list(&running["data"]["groups"]).iter().flat_map(|group| list(&group["rules"])).collect();
    for rule in grafana_rules(&repository().join("dashboards")) {
        let state = running.iter().find(|it| it["name"] == rule["title"]).expect("the rule is provisioned");
        assert_ne!(state["health"], "error", "{state}");
    }
}
