use std::process::{Command, ExitStatus};

use reqwest::blocking::RequestBuilder;
use serde_json::Value;
use tempfile::TempDir;

use super::{Database, Process, Reply, client, eventually, free_port, shared_database, toolwatch};

/// `toolwatch serve`, in a folder of its own. It keeps its ports over a restart.
pub struct Collector {
    pub process: Process,
    pub ingest: String,
    pub admin: String,
    /// Holds `config.toml` and `data/`.
    pub dir: TempDir,
    arguments: Vec<String>,
}

fn command(dir: &TempDir, subcommand: &str, arguments: &[String]) -> Command {
    let mut command = toolwatch();
    command.current_dir(dir).env("TOOLWATCH_CONFIG", "config.toml").env("TOOLWATCH_DATA_DIR", dir.path().join("data"));
    command.env("SSL_CERT_FILE", dir.path().join("ca.pem")).arg(subcommand).args(arguments);
    if !dir.path().join("ca.pem").exists() {
        command.env_remove("SSL_CERT_FILE");
    }
    command
}

fn serve(dir: &TempDir, arguments: &[String]) -> Process {
    Process::spawn(command(dir, "serve", arguments).args(["--log-format", "json"]), &dir.path().join("log"))
}

impl Collector {
    /// With an empty database of its own on the test program's shared engine.
    pub fn start(config: &str) -> Self {
        Self::start_with(config, &[])
    }

    /// Likewise, unless `arguments` hold `--clickhouse-url`.
    pub fn start_with(config: &str, arguments: &[&str]) -> Self {
        if arguments.contains(&"--clickhouse-url") {
            return Self::start_ready(config, arguments);
        }
        Self::start_ready(config, &[arguments, &["--clickhouse-url", &shared_database()]].concat())
    }

    /// Likewise, with a way to write to its tables.
    pub fn start_writable(config: &str) -> (Self, Database) {
        let url = shared_database();
        (Self::start_with(config, &["--clickhouse-url", &url]), Database(url.clone()))
    }

    /// With its own embedded engine, for a test of that engine.
    pub fn start_embedded(config: &str) -> Self {
        Self::start_ready(config, &[])
    }

    fn start_ready(config: &str, arguments: &[&str]) -> Self {
        let collector = Self::start_in(TempDir::new().unwrap(), config, arguments);
        collector.wait_ready();
        collector
    }

    /// Waits only until it listens. A `ca.pem` in `dir` is trusted.
    pub fn start_in(dir: TempDir, config: &str, arguments: &[&str]) -> Self {
        std::fs::write(dir.path().join("config.toml"), config).unwrap();
        let [ingest, admin] = [(); 2].map(|()| format!("127.0.0.1:{}", free_port()));
        let addresses = ["--ingest-addr", &ingest, "--admin-addr", &admin];
        let arguments: Vec<String> = addresses.iter().chain(arguments).map(|argument| argument.to_string()).collect();
        let mut process = serve(&dir, &arguments);
        process.wait_for("\"listening\"");
        Self { process, ingest: format!("http://{ingest}"), admin: format!("http://{admin}"), dir, arguments }
    }

    pub fn wait_ready(&self) {
        eventually("readiness", || (self.get("/readyz").status == 200).then_some(()));
    }

    pub fn kill(&mut self) {
        self.process.kill();
    }

    pub fn stop(&mut self) -> ExitStatus {
        self.process.stop()
    }

    /// Starts it again, after `kill -9` if it still runs, and waits until it listens.
    pub fn restart(&mut self) {
        self.kill();
        self.process = serve(&self.dir, &self.arguments);
        self.process.wait_for("\"listening\"");
    }

    pub fn logs(&self) -> String {
        self.process.logs()
    }

    /// Another subcommand, with the same settings.
    pub fn command(&self, subcommand: &str) -> Command {
        command(&self.dir, subcommand, &self.arguments)
    }

    pub fn post(&self) -> RequestBuilder {
        client().post(format!("{}/v1/traces", self.ingest))
    }

    pub fn send(&self, export: &Value) -> Reply {
        Reply::to(self.post().json(export))
    }

    pub fn get(&self, path: &str) -> Reply {
        Reply::to(client().get(format!("{}{path}", self.admin)))
    }

    pub fn api(&self, path: &str) -> Value {
        let reply = self.get(path);
        assert_eq!(reply.status, 200, "{path}: {}", reply.body);
        reply.json()
    }

    pub fn sql(&self, query: &str) -> String {
        let output = self.command("sql").arg(query).output().unwrap();
        assert!(output.status.success(), "{query}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end_matches('\n').to_owned()
    }

    /// Waits until ClickHouse holds all that was acknowledged.
    pub fn settle(&self) {
        eventually("the spool to drain", || {
            // A reader of the API ends the gathering.
            self.get("/api/v1/alerts");
            (self.metric("toolwatch_spool_bytes", &[]) == 0.0).then_some(())
        });
    }

    /// The sum of the series that have these labels.
    pub fn metric(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        let page = self.get("/metrics");
        assert_eq!(page.status, 200);
        let series =
            page.body.lines().filter(|line| line.strip_prefix(name).is_some_and(|rest| rest.starts_with(['{', ' '])));
        series
            .filter(|line| labels.iter().all(|(label, value)| line.contains(&format!("{label}=\"{value}\""))))
            .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .sum()
    }

    pub fn dropped(&self, reason: &str) -> f64 {
        self.metric("toolwatch_spans_dropped_total", &[("reason", reason)])
    }
}
