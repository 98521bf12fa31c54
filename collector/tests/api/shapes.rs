//! Every route answers as the OpenAPI document says, on one server and on a cluster.

use serde_json::{Value, json};

use crate::support::{Collector, Engine, Reply, call, client, eventually, export};
use crate::{late_result, minutes, registration, store, store_from};

#[test]
fn the_committed_openapi_document_is_the_one_that_is_served() {
    // The document needs no database.
    let nowhere = format!("http://127.0.0.1:{}", crate::support::free_port());
    let collector = Collector::start_in(tempfile::tempdir().unwrap(), "", &["--clickhouse-url", &nowhere]);
    let served = format!("{:#}\n", collector.api("/api/v1/openapi.json"));
    // If this fails, run scripts/update-api.
    expect_test::expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/openapi.json")].assert_eq(&served);
}

/// Stores a little of everything, asks every route that the document lists, and validates each answer.
fn every_answer_fits_the_document(collector: &Collector) {
    let descriptor = |text| registration(&json!({ "name": "buy", "description": text }));
    let bad_input = call("buy").attr("toolwatch.validation", "failed");
    store(collector, "1", [descriptor("Buys.").ago(minutes(90)), bad_input.ago(minutes(90))]);
    let failure =
        call("buy").outcome("thrown").attr("session.id", "s").attr("user.id", "s").attr("exception.message", "No card");
    let mut failure = failure.attr("exception.stacktrace", "at t (https://s.example/a.js:1:2)").json();
    failure["events"] = json!([{ "name": "retry", "timeUnixNano": failure["startTimeUnixNano"] }]);
    store_from(
        collector,
        "2",
        "glasses",
        [descriptor("Orders.").json(), late_result("buy", "ok", false).json(), failure.clone()],
    );

    let group = collector.api("/api/v1/errors")["errors"][0]["group"].clone();
    let document = collector.api("/api/v1/openapi.json");
    let example = |name: &str| match name {
        "app" => json!("shop"),
        "tool" => json!("buy"),
        "release" => json!("1"),
        "session" | "q" | "user" => json!("s"),
        "group" => group.clone(),
        "trace_id" => failure["traceId"].clone(),
        _ => panic!("this test needs an example of the parameter {name}"),
    };
    let paths = document["paths"].as_object().unwrap();
    assert!(paths.contains_key("/api/v1/calls"), "{document}");
    for (path, operation) in paths.iter().filter_map(|(path, item)| Some((path, item.get("get")?))) {
        let mut url = format!("{path}?");
        for parameter in operation["parameters"].as_array().into_iter().flatten().filter(|one| one["required"] == true)
        {
            let name = parameter["name"].as_str().unwrap();
            let Value::String(value) = example(name) else { panic!("no {name} was stored") };
            let in_path = parameter["in"] == "path";
            url = if in_path { url.replace(&format!("{{{name}}}"), &value) } else { format!("{url}&{name}={value}") };
        }
        let answer = &operation["responses"]["200"]["content"]["application/json"]["schema"];
        let schema = json!({ "allOf": [answer], "components": document["components"] });
        if let Err(error) = jsonschema::validate(&schema, &collector.api(&url)) {
            panic!("{url}: {error}");
        }
    }
}

#[test]
fn every_route_answers_as_the_document_says() {
    every_answer_fits_the_document(&Collector::start(""));
}

#[test]
fn a_cluster_answers_every_route_and_a_replayed_insert_doubles_no_rollup() {
    let ([first, second], config) = Engine::two_shards();
    let collector = Collector::start_with(&config, &["--clickhouse-url", &first.url]);
    every_answer_fits_the_document(&collector);
    assert_eq!(collector.api("/api/v1/tool?app=shop&tool=buy")["descriptors"][0]["releases"], json!(["2"]));

    let maps = "/api/v1/sourcemaps?app=shop&release=1";
    let upload = client().put(format!("{}{maps}&file=a.js", collector.admin));
    assert_eq!(Reply::to(upload.body(r#"{"version":3,"sources":["a.ts"],"mappings":"AAAA"}"#)).status, 200);
    assert_eq!(collector.api(maps)["sourcemaps"][0]["file"], "a.js");

    // One shard takes its part of the batch at every try, while the other refuses.
    second.sql("ALTER TABLE toolwatch.calls_local ADD CONSTRAINT shut CHECK throwIf(tool = 'again') = 0");
    collector.send(&export("shop", (0..60).map(|_| call("again").outcome("thrown").json())));
    eventually("a second try", || (collector.metric("toolwatch_insert_failures_total", &[]) >= 2.0).then_some(()));
    second.sql("ALTER TABLE toolwatch.calls_local DROP CONSTRAINT shut");
    collector.settle();
    for route in ["tools", "errors"] {
        assert_eq!(collector.api(&format!("/api/v1/{route}?tool=again&since=7d"))[route][0]["calls"], 60, "{route}");
    }
}
