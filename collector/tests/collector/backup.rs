//! Backups, by `toolwatch backup` and by ClickHouse's own tools, and `toolwatch replay`.

use std::fs;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;

use crate::books::{CALLS, failed_tries, printed, refusal, visits};
use crate::support::{Collector, Database, Engine, Reply, call, client, eventually, export, toolwatch};

const MAP: &str = r#"{"version":3,"sources":["cart.ts"],"names":[],"mappings":"AAAA"}"#;

/// Runs `work` while visits arrive, and says how many calls were acknowledged before it began.
fn under_load(collector: &Collector, work: impl FnOnce()) -> usize {
    let (done, sent) = (AtomicBool::new(false), AtomicUsize::new(0));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for _ in (0..2000).take_while(|_| !done.load(Relaxed)) {
                assert_eq!(collector.send(&visits(1)).status, 200);
                sent.fetch_add(CALLS, Relaxed);
                std::thread::sleep(Duration::from_millis(30));
            }
        });
        let before = eventually("some load", || Some(sent.load(Relaxed)).filter(|sent| *sent > 5 * CALLS));
        work();
        done.store(true, Relaxed);
        before
    })
}

fn count(database: &Database) -> usize {
    database.sql("SELECT count() FROM calls").parse().unwrap()
}

#[test]
fn another_machine_gives_the_same_counts_errors_silences_and_source_maps() {
    let old = Collector::start_embedded("[retention]\ncalls_days = 90");
    let upload = format!("{}/api/v1/sourcemaps?app=shop&release=1.0&file=app.js", old.admin);
    assert!(Reply::to(client().put(upload).body(MAP)).status < 300);
    old.send(&visits(7));
    old.settle();
    let group = old.api("/api/v1/errors")["errors"][0]["group"].as_str().unwrap().to_owned();
    let resolve = client().put(format!("{}/api/v1/errors/{group}/status", old.admin));
    assert_eq!(Reply::to(resolve.json(&json!({ "status": "resolved" }))).status, 200);
    let silence = client().post(format!("{}/api/v1/silences", old.admin));
    let silence = Reply::to(silence.json(&json!({ "app": "shop", "for": "1h" }))).json();
    let dir = TempDir::new().unwrap();
    let backup = dir.path().join("backup");
    printed(old.command("backup").arg(&backup));
    assert!(refusal(old.command("backup").arg(&backup)).contains("not an empty folder"));
    assert!(refusal(old.command("restore").arg(&backup)).contains("already has rows"));

    printed(toolwatch().arg("restore").arg(&backup).arg("--data-dir").arg(dir.path().join("data")));
    let new = Collector::start_in(dir, "", &[]);
    new.wait_ready();
    assert_eq!(new.api("/api/v1/errors?app=shop")["errors"][0]["calls"], 14);
    for (route, release) in [("tools", ""), ("errors", ""), ("calls", ""), ("sourcemaps", "&release=1.0")] {
        let [before, after] =
            [&old, &new].map(|collector| collector.api(&format!("/api/v1/{route}?app=shop{release}"))[route].clone());
        assert!(before[0].is_object(), "{route}");
        assert_eq!(before, after);
    }
    assert_eq!(new.api("/api/v1/errors")["errors"][0]["status"], "resolved");
    eventually("the silence", || (new.api("/api/v1/silences")["silences"][0]["id"] == silence["id"]).then_some(()));
    assert_eq!(new.sql("SELECT content FROM source_maps"), MAP);
    assert!(new.logs().contains(r#""periods.calls_days":90"#));
}

#[test]
fn a_backup_under_load_balances_on_one_server_and_on_shards() {
    let (source, dir) = (Database::shared(), TempDir::new().unwrap());
    let (collector, backup) = (source.collector(""), dir.path().join("backup"));
    let before = under_load(&collector, || drop(printed(collector.command("backup").arg(&backup))));

    let single = Database::shared();
    printed(single.command("restore").arg(&backup));
    assert!(count(&single) >= before);
    single.assert_balanced(count(&single));

    let (engines, config) = Engine::two_shards();
    let (shards, file, again) =
        (Database(engines[0].url.clone()), dir.path().join("config.toml"), dir.path().join("again"));
    fs::write(&file, config).unwrap();
    printed(shards.command("restore").arg(&backup).arg("--config").arg(&file));
    shards.assert_balanced(count(&single));
    printed(shards.command("backup").arg(&again).arg("--config").arg(&file));
    let back = Database::shared();
    printed(back.command("restore").arg(&again));
    back.assert_balanced(count(&single));
}

#[test]
fn a_batch_that_came_after_the_rollups_were_copied_is_counted_in_them() {
    let (source, dir) = (Database::shared(), TempDir::new().unwrap());
    let (collector, [early, late]) = (source.collector(""), ["early", "late"].map(|name| dir.path().join(name)));
    for backup in [&early, &late] {
        collector.send(&visits(3));
        printed(collector.command("backup").arg(backup));
    }
    for file in ["calls.native.gz", "spans.native.gz"] {
        fs::copy(late.join(file), early.join(file)).unwrap();
    }
    let target = Database::shared();
    printed(target.command("restore").arg(&early));
    target.assert_balanced(6 * CALLS);

    let calls = fs::read(late.join("calls.native.gz")).unwrap();
    fs::write(late.join("calls.native.gz"), &calls[..calls.len() / 2]).unwrap();
    assert!(
        refusal(Database::shared().command("restore").arg(&late)).contains("calls.native.gz is missing or damaged")
    );
    fs::remove_file(late.join("backup.json")).unwrap();
    assert!(refusal(Database::shared().command("restore").arg(&late)).contains("not a finished backup"));
}

/// The steps of docs/data.md.
#[test]
fn clickhouses_own_backup_balances_while_the_collectors_are_held() {
    let dir = TempDir::new().unwrap();
    let (extra, folder) = (dir.path().join("extra.xml"), dir.path().display());
    fs::write(&extra, format!("<clickhouse><backups><allowed_path>{folder}</allowed_path></backups></clickhouse>"))
        .unwrap();
    let engine = Engine::start_with(&["--extra-config", extra.to_str().unwrap()]);
    let admin = Database(engine.url.clone());
    let collector = admin.collector("");
    let release = || admin.sql("ALTER TABLE toolwatch.seen DROP CONSTRAINT held_for_backup");
    collector.send(&visits(1));
    collector.settle();
    under_load(&collector, || {
        admin.sql("ALTER TABLE toolwatch.seen ADD CONSTRAINT held_for_backup CHECK id = 0");
        failed_tries(&collector, 1);
        admin.sql(&format!("BACKUP DATABASE toolwatch TO File('{folder}/backup')"));
        release();
    });
    collector.settle();
    admin.assert_balanced(collector.metric("toolwatch_tool_calls_total", &[]) as usize);
    drop(collector);

    engine.sql("DROP DATABASE toolwatch SYNC");
    engine.sql(&format!("RESTORE DATABASE toolwatch FROM File('{folder}/backup')"));
    release();
    let restored = count(&admin);
    assert!(restored >= CALLS);
    let collector = admin.collector("");
    collector.send(&visits(1));
    collector.settle();
    admin.assert_balanced(restored + CALLS);
}

#[test]
fn spans_that_were_set_aside_are_replayed_once_the_cause_is_gone() {
    let database = Database::shared();
    let collector = database.collector("");
    database.sql("ALTER TABLE calls ADD CONSTRAINT picky CHECK tool != 'odd'");
    collector.send(&export("shop", ["a", "odd", "a", "odd", "a"].map(|tool| call(tool).json())));
    collector.settle();
    database.assert_balanced(3);

    let output = collector.command("replay").output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stdout).contains("still refuses 2"));
    database.sql("ALTER TABLE calls DROP CONSTRAINT picky");
    assert_eq!(printed(&mut collector.command("replay")), "Stored 2 spans.\n");
    assert_eq!(printed(&mut collector.command("replay")), "Stored 0 spans.\n");
    database.assert_balanced(5);
}
