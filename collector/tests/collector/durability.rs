//! Every acknowledged span is stored once.

use std::fs;

use serde_json::Value;

use crate::support::{Collector, Engine, call, eventually, export, export_with, now_ns, span};

#[track_caller]
fn assert_stored(collector: &Collector, calls: usize) {
    let counts =
        "SELECT count(), (SELECT sum(calls) FROM calls_hourly), (SELECT sum(calls) FROM calls_daily) FROM calls";
    assert_eq!(collector.sql(counts), format!("{calls}\t{calls}\t{calls}"));
}

fn calls(count: usize) -> Vec<Value> {
    (0..count).map(|_| call("a").json()).collect()
}

#[test]
fn repeats_count_once_with_merges_stopped_and_across_a_restart() {
    let engine = Engine::start();
    let mut collector = Collector::start_with("", &["--clickhouse-url", &engine.url]);
    engine.sql("SYSTEM STOP MERGES");
    let spans = calls(3);
    for _ in 0..2 {
        collector.send(&export("shop", spans.clone()));
    }
    collector.settle();
    collector.send(&export("shop", [spans[0].clone(), call("a").json()]));
    collector.settle();
    assert_eq!((collector.metric("toolwatch_tool_calls_total", &[]), collector.dropped("duplicate")), (4.0, 4.0));

    collector.restart();
    let an_hour_off = ("toolwatch.sent_at", (now_ns() / 1_000_000 + 3_600_000).into());
    collector.send(&export_with(&[("service.name", "shop".into()), an_hour_off], spans.clone()));
    collector.settle();
    assert_stored(&collector, 4);
    assert_eq!(collector.api("/api/v1/tools?app=shop")["tools"][0]["calls"], 4);

    collector.send(&export("blog", spans));
    collector.settle();
    // Another app's ids are its own.
    assert_stored(&collector, 7);
}

#[test]
fn a_batch_that_was_half_inserted_is_finished_and_not_doubled() {
    let engine = Engine::start();
    let mut collector = Collector::start_with("", &["--clickhouse-url", &engine.url]);
    engine.sql("SYSTEM STOP MERGES");
    engine.sql("ALTER TABLE toolwatch.spans ADD CONSTRAINT closed CHECK throwIf(name != '') = 0");
    collector.send(&export("shop", [calls(5), vec![span("GET /").json()]].concat()));
    eventually("a failed try", || (collector.metric("toolwatch_insert_failures_total", &[]) > 0.0).then_some(()));
    collector.send(&export("shop", calls(1)));
    collector.kill();
    assert_stored(&collector, 5);
    engine.sql("ALTER TABLE toolwatch.spans DROP CONSTRAINT closed");
    collector.restart();
    collector.settle();
    assert_stored(&collector, 6);
}

#[test]
fn ingest_goes_on_while_clickhouse_is_down_until_the_spool_is_full() {
    let mut engine = Engine::start();
    let collector = Collector::start_with("[spool]\nmax_mb = 1", &["--clickhouse-url", &engine.url]);
    engine.stop();
    let mut accepted = 0;
    let refusal = loop {
        let reply = collector.send(&export("shop", calls(500)));
        if reply.status != 200 {
            break reply;
        }
        accepted += 500;
    };
    assert!(accepted > 2000 && refusal.status == 503 && refusal.headers.contains_key("retry-after"));
    assert!(collector.get("/readyz").body.contains("is full"));
    assert_eq!((collector.get("/healthz").status, collector.dropped("spool_full")), (200, 500.0));
    assert!(collector.metric("toolwatch_spool_oldest_age_seconds", &[]) > 0.0);

    engine.restart();
    collector.settle();
    assert_stored(&collector, accepted);
    assert_eq!(collector.send(&export("shop", calls(500))).status, 200);
    assert!(!collector.logs().contains("s3cr"));
}

#[test]
fn a_disk_that_refuses_writes_gives_503_and_then_recovers() {
    let collector = Collector::start("");
    let [spool, moved] = ["data/spool", "data/moved"].map(|name| collector.dir.path().join(name));
    fs::rename(&spool, &moved).unwrap();
    assert_eq!(collector.send(&export("shop", calls(1))).status, 503);
    fs::rename(moved, spool).unwrap();
    assert_eq!(collector.send(&export("shop", calls(1))).status, 200);
    collector.settle();
    assert_stored(&collector, 1);
}

#[test]
fn damaged_records_and_rows_that_clickhouse_refuses_are_set_aside() {
    let mut engine = Engine::start();
    let mut collector = Collector::start_with("", &["--clickhouse-url", &engine.url]);
    engine.sql("ALTER TABLE toolwatch.calls ADD CONSTRAINT picky CHECK tool != 'refused'");
    engine.stop();
    for tool in ["first", "damaged", "refused", "last"] {
        collector.send(&export("shop", [call(tool).json()]));
    }
    collector.kill();
    let spool = collector.dir.path().join("data/spool");
    let segment = fs::read_dir(&spool)
        .unwrap()
        .map(|file| file.unwrap().path())
        .find(|path| path.extension() == Some("v2".as_ref()))
        .unwrap();
    let mut bytes = fs::read(&segment).unwrap();
    let at = memchr::memmem::find(&bytes, b"damaged").unwrap();
    bytes[at] ^= 1;
    bytes.extend(b"TWR2torn");
    fs::write(segment, bytes).unwrap();

    engine.restart();
    // The first tries fail after the damage has been found.
    engine.sql("ALTER TABLE toolwatch.calls ADD CONSTRAINT closed CHECK throwIf(tool = 'first') = 0");
    collector.restart();
    eventually("a failed try", || (collector.metric("toolwatch_insert_failures_total", &[]) > 0.0).then_some(()));
    engine.sql("ALTER TABLE toolwatch.calls DROP CONSTRAINT closed");
    collector.settle();
    assert_eq!(collector.sql("SELECT tool FROM calls ORDER BY tool"), "first\nlast");
    assert_eq!([collector.dropped("corrupt_record"), collector.dropped("rejected_by_clickhouse")], [1.0, 1.0]);
    assert_eq!(fs::read_dir(spool.join("set-aside")).unwrap().count(), 2);
}

#[test]
fn many_small_requests_make_few_inserts_and_sigterm_drains_them() {
    let mut collector = Collector::start_embedded("");
    let began = std::time::Instant::now();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..250).for_each(|_| assert_eq!(collector.send(&export("shop", calls(1))).status, 200)));
        }
    });
    let inserts = collector.metric("toolwatch_insert_duration_seconds_count", &[]);
    assert!(inserts <= began.elapsed().as_secs_f64() + 2.0, "{inserts} inserts: more than one a second");
    collector.send(&export("shop", calls(1)));
    assert!(collector.stop().success());
    assert_stored(&collector, 2001);
}
