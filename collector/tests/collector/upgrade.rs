//! What release 0.1.0 stored opens whole. `fixtures/make-data-0.1.0` says what its data folder holds.

use std::fs::{self, File};
use std::process::Command;

use tempfile::TempDir;

use crate::books::{CALLS, printed, visits};
use crate::support::{Collector, Database, Process, Reply, call, client, eventually, export, free_port};

const ALL_TIME: &str = "app=shop&since=2026-11-01T00:00:00Z";

fn unpacked() -> TempDir {
    let (dir, archive) =
        (TempDir::new().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/data-0.1.0.tar.gz"));
    tar::Archive::new(flate2::read::GzDecoder::new(File::open(archive).unwrap())).unpack(&dir).unwrap();
    dir
}

fn embedded(collector: &Collector) -> Database {
    Database(toolwatch::engine::Engine::running(&collector.dir.path().join("data")).unwrap().unwrap().writer_url())
}

#[test]
fn the_tables_the_spool_and_a_pinned_batch_all_come_through() {
    let collector = Collector::start_in(unpacked(), "", &[]);
    collector.settle();
    let database = embedded(&collector);
    database.assert_balanced(26);
    assert_eq!(printed(&mut collector.command("replay")), "Stored 1 spans.\n");
    database.assert_balanced(27);

    let errors = collector.api(&format!("/api/v1/errors?{ALL_TIME}"));
    assert_eq!((&errors["errors"][0]["calls"], errors["errors"].as_array().unwrap().len()), (&9.into(), 1));
    let tool = collector.get(&format!("/api/v1/tool?tool=search&{ALL_TIME}")).body;
    assert!(tool.contains("Finds products"), "{tool}");
    assert!(collector.get("/api/v1/sourcemaps?app=shop&release=1.0").body.contains("app.js"));

    // What was stored before statuses and tokens is open, and was uploaded by nobody.
    assert!(collector.api("/api/v1/sourcemaps?app=shop&release=1.0")["sourcemaps"][0]["uploaded_by"].is_null());
    assert_eq!([&errors["errors"][0]["status"], &errors["errors"][0]["last_release"]], ["open", "1.0"]);
    let status = format!("{}/api/v1/errors/{}/status", collector.admin, errors["errors"][0]["group"].as_str().unwrap());
    let resolved = Reply::to(client().put(status).json(&serde_json::json!({ "status": "resolved" })));
    assert_eq!(resolved.json()["status"], "resolved");
    assert_eq!(collector.api(&format!("/api/v1/errors?status=resolved&{ALL_TIME}"))["errors"][0]["calls"], 9);
    let silence = client().post(format!("{}/api/v1/silences", collector.admin));
    assert_eq!(Reply::to(silence.json(&serde_json::json!({ "app": "shop", "for": "1h" }))).json()["shared"], true);

    // A device sends one of the stored calls again.
    let repeat = call("search").field("traceId", format!("{:032x}", 41)).field("spanId", format!("{:016x}", 41));
    let repeat =
        repeat.field("startTimeUnixNano", "1796126400000000000").field("endTimeUnixNano", "1796126400020000000");
    collector.send(&export("shop", [repeat.json()]));
    collector.send(&visits(1));
    collector.settle();
    database.assert_balanced(27 + CALLS);
    assert_eq!(printed(collector.command("erase").args(["--user", "u1"])), "Erased 11 spans.\n");
}

#[test]
fn a_backup_of_the_old_tables_changes_nothing_and_restores() {
    let dir = unpacked();
    fs::remove_dir_all(dir.path().join("data/spool")).unwrap();
    let run = |arguments: &[&str]| {
        printed(crate::support::toolwatch().current_dir(&dir).args(arguments).args(["--data-dir", "data"]))
    };
    run(&["backup", "backup"]);
    assert_eq!(run(&["sql", "SELECT max(version) FROM schema_migrations"]), "1\n");
    let database = Database::shared();
    printed(database.command("restore").arg(dir.path().join("backup")));
    let counts = "SELECT max(version), (SELECT sum(calls) FROM calls_hourly), (SELECT sum(calls) FROM calls_daily) FROM schema_migrations";
    assert_eq!(database.sql(counts), "1\t19\t15");
    printed(&mut database.command("migrate"));
    let counts = "SELECT count(), countIf(user = 'u1'), (SELECT sum(calls) FROM calls_hourly), (SELECT count() FROM source_maps) FROM calls";
    assert_eq!(database.sql(counts), "19\t10\t19\t1");
}

/// A collector of the last release.
struct Old {
    process: Process,
    ports: [u16; 2],
}

impl Old {
    fn start(database: &Database, dir: &TempDir) -> Self {
        let (mut command, ports) =
            (Command::new(std::env::var("TOOLWATCH_TEST_RELEASE").unwrap()), [free_port(), free_port()]);
        let [ingest, admin] = ports.map(|port| format!("127.0.0.1:{port}"));
        command.args(["serve", "--clickhouse-url", &database.0, "--ingest-addr", &ingest, "--admin-addr", &admin]);
        let mut process =
            Process::spawn(command.arg("--data-dir").arg(dir.path().join("data")), &dir.path().join("old.log"));
        process.wait_for("listening");
        Self { process, ports }
    }

    fn send(&self, export: &serde_json::Value) {
        let reply = client().post(format!("http://127.0.0.1:{}/v1/traces", self.ports[0])).json(export).send();
        assert_eq!(reply.unwrap().status(), 200);
    }

    fn wait_for_metric(&self, line: &str) {
        let page =
            || client().get(format!("http://127.0.0.1:{}/metrics", self.ports[1])).send().unwrap().text().unwrap();
        eventually(line, || page().lines().any(|has| has == line).then_some(()));
    }
}

#[test]
#[ignore = "needs TOOLWATCH_TEST_RELEASE, the path of the last release's binary"]
fn needs_release_a_rolling_upgrade_loses_and_doubles_nothing() {
    let (database, dirs) = (Database::shared(), [(); 2].map(|()| TempDir::new().unwrap()));
    let [mut running, mut pinned] = dirs.each_ref().map(|dir| Old::start(&database, dir));
    running.wait_for_metric("toolwatch_clickhouse_up 1");

    // One is killed with a batch that some rollups have, and others not.
    database.sql("ALTER TABLE calls_daily ADD CONSTRAINT closed CHECK throwIf(calls > 0) = 0");
    pinned.send(&visits(1));
    pinned.wait_for_metric("toolwatch_clickhouse_up 0");
    pinned.process.kill();
    database.sql("ALTER TABLE calls_daily DROP CONSTRAINT closed");

    // The other goes on inserting while a new collector migrates, and afterwards.
    let new = std::thread::scope(|scope| {
        let new = scope.spawn(|| database.collector(""));
        for _ in 0..30 {
            running.send(&visits(1));
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        new.join().unwrap()
    });
    // Each drops a repeat of what the other has stored.
    let [to_old, to_new] = [visits(1), visits(1)];
    for (for_old, for_new) in [(&to_old, &to_new), (&to_new, &to_old)] {
        running.send(for_old);
        new.send(for_new);
        running.wait_for_metric("toolwatch_spool_bytes 0");
        new.settle();
    }

    // Restarted, it refuses the new tables and keeps what it is sent.
    running.process.kill();
    let mut restarted = Old::start(&database, &dirs[0]);
    restarted.send(&visits(1));
    eventually("the refusal", || restarted.process.logs().contains("upgrade Toolwatch").then_some(()));
    restarted.process.stop();

    for dir in dirs {
        Collector::start_in(dir, "", &["--clickhouse-url", &database.0]).settle();
    }
    database.assert_balanced(34 * CALLS);
}
