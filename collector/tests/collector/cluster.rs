//! Several collectors, and several shards.

use serde_json::Value;
use toolwatch::store::{Cluster, MIGRATIONS, Topology};

use crate::support::{Collector, Engine, call, export};

const CLUSTER: &str = "eu-1 o'clock";

/// Starts two collectors at once, sends each its own calls, and then each the other's.
fn share_the_work(config: &str, url: &str) -> Collector {
    let start = || Collector::start_with(config, &["--clickhouse-url", url]);
    let collectors =
        std::thread::scope(|scope| [scope.spawn(start), scope.spawn(start)].map(|thread| thread.join().unwrap()));
    let app = format!("shop-{}", fastrand::u32(..));
    let batch =
        |session: &str| export(&app, (0..100).map(|_| call("a").attr("session.id", format!("{app}{session}")).json()));
    let batches: [Value; 2] = ["one", "two"].map(batch);
    for round in 0..2 {
        for (index, collector) in collectors.iter().enumerate() {
            assert_eq!(collector.send(&batches[(index + round) % 2]).body, "{}");
        }
        collectors.iter().for_each(Collector::settle);
    }
    let [collector, _] = collectors;
    assert_eq!(collector.sql(&format!("SELECT sum(calls) FROM calls_hourly WHERE app = '{app}'")), "200");
    assert_eq!(collector.api(&format!("/api/v1/tools?app={app}"))["tools"][0]["calls"], 200);
    let erased = collector.command("erase").arg(format!("--session={app}one")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&erased.stdout), "Erased 100 spans.\n", "{erased:?}");
    assert_eq!(collector.sql(&format!("SELECT count() FROM otel_traces WHERE ServiceName = '{app}'")), "100");
    collector
}

/// The judge and every route of the API, since a query can be right on one server and fail on shards.
fn every_read_works(collector: &Collector) {
    // Before this, the judge may have met tables that were still being made.
    let logged = collector.logs().len();
    let failure = |visit: u32| call("down").outcome("thrown").attr("session.id", visit.to_string()).json();
    collector.send(&crate::books::visits(5));
    collector.send(&export("shop", (0..20).map(failure)));
    let has_fired = || collector.get("/api/v1/alerts").body.contains("tool_down");
    crate::support::eventually("an alert", || has_fired().then_some(()));
    let call = collector.api("/api/v1/calls?app=shop&tool=buy")["calls"][0].take();
    let group = collector.api("/api/v1/errors?app=shop")["errors"][0]["group"].take();
    let document = collector.api("/api/v1/openapi.json");
    for (path, item) in document["paths"].as_object().unwrap().iter().filter(|(_, item)| item["get"].is_object()) {
        let (mut path, mut query) = (path.clone(), Vec::new());
        for parameter in item["get"]["parameters"].as_array().into_iter().flatten() {
            let name = parameter["name"].as_str().unwrap();
            let value = match name {
                "app" => "shop",
                "group" => group.as_str().unwrap(),
                _ if parameter["required"] == true => call[name].as_str().filter(|it| !it.is_empty()).unwrap_or("1"),
                _ => continue,
            };
            if parameter["in"] == "path" {
                path = path.replace(&format!("{{{name}}}"), value);
            } else {
                query.push(format!("{name}={value}"));
            }
        }
        let reply = collector.get(&format!("{path}?{}", query.join("&")));
        assert!(reply.status < 500, "{path}: {}", reply.body);
    }
    assert!(!collector.logs()[logged..].contains("DB::Exception"));
}

#[test]
fn two_collectors_migrate_one_database_together_and_drop_each_others_repeats() {
    let engine = Engine::start();
    share_the_work("", &engine.url.replace("/toolwatch", "/my-db").replacen("//my-db", "//toolwatch", 1));
}

#[test]
fn two_shards_each_hold_a_part_and_a_replay_doubles_nothing() {
    let (engines, config) = Engine::two_shards();
    let collector = share_the_work(&config, &engines[0].url);
    let held = engines
        .each_ref()
        .map(|engine| engine.sql("SELECT count() FROM toolwatch.calls_local").parse::<u32>().unwrap());
    assert!(held[0] > 10 && held[1] > 10 && held[0] + held[1] == 100, "{held:?}");

    every_read_works(&collector);

    engines[1].sql("ALTER TABLE toolwatch.calls_local ADD CONSTRAINT closed CHECK throwIf(tool = 'b') = 0");
    collector.send(&export("shop", (0..100).map(|_| call("b").json())));
    crate::support::eventually("two failed tries", || {
        (collector.metric("toolwatch_insert_failures_total", &[]) > 1.0).then_some(())
    });
    engines[1].sql("ALTER TABLE toolwatch.calls_local DROP CONSTRAINT closed");
    collector.settle();
    assert_eq!(collector.sql("SELECT sum(calls) FROM calls_hourly WHERE tool = 'b'"), "100");
}

#[test]
fn the_engine_parses_the_replicated_schema() {
    let engine = Engine::start();
    let cluster = Cluster { name: CLUSTER.into(), replicated: true, nodes: Vec::new() };
    let topology = Topology { database: "my-db".into(), cluster: Some(cluster) };
    let statements: Vec<String> =
        MIGRATIONS.iter().flat_map(|m| m.files).flat_map(|file| topology.statements(file)).collect();
    assert!(statements.len() > 8);
    for statement in statements {
        let parsed =
            engine.sql(&format!("SELECT formatQuerySingleLine(unhex('{}')) FORMAT TSVRaw", hex::encode(&statement)));
        assert!(parsed.contains(&format!("ON CLUSTER `{CLUSTER}`")), "{parsed}");
        let has_path = parsed.contains("MergeTree('/clickhouse/tables/{shard}/{database}/{table}', '{replica}'");
        assert!(!parsed.contains("MergeTree") || (parsed.contains("ENGINE = Replicated") && has_path), "{parsed}");
    }
}

#[test]
#[ignore = "needs TOOLWATCH_TEST_CLUSTER_URL and TOOLWATCH_TEST_CLUSTER_NAME"]
fn needs_cluster_a_replicated_one_holds_each_call_once() {
    let [url, name] = ["URL", "NAME"].map(|part| std::env::var(format!("TOOLWATCH_TEST_CLUSTER_{part}")).unwrap());
    share_the_work(&format!("[clickhouse]\ncluster = {name:?}"), &url);
}
