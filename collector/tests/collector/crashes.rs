//! Inserts that end badly. ClickHouse may hold any part of their batch, and any of its tokens.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use axum::body::Bytes;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use rustix::process::Signal;
use tempfile::TempDir;

use crate::books::{CALLS, failed_tries, visits};
use crate::support::{Collector, Database, Engine, Process, call, eventually, export, free_port, signal};

/// Where a table keeps the tokens of its inserts. ClickHouse writes one just before it commits the rows.
pub(crate) struct TokenLog(PathBuf);

impl TokenLog {
    pub(crate) fn of(database: &Database, table: &str) -> Self {
        let query =
            format!("SELECT data_paths[1] FROM system.tables WHERE database = currentDatabase() AND name = '{table}'");
        let reply = eventually("the engine", || database.try_sql(&query).filter(|reply| reply.status == 200));
        Self(PathBuf::from(reply.body.trim_end()).join("deduplication_logs"))
    }

    fn files(&self) -> Vec<PathBuf> {
        fs::read_dir(&self.0).unwrap().map(|file| file.unwrap().path()).collect()
    }

    pub(crate) fn size(&self) -> u64 {
        self.files().iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
    }
}

/// Has strace tamper with one system call of a running process, until the result is dropped.
pub(crate) fn tamper(pid: u32, call: &str, how: &str, paths: &[PathBuf], dir: &TempDir) -> Process {
    let mut strace = std::process::Command::new("strace");
    strace.args(["-f", "-p", &pid.to_string(), "-e", &format!("trace={call}"), "-e", &format!("inject={call}:{how}")]);
    strace.args(paths.iter().flat_map(|path| ["-P".as_ref(), path.as_os_str()]));
    let mut strace = Process::spawn(&mut strace, &dir.path().join("strace"));
    strace.wait_for("attached");
    strace
}

#[test]
#[ignore = "needs strace, and the right to trace a running process"]
fn needs_strace_a_kill_between_a_token_and_its_rows_loses_nothing_in_any_table() {
    let engine = Engine::start();
    let database = Database(engine.url.clone());
    let mut collector = database.collector("");
    collector.send(&visits(1));
    collector.settle();
    let written = "SELECT DISTINCT table FROM system.parts WHERE database = currentDatabase() AND table IN \
        (SELECT table FROM system.columns WHERE name IN ('batch', 'marks', 'sessions', 'descriptor'))";
    let tables = database.sql(written);
    assert!(tables.lines().count() >= 9, "{tables}");
    for (round, table) in tables.lines().enumerate() {
        let (log, pid) = (TokenLog::of(&database, table), engine.process.engine_pid().unwrap());
        let (size, strace) = (log.size(), tamper(pid, "write", "delay_exit=20000000", &log.files(), &engine.dir));
        collector.send(&visits(10));
        eventually("the token", || (log.size() > size).then_some(()));
        collector.kill();
        signal(pid, Signal::KILL);
        drop(strace);
        eventually("a new engine", || engine.process.engine_pid().filter(|new| *new != pid));
        collector.restart();
        collector.settle();
        println!("killed at {table}");
        database.assert_balanced(CALLS + (round + 1) * 10 * CALLS);
    }
}

#[test]
fn tokens_that_a_power_cut_took_double_nothing() {
    let mut engine = Engine::start();
    let database = Database(engine.url.clone());
    let mut collector = database.collector("");
    database.sql("ALTER TABLE spans ADD CONSTRAINT closed CHECK throwIf(name != '') = 0");
    collector.send(&visits(10));
    failed_tries(&collector, 1);
    collector.kill();
    database.sql("ALTER TABLE spans DROP CONSTRAINT closed");
    let logs = ["calls", "calls_hourly", "calls_daily", "problems_hourly"].map(|table| TokenLog::of(&database, table));
    engine.stop();
    for log in logs {
        assert!(log.size() > 0);
        log.files().iter().for_each(|file| fs::write(file, "").unwrap());
    }
    engine.restart();
    collector.restart();
    collector.settle();
    database.assert_balanced(10 * CALLS);
}

#[test]
fn a_view_that_rejects_a_row_sets_nothing_aside_and_doubles_nothing() {
    let database = Database::shared();
    let collector = database.collector("");
    database.sql("ALTER TABLE calls_daily ADD CONSTRAINT picky CHECK tool != 'odd'");
    collector.send(&export("shop", (0..128).map(|index| call(if index == 77 { "odd" } else { "a" }).json())));
    failed_tries(&collector, 2);
    database.sql("ALTER TABLE calls_daily DROP CONSTRAINT picky");
    collector.settle();
    database.assert_balanced(128);
    assert_eq!(collector.dropped("rejected_by_clickhouse"), 0.0);
}

#[test]
fn a_batch_that_a_proxy_finds_too_large_is_split() {
    let database = Database::shared();
    let (port, mut url) = (free_port(), url::Url::parse(&database.0).unwrap());
    let (upstream, refused) = (url.port().unwrap(), Arc::new(AtomicU32::new(0)));
    let count = refused.clone();
    let relay = async move |method: Method, uri: Uri, mut headers: HeaderMap, body: Bytes| {
        if body.len() > 16_000 {
            count.fetch_add(1, Relaxed);
            return (StatusCode::PAYLOAD_TOO_LARGE, axum::body::Body::from("<h1>413 Request Entity Too Large</h1>"));
        }
        headers.remove("transfer-encoding");
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let request = client.request(method, format!("http://127.0.0.1:{upstream}{uri}")).headers(headers).body(body);
        let reply = request.send().await.unwrap();
        (reply.status(), reply.bytes().await.unwrap().into())
    };
    drop(database.collector(""));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind(("127.0.0.1", port))).unwrap();
    runtime.spawn(axum::serve(listener, axum::Router::new().fallback(relay)).into_future());
    url.set_port(Some(port)).unwrap();

    let collector = Database(url.into()).collector("");
    collector.send(&visits(30));
    collector.settle();
    database.assert_balanced(30 * CALLS);
    assert!(refused.load(Relaxed) > 0 && collector.dropped("rejected_by_clickhouse") == 0.0);
}

#[test]
fn two_collectors_that_take_the_same_batch_at_the_same_moment_store_it_once() {
    let database = Database::shared();
    let mut collectors = [database.collector(""), database.collector("")];
    for round in 1..=4 {
        // Both hold the batch while ClickHouse refuses their claims, and start on it together.
        database.sql("ALTER TABLE seen ADD CONSTRAINT closed CHECK id = 0");
        let batch = visits(20);
        for collector in &mut collectors {
            collector.send(&batch);
            collector.kill();
        }
        database.sql("ALTER TABLE seen DROP CONSTRAINT closed");
        std::thread::scope(|scope| collectors.each_mut().map(|collector| scope.spawn(|| collector.restart())).len());
        collectors.iter().for_each(Collector::settle);
        database.assert_balanced(round * 20 * CALLS);
    }
}
