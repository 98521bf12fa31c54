//! Input past a stated limit.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::otlp::gzip;
use crate::support::{Collector, Reply, call, eventually, export, export_with};

#[test]
fn an_oversized_request_is_refused_with_the_limit_that_it_broke() {
    let collector = Collector::start("");
    let spans = |list: &str| format!(r#"{{"resourceSpans":[{{"scopeSpans":[{{"spans":[{list}]}}]}}]}}"#);
    let nested = (0..17).fold(json!({"intValue": 1}), |inner, _| json!({"arrayValue": {"values": [inner]}}));
    let fat_resource = export_with(&[("pad", "x".repeat(16_000).into())], (0..1100).map(|_| call("a").json()));
    let mut many_scopes = export_with(&[("pad", "x".repeat(16_000).into())], []);
    many_scopes["resourceSpans"][0]["scopeSpans"] = vec![json!({"spans": [{}]}); 2000].into();
    for (body, status, cause) in [
        (many_scopes.to_string(), 413, "MiB of rows"),
        (" ".repeat(17 << 20), 413, "once unzipped"),
        (spans(&["{}"; 10_001].join(",")), 413, "10000 spans"),
        (spans(&format!(r#"{{"attributes":[{}]}}"#, vec!["{}"; 250_001].join(","))), 413, "250000 attributes"),
        (fat_resource.to_string(), 413, "MiB of rows"),
        (export("shop", [call("a").attr("deep", nested).json()]).to_string(), 400, "nested more than 16"),
    ] {
        let request = collector.post().header("content-type", "application/json").header("content-encoding", "gzip");
        let reply = Reply::to(request.body(gzip(body.as_bytes())));
        assert!(reply.status == status && reply.body.contains(cause), "{reply:?}");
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
fn slow_requests_are_cut_off_and_connections_are_bounded() {
    let collector = Collector::start("[limits]\nmax_connections = 2\nrequest_timeout = '2s'");
    let open = |start: &str| {
        let mut stream = TcpStream::connect(collector.ingest.trim_start_matches("http://")).unwrap();
        stream.write_all(start.as_bytes()).unwrap();
        stream
    };
    let reply = |mut stream: TcpStream| {
        let mut text = String::new();
        _ = stream.read_to_string(&mut text);
        text
    };
    let slow_head = open("POST /v1/traces HTTP/1.1\r\n");
    let slow_body = open("POST /v1/traces HTTP/1.1\r\ncontent-type: application/json\r\ncontent-length: 9\r\n\r\n{");
    assert!(reply(open("")).starts_with("HTTP/1.1 503"));
    assert!(reply(slow_body).contains("took too long"));
    assert!(!reply(slow_head).contains("200"));
    eventually("a free slot", || collector.post().json(&json!({})).send().ok().filter(|reply| reply.status() == 200));
}
