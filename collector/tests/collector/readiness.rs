//! What a 200 promises, and when `/readyz` says that the collector cannot keep it.

use std::fs;
use std::path::PathBuf;

use rustix::process::Signal;

use crate::books::{CALLS, visits};
use crate::crashes::tamper;
use crate::support::{Collector, Database, Engine, eventually, signal};

fn wait_unready(collector: &Collector) {
    eventually("unreadiness", || (collector.get("/readyz").status == 503).then_some(()));
}

#[test]
#[ignore = "needs strace, and the right to trace a running process"]
fn needs_strace_there_is_no_200_without_an_fsync_and_a_full_disk_is_not_ready() {
    let database = Database::shared();
    let collector = database.collector("");
    assert_eq!(collector.send(&visits(1)).status, 200);
    collector.settle();
    let full_disk = tamper(collector.process.pid(), "fdatasync", "error=ENOSPC", &[], &collector.dir);
    assert_eq!(collector.send(&visits(1)).status, 503);
    assert_eq!(collector.get("/readyz").status, 503);
    drop(full_disk);
    collector.wait_ready();
    assert_eq!(collector.send(&visits(1)).status, 200);
    collector.settle();
    database.assert_balanced(2 * CALLS);
}

#[test]
fn a_clickhouse_that_hangs_is_not_ready_and_loses_nothing() {
    let engine = Engine::start();
    let (database, pid) = (Database(engine.url.clone()), engine.process.engine_pid().unwrap());
    let collector = database.collector("");
    signal(pid, Signal::STOP);
    assert_eq!(collector.send(&visits(1)).status, 200);
    wait_unready(&collector);
    assert!(collector.logs().contains("ClickHouse has not answered for 8s"));
    signal(pid, Signal::CONT);
    collector.settle();
    collector.wait_ready();
    database.assert_balanced(CALLS);
}

#[test]
fn a_spool_file_that_is_cut_after_a_clean_stop_is_counted_and_set_aside() {
    let database = Database::shared();
    let mut collector = database.collector("");
    database.sql("ALTER TABLE seen ADD CONSTRAINT closed CHECK id = 0");
    (0..9).for_each(|_| assert_eq!(collector.send(&visits(1)).status, 200));
    assert!(collector.stop().success());
    database.sql("ALTER TABLE seen DROP CONSTRAINT closed");
    let spool = collector.dir.path().join("data/spool");
    let files = fs::read_dir(&spool).unwrap().map(|file| file.unwrap().path());
    let segment: PathBuf = files.max_by_key(|file| file.is_file().then(|| file.metadata().unwrap().len())).unwrap();
    let bytes = fs::read(&segment).unwrap();
    fs::write(&segment, &bytes[..bytes.len() / 2]).unwrap();

    collector.restart();
    collector.settle();
    database.assert_balanced(4 * CALLS);
    assert_eq!(collector.dropped("corrupt_record"), (5 * (CALLS + 2)) as f64);
    assert_eq!(fs::read_dir(spool.join("set-aside")).unwrap().count(), 1);
}
