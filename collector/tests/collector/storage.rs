//! What reaches the disk, and the way to ClickHouse.

use std::sync::Arc;

use tempfile::TempDir;

use crate::support::{Collector, Database, Engine, call, eventually, export, span};

#[test]
fn secrets_are_scrubbed_before_the_spool() {
    let collector = Collector::start("");
    let leaky = call("a").outcome("thrown").attr("exception.message", "ann@example.com paid with 4242424242424242");
    collector.send(&export("shop", [leaky.attr("url.path", "/u/ann@example.com?token=4242").json()]));
    for file in std::fs::read_dir(collector.dir.path().join("data/spool")).unwrap() {
        let text = String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap_or_default()).into_owned();
        assert!(!text.contains("ann@") && !text.contains("42424242"));
    }
    collector.settle();
    assert_eq!(collector.sql("SELECT error_message, path FROM calls"), "[email] paid with [card]\t/u/[email]");
}

#[test]
fn a_backlog_of_many_thousand_spans_is_stored_or_mended_at_the_first_try() {
    let database = Database::shared();
    let mut collector = database.collector("limits.request_timeout = '2m'");
    database.sql("ALTER TABLE seen ADD CONSTRAINT closed CHECK id = 0");
    for _ in 0..3 {
        assert_eq!(collector.send(&export("shop", (0..6000).map(|_| span("a").json()))).status, 200);
    }
    collector.send(&export("shop", [call("refused").json(), call("taken").json()]));
    collector.kill();
    database.sql("ALTER TABLE seen DROP CONSTRAINT closed");
    database.sql("ALTER TABLE calls ADD CONSTRAINT picky CHECK tool != 'refused'");
    collector.restart();
    collector.settle();
    assert_eq!(database.sql("SELECT count() FROM otel_traces"), "18001");
    assert_eq!(collector.metric("toolwatch_insert_failures_total", &[]), 0.0);
}

#[test]
fn clickhouse_is_reached_over_tls_only_with_a_trusted_certificate() {
    let engine = Engine::start();
    crate::support::client();
    let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let key = identity.signing_key.serialize_der().try_into().unwrap();
    let tls =
        rustls::ServerConfig::builder_with_provider(rustls::crypto::CryptoProvider::get_default().unwrap().clone())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![identity.cert.der().clone()], key)
            .unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = engine.url.replace("http:", "https:").replace(
        &format!("127.0.0.1:{}", engine.port),
        &format!("localhost:{}", listener.local_addr().unwrap().port()),
    );
    let (acceptor, port) = (tokio_rustls::TlsAcceptor::from(Arc::new(tls)), engine.port);
    runtime.spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let handshake = acceptor.accept(stream);
            tokio::spawn(async move {
                let mut upstream = tokio::net::TcpStream::connect(("127.0.0.1", port)).await?;
                tokio::io::copy_bidirectional(&mut handshake.await?, &mut upstream).await
            });
        }
    });
    let trusting = |pem: String| {
        let dir = TempDir::new().unwrap();
        std::fs::write(dir.path().join("ca.pem"), pem).unwrap();
        Collector::start_in(dir, "", &["--clickhouse-url", &url])
    };
    let wary = trusting(rcgen::generate_simple_self_signed(["other".to_owned()]).unwrap().cert.pem());
    eventually("the cause", || wary.logs().contains("certificate").then_some(()));
    assert_eq!(wary.get("/readyz").status, 503);

    let collector = trusting(identity.cert.pem());
    collector.send(&export("shop", [call("a").json()]));
    collector.settle();
    assert_eq!(collector.sql("SELECT count() FROM calls"), "1");
}
