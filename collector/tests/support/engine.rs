use tempfile::TempDir;

use super::{Process, Reply, client, free_port, toolwatch};

/// `toolwatch engine`, standing in for an outside ClickHouse that a test may stop or damage.
pub struct Engine {
    pub process: Process,
    /// For `--clickhouse-url`.
    pub url: String,
    pub port: u16,
    pub dir: TempDir,
    arguments: Vec<String>,
}

fn launch(dir: &TempDir, arguments: &[String]) -> Process {
    let mut command = toolwatch();
    command
        .arg("engine")
        .arg("--data-dir")
        .arg(dir.path())
        .args(arguments)
        .env("TOOLWATCH_ENGINE_PASSWORD", Engine::PASSWORD);
    let mut process = Process::spawn(&mut command, &dir.path().join("log"));
    process.wait_for("is listening on");
    process
}

impl Engine {
    pub const PASSWORD: &str = "s3cr@t/pw";

    pub fn start() -> Self {
        Self::start_with(&[])
    }

    pub fn start_with(arguments: &[&str]) -> Self {
        let (dir, port) = (TempDir::new().unwrap(), free_port());
        let mut arguments: Vec<String> = arguments.iter().map(|argument| argument.to_string()).collect();
        arguments.push(format!("--port={port}"));
        let url = format!("http://toolwatch:s3cr%40t%2Fpw@127.0.0.1:{port}/toolwatch");
        Self { process: launch(&dir, &arguments), url, port, dir, arguments }
    }

    /// The two shards of a cluster named `eu-1`, and a collector's config for them.
    pub fn two_shards() -> ([Self; 2], String) {
        let ports = [free_port(), free_port()];
        let login = format!("<user>toolwatch</user><password>{}</password>", Self::PASSWORD);
        let shard =
            |port| format!("<shard><replica><host>127.0.0.1</host><port>{port}</port>{login}</replica></shard>");
        let servers = format!("<remote_servers><eu-1>{}</eu-1></remote_servers>", ports.map(shard).concat());
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("<clickhouse>{servers}</clickhouse>")).unwrap();
        let extra = file.path().to_str().unwrap();
        let engines = ports.map(|port| Self::start_with(&["--tcp-port", &port.to_string(), "--extra-config", extra]));
        let config = format!("[clickhouse]\ncluster = 'eu-1'\nnodes = ['{}', '{}']", engines[0].url, engines[1].url);
        (engines, config)
    }

    pub fn stop(&mut self) {
        assert!(self.process.stop().success());
    }

    pub fn restart(&mut self) {
        self.process.kill();
        self.process = launch(&self.dir, &self.arguments);
    }

    /// Runs any statement as the unrestricted user. Name tables as `toolwatch.calls`.
    pub fn sql(&self, statement: &str) -> String {
        let request =
            client().post(format!("http://127.0.0.1:{}", self.port)).basic_auth("toolwatch", Some(Self::PASSWORD));
        let reply = Reply::to(request.body(statement.to_owned()));
        assert_eq!(reply.status, 200, "{statement}: {}", reply.body);
        reply.body.trim_end_matches('\n').to_owned()
    }
}
