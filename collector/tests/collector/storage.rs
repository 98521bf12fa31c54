//! Retention, migrations, erasure and TLS.

use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;
use toolwatch::store::{MIGRATIONS, Migration, Retention, Store};

use crate::support::{Collector, Engine, call, eventually, export, span};

#[test]
fn a_changed_retention_applies_to_stored_rows_and_only_once() {
    let mut collector = Collector::start_embedded("");
    collector.send(&export("shop", [call("old").ago(Duration::from_secs(10 * 86_400)).json(), call("new").json()]));
    collector.settle();
    std::fs::write(collector.dir.path().join("config.toml"), "[retention]\ncalls_days = 7").unwrap();
    let mut mutations_after_restart = || {
        collector.stop();
        collector.restart();
        collector.wait_ready();
        collector.sql("SELECT table, mutation_id FROM system.mutations ORDER BY ALL")
    };
    assert_eq!(mutations_after_restart(), mutations_after_restart());
    eventually("the old row to go", || (collector.sql("SELECT tool FROM calls") == "new").then_some(()));
    assert_eq!(collector.sql("SELECT sum(calls) FROM calls_hourly"), "2");
}

#[test]
fn without_the_right_to_alter_old_rows_stay_and_the_log_names_the_cause() {
    let mut engine = Engine::start();
    let first = Collector::start_with("", &["--clickhouse-url", &engine.url]);
    first.send(&export("shop", [call("a").json()]));
    first.settle();
    drop(first);
    let users = engine.dir.path().join("engine/users.d");
    let plain = "<password>pw</password><grants><query>GRANT SELECT, INSERT ON toolwatch.*</query></grants>";
    std::fs::create_dir(&users).unwrap();
    std::fs::write(users.join("plain.xml"), format!("<clickhouse><users><plain>{plain}</plain></users></clickhouse>"))
        .unwrap();
    engine.stop();
    engine.restart();
    let url = format!("http://plain:pw@127.0.0.1:{}/toolwatch", engine.port);
    drop(Collector::start_with("", &["--clickhouse-url", &url]));

    let stuck =
        Collector::start_in(TempDir::new().unwrap(), "[retention]\ncalls_days = 7", &["--clickhouse-url", &url]);
    eventually("the cause", || stuck.logs().contains("ALTER TTL").then_some(()));
    assert_eq!(stuck.get("/readyz").status, 503);

    let add = Migration {
        version: 9999,
        files: &["ALTER TABLE calls{local} {on_cluster} ADD COLUMN IF NOT EXISTS later UInt8;\n"],
    };
    let migrate = |url: &str, migrations: &[Migration]| {
        let store = Store::new(&url.parse().unwrap(), None).unwrap();
        tokio::runtime::Runtime::new()
            .unwrap()
            .block_on(store.migrate(migrations, Retention::default()))
            .map(drop)
            .map_err(|e| format!("{e:#}"))
    };
    let newer = [MIGRATIONS, &[add]].concat();
    let refusal = migrate(&url, &newer).unwrap_err();
    assert!(refusal.contains("migration 9999") && refusal.contains("ALTER ADD COLUMN"), "{refusal}");
    migrate(&engine.url, &newer).unwrap();
    assert_eq!(engine.sql("SELECT tool, later FROM toolwatch.calls"), "a\t0");
    assert!(migrate(&engine.url, MIGRATIONS).unwrap_err().contains("upgrade Toolwatch"));
}

#[test]
fn erase_removes_one_session_and_its_backend_spans() {
    let collector = Collector::start_embedded("");
    let (session, trace) = ("x' OR 1 = 1 --", "cd".repeat(16));
    let spans = [
        call("a").attr("session.id", session).field("traceId", trace.clone()),
        span("GET /a").field("traceId", trace),
        span("toolwatch.page").attr("session.id", session),
        call("kept").attr("session.id", "other"),
    ];
    collector.send(&export("shop", spans.map(|span| span.json())));
    collector.send(&crate::support::export_with(&[("session.id", session.into())], [span("click").json()]));
    collector.settle();
    let output = collector.command("erase").args(["--session", session]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "Erased 4 spans.\n", "{output:?}");
    assert_eq!(collector.sql("SELECT SpanName FROM otel_traces"), "execute_tool kept");
    assert_eq!(collector.sql("SELECT sum(rows) FROM system.parts WHERE active AND table IN ('calls', 'spans')"), "1");
}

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
