//! Under load and through seeded faults, every acknowledged call is stored once and every total equals the calls.
//!
//! `TOOLWATCH_TEST_KILLS` sets the kills in each of the two tests, and `TOOLWATCH_TEST_SEED` their order.

use std::collections::BTreeSet;
use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::Signal;
use tempfile::TempDir;

use crate::books::{CALLS, visit};
use crate::crashes::TokenLog;
use crate::migrations::{create_schema_1, kill_in_migration};
use crate::support::{Collector, Database, Engine, client, eventually, export_with, now_ns, signal};

#[derive(Clone, Copy, Debug)]
enum Fault {
    KillCollector,
    KillCollectorInInsert,
    KillEngine,
    KillEngineAtToken,
    KillBothInInsert,
    /// A view refuses rows until after the collector has been killed.
    FailingView,
}

struct Rig {
    engines: Vec<Engine>,
    collectors: [Collector; 2],
    random: fastrand::Rng,
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Spins until `has_come`, or for ten seconds.
fn aim(mut has_come: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_come() && began.elapsed() < Duration::from_secs(10) {
        sleep(Duration::from_micros(500));
    }
}

impl Rig {
    /// Waits until both collectors store what they are sent. A reader keeps their batches from gathering.
    fn recover(&self) {
        for collector in &self.collectors {
            eventually("the drain to catch up", || {
                collector.get("/api/v1/alerts");
                let is_current = collector.metric("toolwatch_spool_oldest_age_seconds", &[]) < 8.0;
                (is_current && collector.get("/readyz").status == 200).then_some(())
            });
        }
    }

    /// Says how many processes it killed.
    fn inflict(&mut self, fault: Fault) -> u64 {
        let collector = &mut self.collectors[self.random.usize(..2)];
        let engine = &self.engines[self.random.usize(..self.engines.len())];
        let database = Database(engine.url.clone());
        let local = if self.engines.len() > 1 { "_local" } else { "" };
        let table = self.random.choice(["calls", "calls_hourly", "calls_daily", "problems_hourly"]).unwrap();
        let kill_engine = |pid| {
            signal(pid, Signal::KILL);
            eventually("a new engine", || engine.process.engine_pid().filter(|new| *new != pid));
        };
        let pid = engine.process.engine_pid().unwrap();
        let cursor = collector.dir.path().join("data/spool/cursor.json");
        let delay = Duration::from_millis(self.random.u64(..40));
        let into_insert = || {
            aim(|| fs::read_to_string(&cursor).is_ok_and(|cursor| cursor.contains("note")));
            sleep(delay);
        };
        sleep(Duration::from_millis(self.random.u64(..300)));
        match fault {
            Fault::KillCollector => collector.restart(),
            Fault::KillCollectorInInsert => {
                into_insert();
                collector.restart();
            }
            Fault::KillEngine => kill_engine(pid),
            Fault::KillEngineAtToken => {
                let log = TokenLog::of(&database, &format!("{table}{local}"));
                let size = log.size();
                aim(|| log.size() != size);
                kill_engine(pid);
            }
            Fault::KillBothInInsert => {
                into_insert();
                collector.kill();
                kill_engine(pid);
                collector.restart();
                return 2;
            }
            Fault::FailingView => {
                database.insist(&format!("ALTER TABLE calls_daily{local} ADD CONSTRAINT closed CHECK calls < 0"));
                eventually("a failed insert", || (collector.get("/readyz").status == 503).then_some(()));
                collector.restart();
                database.insist(&format!("ALTER TABLE calls_daily{local} DROP CONSTRAINT closed"));
            }
        }
        1
    }
}

/// Sends visits until `done`, each until it has a 200, and gives the ids of their calls.
fn send(urls: &[String; 2], done: &AtomicBool) -> Vec<String> {
    let mut acknowledged = Vec::new();
    for number in (0..200_000).take_while(|_| !done.load(Relaxed)) {
        let spans = visit();
        // Every third is sent again, to the other collector and by a clock that is off, as if its reply had been lost.
        for (turn, skew_ms) in [0, 60_000].into_iter().enumerate().take(if number % 3 == 0 { 2 } else { 1 }) {
            let sent_at = || ("toolwatch.sent_at", (now_ns() / 1_000_000 - skew_ms).into());
            let post = || client().post(&urls[(number + turn) % 2]).json(&export_with(&[sent_at()], spans.clone()));
            eventually("a 200", || post().send().ok().filter(|reply| reply.status() == 200));
        }
        let calls = &spans[spans.len() - CALLS..];
        acknowledged.extend(calls.iter().map(|span| span["spanId"].as_str().unwrap().to_owned()));
        sleep(Duration::from_millis(400));
    }
    acknowledged
}

/// Ends the load also when the faults panic.
struct Done<'a>(&'a AtomicBool);

impl Drop for Done<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

fn run(engines: Vec<Engine>, config: &str) {
    use Fault::*;
    let database = Database(engines[0].url.clone());
    create_schema_1(&database, config);
    database.sql("INSERT INTO calls (time, app, tool, weight) SETTINGS distributed_foreground_insert = 1 VALUES (now(), 'shop', 'earlier', 1)");

    kill_in_migration(&database, config);

    // The judge would only take time from the kills.
    let config = format!("alerts.interval = '1m'\n{config}");
    let start = || Collector::start_in(TempDir::new().unwrap(), &config, &["--clickhouse-url", &database.0]);
    let random = fastrand::Rng::with_seed(setting("TOOLWATCH_TEST_SEED", 4));
    let mut rig = Rig { collectors: [start(), start()], engines, random };
    let urls = rig.collectors.each_ref().map(|collector| format!("{}/v1/traces", collector.ingest));
    let (done, mut kills) = (AtomicBool::new(false), 1);
    let mut acknowledged: BTreeSet<String> = std::thread::scope(|scope| {
        let senders = [(); 2].map(|()| scope.spawn(|| send(&urls, &done)));
        let load = Done(&done);
        let mut faults = Vec::new();
        while kills < setting("TOOLWATCH_TEST_KILLS", 11) {
            if faults.is_empty() {
                faults = vec![
                    KillCollector,
                    KillCollectorInInsert,
                    KillEngine,
                    KillEngineAtToken,
                    KillBothInInsert,
                    FailingView,
                ];
                faults.extend([KillCollectorInInsert; 3]);
                rig.recover();
                rig.random.shuffle(&mut faults);
            }
            // Any other fault falls while they are still mending what the last one left.
            if rig.random.u8(..8) == 0 {
                rig.recover();
            }
            kills += rig.inflict(faults.pop().unwrap());
        }
        drop(load);
        senders.into_iter().flat_map(|sender| sender.join().unwrap()).collect()
    });
    rig.collectors.iter().for_each(Collector::settle);
    let mended = database.sql("SELECT countIf(mended) FROM calls");
    println!("{kills} kills, {} acknowledged calls, {mended} of them stored by a mend", acknowledged.len());
    assert!(acknowledged.len() > 100);
    acknowledged.insert("0".repeat(16));
    database.assert_balanced(acknowledged.len());
    assert!(database.sql("SELECT lower(hex(span_id)) AS id FROM calls ORDER BY id").lines().eq(&acknowledged));
    for collector in &rig.collectors {
        assert!(
            !collector.dir.path().join("data/spool/set-aside").read_dir().is_ok_and(|mut files| files.next().is_some())
        );
    }
}

#[test]
fn on_one_server() {
    run(vec![Engine::start()], "");
}

#[test]
fn on_two_shards() {
    let (engines, config) = Engine::two_shards();
    run(engines.into(), &config);
}
