//! How long data stays, and who decides.

use std::time::Duration;

use tempfile::TempDir;

use crate::books::refusal;
use crate::support::{Collector, Database, call, eventually, export};

fn calls_from(days: &[u64]) -> serde_json::Value {
    export("shop", days.iter().map(|days| call(&format!("{days}")).ago(Duration::from_secs(days * 86_400)).json()))
}

fn mutations(database: &Database) -> String {
    database.sql("SELECT table, mutation_id FROM system.mutations WHERE database = currentDatabase() ORDER BY ALL")
}

#[test]
fn only_an_explicit_setting_changes_retention_and_every_collector_follows() {
    let database = Database::shared();
    let first = database.collector("[retention]\ncalls_days = 90");
    first.send(&calls_from(&[1, 60]));
    first.settle();
    let before = mutations(&database);

    let plain = database.collector("");
    plain.send(&calls_from(&[50]));
    plain.settle();
    assert_eq!(mutations(&database), before);
    database.assert_balanced(3);

    let mut strict = database.collector("[retention]\ncalls_days = 7");
    assert!(strict.logs().contains("change the retention of calls from 90 to 7 days"));
    eventually("the old rows to go", || (database.sql("SELECT tool FROM calls") == "1").then_some(()));
    assert_eq!(database.sql("SELECT sum(calls) FROM calls_hourly"), "3");
    for follower in [&first, &plain] {
        eventually("a refusal", || follower.send(&calls_from(&[20])).body.contains("rejectedSpans").then_some(()));
    }

    let changed = mutations(&database);
    strict.restart();
    strict.wait_ready();
    assert_eq!(mutations(&database), changed);
}

#[test]
fn rollups_cannot_end_before_the_calls_that_the_database_keeps() {
    let database = Database::shared();
    drop(database.collector("[retention]\ncalls_days = 90"));
    let short = "[retention]\nrollups_days = 60";
    let collector = Collector::start_in(TempDir::new().unwrap(), short, &["--clickhouse-url", &database.0]);
    assert!(refusal(&mut collector.command("migrate")).contains("rollups_days is 60, below the 90"));
    assert_eq!(collector.get("/readyz").status, 503);
}

#[test]
fn old_descriptors_and_source_maps_expire_beside_new_ones() {
    let database = Database::shared();
    let _collector = database.collector("");
    let rows = "SELECT 'shop', toString(days), now() - toIntervalDay(days) FROM (SELECT arrayJoin([1, 500]) AS days)";
    for (table, name, time) in [("descriptors", "tool", "hour"), ("source_maps", "file", "uploaded")] {
        database.sql(&format!("INSERT INTO {table} (app, {name}, {time}) {rows}"));
        eventually(table, || (database.sql(&format!("SELECT {name} FROM {table}")) == "1").then_some(()));
    }
}
