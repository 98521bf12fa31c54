//! The embedded ClickHouse's life, and what is said when it cannot start.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Collector, Reply, client, eventually, free_port, is_running, toolwatch};

pub(crate) fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn serve(dir: &TempDir) -> Command {
    let mut command = toolwatch();
    command.args(["serve", "--ingest-addr=127.0.0.1:0", "--admin-addr=127.0.0.1:0"]).current_dir(dir);
    command
}

#[test]
fn the_engine_never_outlives_the_collector() {
    let mut collector = Collector::start_embedded("");
    let first = collector.process.engine_pid().unwrap();
    collector.kill();
    eventually("the engine to stop", || (!is_running(first)).then_some(()));
    collector.restart();
    let second = collector.process.engine_pid().unwrap();
    assert!(is_running(second) && collector.stop().success() && !is_running(second));
}

#[test]
fn the_engine_is_closed_to_strangers_and_sql_only_reads() {
    let port = free_port();
    let collector = Collector::start_embedded(&format!("[engine]\nport = {port}"));
    let stranger = Reply::to(client().post(format!("http://127.0.0.1:{port}")).body("SELECT * FROM toolwatch.calls"));
    assert!(stranger.body.contains("ACCESS_DENIED"), "{stranger:?}");
    for query in
        ["DROP TABLE calls", "INSERT INTO seen (id) VALUES (1)", "SELECT * FROM file('config.toml', LineAsString)"]
    {
        let said = refusal(collector.command("sql").arg(query));
        assert!(said.contains("ACCESS_DENIED") || said.contains("READONLY"), "{said}");
    }
    assert_eq!(
        collector.sql("SELECT '?', value FROM system.settings WHERE name = 'max_memory_usage';"),
        "?\t1073741824"
    );

    assert!(refusal(&mut collector.command("serve")).contains("choose another --data-dir"));
    let elsewhere = TempDir::new().unwrap();
    let busy = refusal(serve(&elsewhere).arg("--config").arg(collector.dir.path().join("config.toml")));
    assert!(busy.contains(&format!("cannot listen on port {port}")), "{busy}");
    let busy = refusal(collector.command("serve").arg("--data-dir").arg(elsewhere.path()));
    assert!(busy.contains("choose another with --ingest-addr"), "{busy}");
}

#[test]
fn sql_ends_quietly_when_its_reader_has_seen_enough() {
    let collector = Collector::start("");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = collector.command("sql").arg("SELECT * FROM numbers(100000)").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_failed_fetch_says_what_to_do_and_leaves_nothing_behind() {
    for (npm, advice) in [
        (None, "install Node.js"),
        (Some("echo 'npm error 404' >&2; exit 1"), "npm error 404"),
        (Some("echo broken > lib.tgz; echo lib.tgz"), "checksum is wrong"),
    ] {
        let dir = TempDir::new().unwrap();
        if let Some(script) = npm {
            std::fs::write(dir.path().join("npm"), format!("#!/bin/sh\n{script}\n")).unwrap();
            std::fs::set_permissions(dir.path().join("npm"), std::fs::Permissions::from_mode(0o755)).unwrap();
        }
        let mut command = serve(&dir);
        command
            .env_remove("TOOLWATCH_ENGINE_LIBRARY")
            .env_remove("XDG_CACHE_HOME")
            .env("HOME", dir.path())
            .env("PATH", dir.path());
        for _ in 0..2 {
            let said = refusal(&mut command);
            assert!(said.contains(advice) && said.contains("--engine-library"), "{said}");
        }
    }
}

#[test]
fn a_named_library_that_is_missing_or_wrong_is_reported() {
    let dir = TempDir::new().unwrap();
    assert!(refusal(serve(&dir).args(["--engine-library", "lib.so"])).contains("cannot open lib.so"));
    std::fs::write(dir.path().join("lib.so"), "not a library").unwrap();
    assert!(refusal(serve(&dir).args(["--engine-library", "lib.so"])).contains("cannot load the engine's library"));
}
