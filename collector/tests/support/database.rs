use std::process::Command;

use url::Url;

use super::{Collector, Reply, client, eventually, shared_database, toolwatch};

/// A database, by its `--clickhouse-url`.
#[derive(Clone)]
pub struct Database(pub String);

impl Database {
    pub fn shared() -> Self {
        Self(shared_database())
    }

    pub fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap()
    }

    pub fn try_sql(&self, statement: &str) -> Option<Reply> {
        let mut url = Url::parse(&self.0).unwrap();
        url.set_path("");
        let response = client().post(url).query(&[("database", self.name())]).body(statement.to_owned()).send().ok()?;
        Some(Reply {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body: response.text().ok()?,
        })
    }

    #[track_caller]
    pub fn sql(&self, statement: &str) -> String {
        let reply = self.try_sql(statement).unwrap();
        assert_eq!(reply.status, 200, "{statement}: {}", reply.body);
        reply.body.trim_end_matches('\n').to_owned()
    }

    /// Waits until the server takes the statement.
    pub fn insist(&self, statement: &str) {
        eventually(statement, || self.try_sql(statement).filter(|reply| reply.status == 200));
    }

    pub fn collector(&self, config: &str) -> Collector {
        Collector::start_with(config, &["--clickhouse-url", &self.0])
    }

    /// `toolwatch SUBCOMMAND` on this database.
    pub fn command(&self, subcommand: &str) -> Command {
        let mut command = toolwatch();
        command.args([subcommand, "--clickhouse-url", &self.0]);
        command
    }
}
