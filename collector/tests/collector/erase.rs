//! `toolwatch erase`.

use std::time::Duration;

use crate::books::printed;
use crate::support::{Collector, Database, SpanBuilder, call, export, export_with, span};

fn send(collector: &Collector, spans: impl IntoIterator<Item = SpanBuilder>) {
    assert_eq!(collector.send(&export("shop", spans.into_iter().map(|span| span.json()))).body, "{}");
}

#[test]
fn a_session_goes_from_the_disk_with_its_backend_spans() {
    let collector = Collector::start_embedded("");
    let (session, trace) = ("x' OR 1 = 1 --", "cd".repeat(16));
    let spans = [
        call("a").attr("session.id", session).field("traceId", trace.clone()),
        span("GET /a").field("traceId", trace.clone()),
        span("GET /b").attr("enduser.id", "u1").field("traceId", trace.clone()),
        call("on_server").attr("mcp.session.id", "m9").attr("toolwatch.device", "server").field("traceId", trace),
        span("toolwatch.page").attr("session.id", session),
        call("kept").attr("session.id", "other"),
    ];
    send(&collector, spans);
    collector.send(&export_with(&[("session.id", session.into())], [span("click").json()]));
    collector.settle();
    assert_eq!(printed(collector.command("erase").args(["--session", session])), "Erased 6 spans.\n");
    assert_eq!(collector.sql("SELECT SpanName FROM otel_traces"), "execute_tool kept");
    assert_eq!(collector.sql("SELECT sum(rows) FROM system.parts WHERE active AND table IN ('calls', 'spans')"), "1");
}

#[test]
fn what_a_spool_or_a_device_still_held_stays_gone() {
    let database = Database::shared();
    let mut collector = database.collector("");
    let trace = "cd".repeat(16);
    database.sql("ALTER TABLE seen ADD CONSTRAINT closed CHECK id = 0");
    let spooled = call("spooled").attr("session.id", "s1").field("traceId", trace.clone());
    let backend = span("GET /a").attr("enduser.id", "u1").field("traceId", trace);
    send(&collector, [spooled, backend, call("kept").attr("session.id", "s2")]);
    collector.kill();
    database.sql("ALTER TABLE seen DROP CONSTRAINT closed");
    assert_eq!(printed(collector.command("erase").args(["--session", "s1"])), "Erased 0 spans.\n");

    collector.restart();
    send(&collector, [call("offline").attr("session.id", "s1").ago(Duration::from_secs(3600))]);
    collector.settle();
    assert_eq!(database.sql("SELECT SpanName FROM otel_traces"), "execute_tool kept");
    assert_eq!(collector.dropped("erased"), 3.0);
}

#[test]
fn descriptors_and_fields_go_if_only_that_session_sent_them() {
    let database = Database::shared();
    let collector = database.collector("");
    for (session, word) in [("s1", "private"), ("s1", "common"), ("s2", "common")] {
        let register = span("toolwatch.register")
            .attr("gen_ai.tool.name", "a")
            .attr("toolwatch.descriptor", format!(r#"{{"name":"a","description":"{word}"}}"#));
        let bad =
            call("a").attr("toolwatch.validation", "failed").attr("toolwatch.validation.pointer", format!("/{word}"));
        send(&collector, [register, bad].map(|span| span.attr("session.id", session)));
    }
    collector.settle();
    printed(collector.command("erase").args(["--session", "s1"]));
    assert_eq!(database.sql("SELECT DISTINCT JSONExtractString(descriptor, 'description') FROM descriptors"), "common");
    assert_eq!(database.sql("SELECT DISTINCT field FROM problems_hourly"), "/common");
}

#[test]
fn a_user_goes_from_every_session_and_may_come_back() {
    let database = Database::shared();
    let collector = database.collector("");
    let of = |tool, session, user: &str| call(tool).attr("session.id", session).attr("user.id", user);
    let server = call("on_server").attr("enduser.id", "u1");
    send(
        &collector,
        [of("signed_out", "s1", ""), of("a", "s1", "u1"), of("a", "s2", "u1"), server, of("other", "s1", "u2")],
    );
    collector.settle();
    assert_eq!(printed(collector.command("erase").args(["--user", "u1"])), "Erased 4 spans.\n");

    send(&collector, [of("offline", "s3", "u1").ago(Duration::from_secs(3600)), of("returned", "s4", "u1")]);
    collector.settle();
    assert_eq!(database.sql("SELECT tool FROM calls ORDER BY tool"), "other\nreturned");
    let commands = database.sql("SELECT command FROM system.mutations WHERE database = currentDatabase()");
    assert!(commands.contains("DELETE") && !commands.contains("u1"));
}

#[test]
fn a_sign_in_that_is_still_in_the_spool_leads_to_the_calls_before_it() {
    let database = Database::shared();
    let mut collector = database.collector("");
    send(&collector, [call("signed_out").attr("session.id", "s1"), call("kept").attr("session.id", "s2")]);
    collector.settle();
    database.sql("ALTER TABLE seen ADD CONSTRAINT closed CHECK id = 0");
    send(&collector, [call("signed_in").attr("session.id", "s1").attr("user.id", "u1")]);
    collector.kill();
    database.sql("ALTER TABLE seen DROP CONSTRAINT closed");
    assert_eq!(printed(collector.command("erase").args(["--user", "u1"])), "Erased 2 spans.\n");
    assert_eq!(database.sql("SELECT tool FROM calls"), "kept");
}
