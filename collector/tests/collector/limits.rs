//! Input near and past a stated limit.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use prost::Message;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::otlp::gzip;
use crate::support::{
    Collector, Process, Reply, call, client, eventually, export, export_with, free_port, shared_database,
};

fn post_zipped(collector: &Collector, zipped: Vec<u8>) -> Reply {
    let request = collector.post().header("content-type", "application/json").header("content-encoding", "gzip");
    Reply::to(request.body(zipped))
}

#[test]
fn an_oversized_request_is_refused_with_the_limit_that_it_broke() {
    let collector = Collector::start("[limits]\nmax_request_mb = 4\nmax_spans = 3000");
    let spans = |list: &str| format!(r#"{{"resourceSpans":[{{"scopeSpans":[{{"spans":[{list}]}}]}}]}}"#);
    let fat_resource = export_with(&[("pad", "x".repeat(16_000).into())], (0..1100).map(|_| call("a").json()));
    let mut many_scopes = export_with(&[("pad", "x".repeat(16_000).into())], []);
    many_scopes["resourceSpans"][0]["scopeSpans"] = vec![json!({"spans": [{}]}); 2000].into();
    for (body, cause) in [
        (many_scopes.to_string(), "8 MiB of rows"),
        (fat_resource.to_string(), "8 MiB of rows"),
        (" ".repeat(5 << 20), "4 MiB once unzipped"),
        (spans(&["{}"; 3001].join(",")), "3000 spans"),
        (spans(&format!(r#"{{"attributes":[{}]}}"#, vec!["{}"; 75_001].join(","))), "75000 attributes"),
    ] {
        let reply = post_zipped(&collector, gzip(body.as_bytes()));
        assert!(reply.status == 413 && reply.body.contains(cause) && reply.body.contains("limits.max_"), "{reply:?}");
    }
    let chunked = reqwest::blocking::Body::new(std::io::repeat(b' ').take(5 << 20));
    assert_eq!(Reply::to(collector.post().header("content-type", "application/json").body(chunked)).status, 413);

    collector.send(&export("shop", [call(&"é".repeat(200)).attr("long", "😀".repeat(5000)).json()]));
    collector.settle();
    assert_eq!(
        collector.sql("SELECT length(tool), length(attributes['long']), isValidUTF8(name) FROM calls"),
        "256\t16384\t1"
    );
}

#[test]
fn an_excess_of_attributes_or_depth_is_cut_and_counted_and_the_call_is_kept() {
    let collector = Collector::start("");
    let nested =
        |depth| (0..depth).fold(json!({"intValue": "1"}), |inner, _| json!({"arrayValue": {"values": [inner]}}));
    let filler: Vec<(String, Value)> = (0..200).map(|n| (format!("k{n}"), n.into())).collect();
    // What Toolwatch reads comes after the filler.
    let crowded = || filler.iter().fold(call("crowded"), |span, (key, n)| span.attr(key, n.clone())).outcome("thrown");
    let mut resource: Vec<_> = filler.iter().map(|(key, n)| (&**key, n.clone())).collect();
    resource.push(("service.name", "shop".into()));
    let request = || export_with(&resource, [crowded().json(), call("deep").attr("deep", nested(17)).json()]);
    assert_eq!(collector.send(&request()).body, "{}");
    let protobuf = serde_json::from_value::<ExportTraceServiceRequest>(request()).unwrap().encode_to_vec();
    assert_eq!(Reply::to(collector.post().header("content-type", "application/x-protobuf").body(protobuf)).body, "");
    assert_eq!(collector.metric("toolwatch_attributes_cut_total", &[]), 2.0 * (73.0 + 72.0 + 1.0));

    let abyss = r#"{"arrayValue":{"values":["#.repeat(50_000) + &"]}}".repeat(50_000);
    let body = export("shop", [call("deep").attr("deep", json!({"a": 0})).json()]).to_string();
    assert_eq!(post_zipped(&collector, gzip(body.replace(r#"{"a":0}"#, &abyss).as_bytes())).body, "{}");

    collector.settle();
    let stored = "SELECT app, tool, outcome, attributes['otel.dropped_attributes_count'], attributes['deep'], count() \
                  FROM calls GROUP BY ALL ORDER BY tool";
    let cut = format!("{}\"[cut]\"{}", "[".repeat(16), "]".repeat(16));
    assert_eq!(collector.sql(stored), format!("shop\tcrowded\tthrown\t72\t\t2\nshop\tdeep\tok\t\t{cut}\t3"));
}

#[test]
fn ordinary_batches_pass_with_the_default_limits() {
    let collector = Collector::start("limits.request_timeout = '2m'\n[apps.shop]\nkeys = ['k']");
    let backend_span = || (0..12).fold(call("a"), |span, n| span.attr(&format!("http.fact.{n}"), "a short value"));
    let send = |count| {
        let batch = export("shop", (0..count).map(|_| backend_span().json()));
        Reply::to(collector.post().query(&[("key", "k")]).json(&batch)).body
    };
    std::thread::scope(|scope| {
        // Four of an SDK's default batches, and one of the OpenTelemetry Collector's.
        for sent in [512, 512, 512, 512, 8192].map(|count| scope.spawn(move || send(count))) {
            assert_eq!(sent.join().unwrap(), "{}");
        }
    });
    collector.settle();
    assert_eq!(collector.sql("SELECT count() FROM calls"), (4 * 512 + 8192).to_string());
}

#[test]
fn what_is_never_stored_of_a_resource_does_not_count_against_a_batch() {
    let collector = Collector::start("limits.request_timeout = '2m'");
    let resource = [("process.command_args", "-cp a.jar ".repeat(1500).into())];
    assert_eq!(collector.send(&export_with(&resource, (0..5000).map(|_| call("a").json()))).body, "{}");
}

#[test]
#[cfg(target_os = "linux")]
fn many_large_requests_at_once_take_bounded_memory_and_are_only_asked_to_wait() {
    let collector = Collector::start("[limits]\nrequest_timeout = '4s'");
    let megabytes = |field: &str| {
        let status = std::fs::read_to_string(format!("/proc/{}/status", collector.process.pid())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
        line.trim().trim_end_matches(" kB").parse::<u64>().unwrap() >> 10
    };
    let padded = |bytes: usize| export("shop", [call("a").json()]).to_string() + &" ".repeat(bytes);
    let (zipped, plain) = (gzip(padded(30 << 20).as_bytes()), padded(4 << 20));
    let send = &|n: usize| match n % 2 {
        0 => post_zipped(&collector, zipped.clone()),
        _ => Reply::to(collector.post().header("content-type", "application/json").body(plain.clone())),
    };
    let before = megabytes("VmRSS:");
    let replies: Vec<Reply> = std::thread::scope(|scope| {
        let sent: Vec<_> = (0..64).map(|n| scope.spawn(move || send(n))).collect();
        sent.into_iter().map(|reply| reply.join().unwrap()).collect()
    });
    for reply in &replies {
        assert!(reply.status == 200 || (reply.status == 503 && reply.headers.contains_key("retry-after")), "{reply:?}");
    }
    assert!(replies.iter().any(|reply| reply.status == 200));
    // Unbounded, these would take over a gigabyte.
    let grown = megabytes("VmHWM:") - before;
    assert!(grown < 120, "{grown} MB");
}

fn open(address: &str, start: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address.trim_start_matches("http://")).unwrap();
    stream.write_all(start.as_bytes()).unwrap();
    stream
}

fn all_that_is_sent(mut stream: TcpStream) -> String {
    let mut text = String::new();
    _ = stream.read_to_string(&mut text);
    text
}

/// The starts of requests that go no further.
const STALLED: [&str; 3] = [
    "",
    "POST /v1/traces HTTP/1.1\r\n",
    "POST /v1/traces HTTP/1.1\r\ncontent-type: application/json\r\ncontent-length: 9\r\n\r\n{",
];

#[test]
fn slow_requests_are_cut_off() {
    let collector = Collector::start("[limits]\nrequest_timeout = '1s'");
    let [silent, slow_head, slow_body] = STALLED.map(|start| open(&collector.ingest, start)).map(all_that_is_sent);
    assert!(silent.is_empty() && !slow_head.contains("200"), "{silent} {slow_head}");
    assert!(slow_body.starts_with("HTTP/1.1 503") && slow_body.contains("took too long"), "{slow_body}");
}

#[test]
fn idle_connections_starve_neither_ingest_nor_storage() {
    let most = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most }).unwrap();
    let dir = TempDir::new().unwrap();
    // No idle connection times out, so only giving way can make room.
    std::fs::write(dir.path().join("config.toml"), "limits.request_timeout = '10m'").unwrap();
    let [ingest, admin] = [(); 2].map(|()| format!("127.0.0.1:{}", free_port()));
    let mut command = Command::new("sh");
    command.current_dir(&dir).args(["-c", "ulimit -n 1024 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_toolwatch")]);
    command.args(["serve", "--config", "config.toml", "--ingest-addr", &ingest, "--admin-addr", &admin]);
    let mut process = Process::spawn(command.args(["--clickhouse-url", &shared_database()]), &dir.path().join("log"));
    process.wait_for("listening");

    let _idle: Vec<_> = (0..1100).flat_map(|n| [open(&ingest, STALLED[n % 3]), open(&admin, "")]).collect();
    let post = client().post(format!("http://{ingest}/v1/traces")).json(&export("shop", [call("a").json()]));
    assert_eq!(Reply::to(post).status, 200);
    eventually("the call to be stored", || {
        let page = Reply::to(client().get(format!("http://{admin}/metrics"))).body;
        page.contains("toolwatch_spans_stored_total 1\n").then_some(())
    });
    assert!(!process.logs().contains("Too many open files"), "{}", process.logs());
}
