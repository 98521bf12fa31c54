//! An error's status, and when a resolved one counts as back.

use serde_json::{Value, json};

use crate::support::{Collector, Reply, SpanBuilder, call, client, export, shared_database};
use crate::{each, find, minutes, store};

fn thrown(message: &str) -> SpanBuilder {
    call("buy").outcome("thrown").attr("error.type", "Error").attr("exception.message", message)
}

fn error(collector: &Collector, message: &str) -> Value {
    find(&collector.api("/api/v1/errors")["errors"], "message", message).clone()
}

fn put(collector: &Collector, error: &Value, query: &str) -> reqwest::blocking::RequestBuilder {
    client().put(format!("{}/api/v1/errors/{}/status?{query}", collector.admin, error["group"].as_str().unwrap()))
}

fn set(collector: &Collector, error: &Value, status: &str) -> Value {
    let reply = Reply::to(put(collector, error, "").json(&json!({ "status": status })));
    assert_eq!(reply.status, 200, "{}", reply.body);
    reply.json()
}

fn with_status(collector: &Collector, status: &str) -> Value {
    each(&collector.api(&format!("/api/v1/errors?status={status}"))["errors"], "message")
}

#[test]
fn only_a_newer_release_brings_a_resolved_error_back() {
    let collector = Collector::start("");
    store(&collector, "b-oldest", [call("buy").ago(minutes(300))]);
    store(&collector, "c-old", [thrown("No card").ago(minutes(200))]);
    store(&collector, "d-between", [call("buy").ago(minutes(150))]);
    store(&collector, "e-live", [thrown("No card"), thrown("Noise"), thrown("Other")].map(|it| it.ago(minutes(100))));
    let card = error(&collector, "No card");
    assert_eq!([&card["status"], &card["status_at"]], [&json!("open"), &Value::Null]);
    assert_eq!(set(&collector, &card, "resolved")["status"], "resolved");
    set(&collector, &error(&collector, "Noise"), "ignored");

    // Old cached pages, also of releases that never had it, and one that names no release.
    for release in ["b-oldest", "c-old", "d-between", "e-live", ""] {
        store(&collector, release, [thrown("No card")]);
    }
    store(&collector, "a-new", [call("buy"), thrown("Noise")]);
    assert_eq!(with_status(&collector, "resolved"), json!(["No card"]));
    assert_eq!(with_status(&collector, "regressed"), json!([]));

    store(&collector, "a-new", [thrown("No card")]);
    let back = error(&collector, "No card");
    assert_eq!([&back["status"], &back["regressed_in"]], ["regressed", "a-new"]);
    assert_eq!(with_status(&collector, "open,regressed"), json!(["No card", "Other"]));
    assert_eq!(with_status(&collector, "resolved,ignored"), json!(["Noise"]));
    // The filter comes before the limit, and no other filter changes a status.
    assert_eq!(collector.api("/api/v1/errors?status=open&limit=1")["errors"][0]["message"], "Other");
    assert_eq!(collector.api("/api/v1/errors?release=c-old")["errors"][0]["status"], "regressed");

    assert_eq!(set(&collector, &card, "resolved")["status"], "resolved");
    store(&collector, "a-new", [thrown("No card")]);
    assert_eq!(error(&collector, "No card")["status"], "resolved");
    assert_eq!(set(&collector, &card, "open")["status"], "open");
}

#[test]
fn with_no_releases_any_later_call_brings_it_back() {
    let collector = Collector::start("");
    store(&collector, "", [thrown("No card")]);
    assert_eq!(set(&collector, &error(&collector, "No card"), "resolved")["status"], "resolved");
    // A device was offline.
    store(&collector, "", [thrown("No card").ago(minutes(3))]);
    assert_eq!(error(&collector, "No card")["status"], "resolved");
    store(&collector, "", [thrown("No card")]);
    let back = error(&collector, "No card");
    assert_eq!([&back["status"], &back["regressed_in"]], [&json!("regressed"), &Value::Null]);
}

#[test]
fn writes_at_once_through_two_collectors_are_all_kept_and_backed_up() {
    let database = shared_database();
    let collectors = [(); 2].map(|()| Collector::start_with("", &["--clickhouse-url", &database]));
    store(&collectors[0], "1", ["Apple", "Berry", "Cherry"].map(thrown));
    let [apple, berry, cherry] = ["Apple", "Berry", "Cherry"].map(|message| error(&collectors[0], message));
    let writes = [(&apple, "resolved"), (&berry, "ignored"), (&cherry, "resolved"), (&cherry, "ignored")];
    std::thread::scope(|scope| {
        for ((error, status), collector) in writes.into_iter().zip(collectors.iter().cycle()) {
            let request = put(collector, error, "").json(&json!({ "status": status }));
            scope.spawn(move || assert_eq!(Reply::to(request).status, 200));
        }
    });

    let (backup, copy) = (collectors[0].dir.path().join("backup"), Collector::start(""));
    for (collector, command) in [(&collectors[0], "backup"), (&copy, "restore")] {
        let output = collector.command(command).arg(&backup).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    let path = format!("/api/v1/errors/{}", cherry["group"].as_str().unwrap());
    let changes = collectors[0].api(&path)["status_changes"].clone();
    assert!([json!(["resolved", "ignored"]), json!(["ignored", "resolved"])].contains(&each(&changes, "status")));
    for collector in collectors.iter().chain([&copy]) {
        let statuses = ["Apple", "Berry", "Cherry"].map(|message| error(collector, message)["status"].clone());
        assert_eq!(statuses, [json!("resolved"), json!("ignored"), changes[0]["status"].clone()]);
        assert_eq!(collector.api(&path)["status_changes"], changes);
    }
}

#[test]
fn a_bad_write_is_refused_with_its_cause_and_changes_nothing() {
    let collector = Collector::start("");
    store(&collector, "1", [thrown("No card")]);
    let (card, resolved) = (error(&collector, "No card"), json!({ "status": "resolved" }));
    let to = |error: &Value| put(&collector, error, "");
    for (request, status, cause) in [
        (to(&card).json(&json!({ "status": "fixed" })), 400, "status: unknown variant `fixed`"),
        (to(&card).json(&json!({ "status": "regressed" })), 400, "`regressed`"),
        (to(&card).json(&json!({ "status": 1 })), 400, "status"),
        (to(&card).json(&json!({})), 400, "`status`"),
        (to(&card).json(&json!({ "state": "resolved" })), 400, "`state`"),
        (to(&card).header("content-type", "text/plain").body(resolved.to_string()), 415, "application/json"),
        (to(&card).header("origin", "https://other.example").json(&resolved), 403, "another origin"),
        (to(&json!({ "group": "xyz" })).json(&resolved), 400, "group: "),
        (to(&json!({ "group": "0123456789abcdef" })).json(&resolved), 404, "0123456789abcdef"),
        (client().get(format!("{}/api/v1/errors?status=fixed", collector.admin)), 400, "status: \\\"fixed\\\""),
    ] {
        let reply = Reply::to(request);
        assert!(reply.status == status && reply.body.contains(cause), "{cause}: {reply:?}");
    }
    assert_eq!(with_status(&collector, "open"), json!(["No card"]));

    // The same fault in another app has the same id, and a status of its own.
    collector.send(&export("bank", [thrown("No card").json()]));
    collector.settle();
    let unsure = Reply::to(to(&card).json(&resolved));
    assert!(unsure.status == 400 && unsure.body.contains("app: required"), "{unsure:?}");
    assert_eq!(Reply::to(put(&collector, &card, "app=bank").json(&resolved)).status, 200);
    assert_eq!(each(&collector.api("/api/v1/errors?status=resolved")["errors"], "app"), json!(["bank"]));
}
