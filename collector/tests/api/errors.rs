use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Collector, SpanBuilder, call, toolwatch};
use crate::{each, minutes, store};

fn thrown(message: &str, stack: &str) -> SpanBuilder {
    let call = call("buy").outcome("thrown").attr("error.type", "TypeError");
    call.attr("exception.message", message).attr("exception.stacktrace", stack)
}

fn upload(collector: &Collector, release: &str, path: &Path) -> Command {
    let mut command = toolwatch();
    command.args(["sourcemaps", "upload", "--app", "shop", "--release", release, "--url", &collector.admin]);
    command.arg(path);
    command
}

/// Maps column 10 of a bundle's first line to line 2 of `source`, and column 40 to line 4.
fn map(source: &str) -> String {
    let mut builder = sourcemap::SourceMapBuilder::new(None);
    let id = builder.add(0, 9, 1, 2, Some(source), None, false).src_id;
    builder.add(0, 39, 3, 0, Some(source), Some("charge"), false);
    builder.set_source_contents(id, Some("function charge() {\n  throw new TypeError();\n}\ncharge();"));
    let mut text = Vec::new();
    builder.into_sourcemap().to_writer(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn a_group_survives_ids_and_rebuilds_and_knows_its_first_and_last_release() {
    let collector = Collector::start("");
    store(&collector, "9", [call("buy").ago(minutes(5000))]);
    store(&collector, "10", [thrown("Order 17 not found", "at a (https://s.example/1.js:1:5)").ago(minutes(4000))]);
    store(&collector, "11", [thrown("Order 2291 not found", "at Qe (https://s.example/2.js:1:99)").ago(minutes(100))]);
    store(
        &collector,
        "10",
        [thrown("Order 5 not found", ""), thrown("Card declined", ""), call("buy").outcome("cancelled")],
    );

    let errors = &collector.api("/api/v1/errors")["errors"];
    assert_eq!(each(errors, "message"), json!(["Order 5 not found", "Card declined"]));
    assert_eq!(each(errors, "calls"), json!([2, 1]));
    assert_eq!([&errors[0]["first_release"], &errors[0]["last_release"]], ["10", "11"]);
    let calls = collector.api(&format!("/api/v1/calls?since=7d&error_group={}", errors[0]["group"].as_str().unwrap()));
    assert_eq!(each(&calls["calls"], "release"), json!(["10", "11", "10"]));
    assert_eq!(collector.get("/api/v1/errors/0000000000000001").status, 404);
}

#[test]
fn stacks_resolve_through_the_maps_of_their_release_and_nothing_is_fetched() {
    let collector = Collector::start("");
    let site = TcpListener::bind("127.0.0.1:0").unwrap();
    site.set_nonblocking(true).unwrap();
    let script = format!("http://{}/assets/app.js", site.local_addr().unwrap());
    store(
        &collector,
        "1",
        [thrown("No card", &format!("TypeError: No card\n    at t ({script}:1:12)\n    at {script}:1:40"))],
    );
    let group = collector.api("/api/v1/errors")["errors"][0]["group"].as_str().unwrap().to_owned();
    let top = || collector.api(&format!("/api/v1/errors/{group}"))["stack"]["frames"][0]["original"].clone();

    let dist = tempfile::tempdir().unwrap();
    fs::create_dir(dist.path().join("assets")).unwrap();
    let file = dist.path().join("assets/app.js.map");
    fs::write(&file, map("src/old.ts")).unwrap();
    assert!(upload(&collector, "2", dist.path()).output().unwrap().status.success());
    assert_eq!(top(), Value::Null);
    assert_eq!(collector.api(&format!("/api/v1/errors/{group}"))["stack"]["mapped_releases"], json!(["2"]));

    assert!(upload(&collector, "1", dist.path()).output().unwrap().status.success());
    fs::write(&file, format!("\u{feff}{}\r\n", map("src/pay.ts"))).unwrap();
    assert!(upload(&collector, "1", dist.path()).output().unwrap().status.success());
    let original = top();
    assert_eq!([&original["file"], &original["function"]], ["src/pay.ts", "charge"]);
    assert_eq!([&original["line"], &original["column"]], [2, 3]);
    assert_eq!(original["context"][1], json!({ "line": 2, "text": "  throw new TypeError();" }));
    assert_eq!(
        each(&collector.api("/api/v1/sourcemaps?app=shop&release=1")["sourcemaps"], "file"),
        json!(["assets/app.js"])
    );
    assert!(site.accept().is_err(), "the collector connected to a URL from a stack");
}

#[test]
fn an_upload_takes_the_token_as_the_collector_does() {
    // As read from a file, with its line break.
    let token = "a-token-of-good-length\n";
    let collector = Collector::start_with("", &["--admin-token", token]);
    let file = collector.dir.path().join("app.js.map");
    fs::write(&file, map("src/pay.ts")).unwrap();
    let without = upload(&collector, "1", &file).output().unwrap();
    assert!(String::from_utf8_lossy(&without.stderr).contains("wants a token"), "{without:?}");
    let with = upload(&collector, "1", &file).env("TOOLWATCH_ADMIN_TOKEN", token).output().unwrap();
    assert!(with.status.success(), "{with:?}");
}

#[test]
fn an_upload_that_cannot_work_says_why() {
    let collector = Collector::start("");
    let dist = tempfile::tempdir().unwrap();
    let refusal = |path: &Path| {
        let output = upload(&collector, "1", path).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(refusal(dist.path()).contains("holds no *.js.map"));
    assert!(refusal(&dist.path().join("missing")).contains("missing"));
    for content in ["<!doctype html>", "{}"] {
        fs::write(dist.path().join("app.js.map"), content).unwrap();
        let message = refusal(dist.path());
        assert!(message.contains("app.js.map") && message.contains("not a source map"), "{message}");
    }
    fs::write(dist.path().join("app.js.map"), vec![b' '; (64 << 20) + 1]).unwrap();
    assert!(refusal(dist.path()).contains("64 MiB"));
}

#[test]
fn a_filter_does_not_change_the_order_of_an_errors_releases() {
    let collector = Collector::start("");
    let failure = |age| [thrown("No card", "").ago(minutes(age)).json()];
    crate::store_from(&collector, "old", "glasses", failure(300));
    crate::store_from(&collector, "new", "desktop", failure(200));
    crate::store_from(&collector, "old", "desktop", failure(100));
    let error = &collector.api("/api/v1/errors?device=desktop")["errors"][0];
    assert_eq!([&error["first_release"], &error["last_release"]], ["old", "new"]);
}
