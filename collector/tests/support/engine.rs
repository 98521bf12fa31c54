use tempfile::TempDir;

use super::{Process, Reply, client, free_port, toolwatch};

/// `toolwatch engine`, standing in for an outside ClickHouse.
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
