//! `toolwatch migrate`, and migrations that are killed or run side by side.

use std::process::{Child, Command, Stdio};

use tempfile::{NamedTempFile, TempDir};
use toolwatch::store::{Cluster, MIGRATIONS, Migration, Retention, Store};

use crate::books::{CALLS, printed, refusal, visits};
use crate::support::{Collector, Database, Engine, eventually};

fn apply(database: &Database, config: &str, migrations: &[Migration]) -> Result<(), String> {
    let config: toml::Table = config.parse().unwrap();
    let cluster = config.get("clickhouse").map(|section| Cluster {
        name: section["cluster"].as_str().unwrap().into(),
        replicated: false,
        nodes: section["nodes"].as_array().unwrap().iter().map(|url| url.as_str().unwrap().parse().unwrap()).collect(),
    });
    let store = Store::new(&database.0.parse().unwrap(), cluster).unwrap();
    let result = tokio::runtime::Runtime::new().unwrap().block_on(store.migrate(migrations, Retention::default()));
    result.map(drop).map_err(|error| format!("{error:#}"))
}

/// The tables as release 0.1.0 makes them. `config` is empty, or that of [`Engine::two_shards`].
pub(crate) fn create_schema_1(database: &Database, config: &str) {
    apply(database, config, &MIGRATIONS[..1]).unwrap();
}

/// The command, and its config file, which must outlive it.
fn migrate(database: &Database, config: &str) -> (Command, NamedTempFile) {
    let (mut command, file) = (database.command("migrate"), NamedTempFile::new().unwrap());
    std::fs::write(&file, config).unwrap();
    command.arg("--config").arg(file.path());
    (command, file)
}

/// Kills a migration of schema 1 once it has begun to alter the rollups.
pub(crate) fn kill_in_migration(database: &Database, config: &str) {
    let (mut command, _file) = migrate(database, config);
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let marks = "SELECT count() FROM system.columns WHERE database = currentDatabase() AND name = 'marks'";
    while database.sql(marks) == "0" && child.try_wait().unwrap().is_none() {}
    child.kill().unwrap();
    child.wait().unwrap();
}

/// The text of every table and view, without the database's name.
fn schema(database: &Database) -> String {
    let query = "SELECT create_table_query FROM system.tables WHERE database = currentDatabase() ORDER BY name";
    database.sql(query).replace(database.name(), "db")
}

#[test]
fn a_dry_run_prints_the_statements_and_changes_nothing() {
    let database = Database::shared();
    create_schema_1(&database, "");
    let before = schema(&database);
    let plan = printed(database.command("migrate").arg("--dry-run"));
    assert!(plan.starts_with("-- To apply migration 2:") && plan.contains("ALTER TABLE calls"), "{plan}");
    assert_eq!(schema(&database), before);

    assert!(printed(&mut database.command("migrate")).starts_with("Done: apply migration 2."));
    assert_eq!(printed(database.command("migrate").arg("--dry-run")), "-- The tables are up to date.\n");
}

#[test]
fn a_migration_that_stops_after_any_statement_leaves_tables_that_work_and_can_run_again() {
    let [whole, halting] = [Database::shared(), Database::shared()];
    printed(&mut whole.command("migrate"));
    create_schema_1(&halting, "");
    let plan = printed(halting.command("migrate").arg("--dry-run"));
    let statements: Vec<&str> = plan.split(";\n\n").filter(|statement| !statement.is_empty()).collect();
    assert!(statements.len() > 20);
    // Between any two statements, the last release inserts a row. Each statement runs twice.
    for (number, statement) in statements.iter().enumerate() {
        halting.sql(statement);
        halting.sql(statement);
        let row = format!("(now64(9), reinterpretAsFixedString(toUInt64({number} + 1)), 'shop', 'a', 1, 'thrown')");
        halting.sql(&format!(
            "INSERT INTO calls (time, span_id, app, tool, weight, outcome) SETTINGS async_insert = 0 VALUES {row}"
        ));
    }
    // None of that was recorded, so every migration now runs from its start.
    assert!(printed(&mut halting.command("migrate")).starts_with("Done: apply migration 2."));
    halting.assert_balanced(statements.len());
    assert_eq!(schema(&halting), schema(&whole));
}

#[test]
fn several_processes_migrate_at_once_after_one_was_killed() {
    let database = Database::shared();
    create_schema_1(&database, "");
    kill_in_migration(&database, "");
    let start = || database.command("migrate").stdout(Stdio::piped()).spawn().unwrap();
    let outputs = [(); 4].map(|()| start()).map(|child: Child| child.wait_with_output().unwrap());
    assert!(outputs.iter().all(|output| output.status.success()));
    assert_eq!(database.sql("SELECT count() FROM schema_migrations"), MIGRATIONS.len().to_string());
    let collector = database.collector("");
    collector.send(&visits(1));
    collector.settle();
    database.assert_balanced(CALLS);
}

#[test]
fn every_shard_and_its_distributed_tables_end_as_new_ones_would() {
    let (engines, config) = Engine::two_shards();
    let [first, second] = engines.each_ref().map(|engine| Database(engine.url.clone()));
    create_schema_1(&first, &config);
    // The second server has yet to join.
    second.sql("DROP DATABASE toolwatch SYNC");
    printed(&mut migrate(&first, &config).0);
    assert_eq!(schema(&first), schema(&second));
    let columns =
        |table| format!("SELECT {table}, name, type FROM system.columns WHERE database = currentDatabase() AND");
    let lacking = format!(
        "{} endsWith(table, '_local') EXCEPT {} NOT endsWith(table, '_local')",
        columns("replaceOne(table, '_local', '')"),
        columns("table")
    );
    assert_eq!(first.sql(&lacking), "");
}

#[test]
fn a_user_who_may_only_read_and_insert_serves_once_another_has_migrated() {
    let mut engine = Engine::start();
    let users = engine.dir.path().join("engine/users.d");
    let plain = "<password>pw</password><grants><query>GRANT SELECT, INSERT ON toolwatch.*</query></grants>";
    std::fs::create_dir(&users).unwrap();
    std::fs::write(users.join("plain.xml"), format!("<clickhouse><users><plain>{plain}</plain></users></clickhouse>"))
        .unwrap();
    engine.stop();
    engine.restart();
    let (admin, plain) = (Database(engine.url.clone()), format!("http://plain:pw@127.0.0.1:{}/toolwatch", engine.port));
    create_schema_1(&admin, "");

    let collector = Collector::start_in(TempDir::new().unwrap(), "", &["--clickhouse-url", &plain]);
    assert_eq!(collector.send(&visits(1)).status, 200);
    eventually("the advice", || collector.logs().contains("run `toolwatch migrate`").then_some(()));
    assert_eq!(collector.get("/readyz").status, 503);
    printed(&mut admin.command("migrate"));
    collector.settle();

    // That user can also mend a batch.
    admin.sql("ALTER TABLE calls_daily ADD CONSTRAINT closed CHECK calls < 0");
    collector.send(&visits(1));
    crate::books::failed_tries(&collector, 1);
    admin.sql("ALTER TABLE calls_daily DROP CONSTRAINT closed");
    collector.settle();
    admin.assert_balanced(2 * CALLS);

    let cause = refusal(&mut migrate(&Database(plain), "[retention]\ncalls_days = 7").0);
    assert!(cause.contains("ALTER TTL"), "{cause}");
}

#[test]
fn tables_of_a_newer_release_are_refused_and_spans_wait() {
    let database = Database::shared();
    let files = &["ALTER TABLE calls{local} {on_cluster} ADD COLUMN IF NOT EXISTS later UInt8;\n"];
    apply(&database, "", &[MIGRATIONS, &[Migration { version: 9999, files }]].concat()).unwrap();
    let collector = Collector::start_in(TempDir::new().unwrap(), "", &["--clickhouse-url", &database.0]);
    assert_eq!(collector.send(&visits(1)).status, 200);
    eventually("the cause", || collector.logs().contains("upgrade Toolwatch").then_some(()));
    database.assert_balanced(0);
}
