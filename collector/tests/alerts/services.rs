//! Real Prometheus, Alertmanager and promtool, on what `toolwatch export` writes.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::grafana_stand_in;
use crate::support::{Process, client, eventually, free_port, toolwatch};

pub(crate) const RULES: &str = "prometheus/toolwatch.rules.yml";
/// Grafana's rules as Prometheus can run them.
const GRAFANA_RULES: &str = "grafana.rules.yml";
pub(crate) const BOTH: &[&str] = &[RULES, GRAFANA_RULES];

/// A folder with both exports for this config, in `grafana/` and `prometheus/`.
pub(crate) fn exported(config: &str) -> TempDir {
    let dir = TempDir::new().unwrap();
    std::fs::write(dir.path().join("toolwatch.toml"), config).unwrap();
    for target in ["grafana", "prometheus"] {
        succeed(toolwatch().args(["export", target, "--out", target, "--config", "toolwatch.toml"]).current_dir(&dir));
    }
    std::fs::write(dir.path().join(GRAFANA_RULES), grafana_stand_in::rules(dir.path()).to_string()).unwrap();
    dir
}

/// Reads YAML, and so JSON too.
pub(crate) fn read(path: impl AsRef<Path>) -> Value {
    serde_norway::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn grafana_rules(export: &Path) -> Vec<Value> {
    list(&read(export.join("grafana/provisioning/alerting/toolwatch-rules.yaml"))["groups"][0]["rules"]).to_vec()
}

#[track_caller]
pub(crate) fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{command:?}:\n{stdout}{}", String::from_utf8_lossy(&output.stderr));
    stdout
}

/// Runs `promtool test rules` on these rule files, evaluating them every `step`.
#[track_caller]
pub(crate) fn promtool(export: &Path, rule_files: &[&str], step: &str, tests: &[Value]) {
    let file = json!({ "rule_files": rule_files, "evaluation_interval": step, "tests": tests });
    std::fs::write(export.join("test.yml"), serde_norway::to_string(&file).unwrap()).unwrap();
    succeed(Command::new("promtool").args(["check", "rules", "--lint-fatal", RULES]).current_dir(export));
    succeed(Command::new("promtool").args(["test", "rules", "test.yml"]).current_dir(export));
}

pub(crate) struct Service {
    address: String,
    _process: Process,
}

impl Service {
    fn start(command: &mut Command, folder: &Path) -> Self {
        let address = format!("127.0.0.1:{}", free_port());
        command.arg(format!("--web.listen-address={address}")).current_dir(folder);
        let service = Self { address, _process: Process::spawn(command, &folder.join("log")) };
        let ready = format!("http://{}/-/ready", service.address);
        eventually("a service to be ready", || client().get(&ready).send().ok()?.error_for_status().ok());
        service
    }

    /// Alertmanager with the config in `folder`.
    pub(crate) fn alertmanager(folder: &Path, webhook: &str) -> Self {
        std::fs::write(folder.join("slack-webhook"), webhook).unwrap();
        let program = which::which("prometheus-alertmanager").unwrap_or_else(|_| "alertmanager".into());
        let arguments = ["--config.file=alertmanager.yml", "--storage.path=silences", "--cluster.listen-address="];
        Self::start(Command::new(program).args(arguments), folder)
    }

    /// Prometheus with the rules of both exports, once it has scraped the collectors at `admins`.
    pub(crate) fn prometheus(export: &Path, admins: &[&str], alertmanagers: &[Self]) -> Self {
        let targets = |address: &str| json!({ "targets": [address.trim_start_matches("http://")] });
        let config = json!({
            "global": { "scrape_interval": "5s" },
            "rule_files": BOTH,
            "scrape_configs": [{ "job_name": "toolwatch", "static_configs": Vec::from_iter(admins.iter().copied().map(targets)) }],
            "alerting": { "alertmanagers": Vec::from_iter(alertmanagers.iter().map(|it| json!({ "static_configs": [targets(&it.address)] }))) },
        });
        std::fs::write(export.join("prometheus.yml"), config.to_string()).unwrap();
        let service = Self::start(
            Command::new("prometheus").args(["--config.file=prometheus.yml", "--storage.tsdb.path=tsdb"]),
            export,
        );
        eventually("the first scrape", || service.query("toolwatch_build_info").pop());
        service
    }

    /// The labels and value of each series that an instant query gives.
    pub(crate) fn query(&self, expression: &str) -> Vec<(Value, f64)> {
        let body = url::form_urlencoded::Serializer::new(String::new()).append_pair("query", expression).finish();
        let request = client().post(format!("http://{}/api/v1/query", self.address));
        let reply: Value = request
            .header("content-type", "application/x-www-form-urlencoded")
            .body(body)
            .send()
            .unwrap()
            .json()
            .unwrap();
        assert_eq!(reply["status"], "success", "{expression}: {reply}");
        list(&reply["data"]["result"])
            .iter()
            .map(|it| (it["metric"].clone(), it["value"][1].as_str().unwrap().parse().unwrap()))
            .collect()
    }
}
