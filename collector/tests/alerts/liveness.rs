//! What the built-in route says of the collector itself.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::time::{Duration, SystemTime};

use crate::receiver::{Receiver, SECRET, assert_holds};
use crate::services::succeed;
use crate::support::{Collector, Engine, call, eventually, export};
use crate::traffic::{QUICK, fail, firing};

#[test]
fn losing_clickhouse_is_one_message_and_one_resolved_with_or_without_a_backlog() {
    let (mut engine, channels) = (Engine::start(), [Receiver::slack(&[]), Receiver::slack(&[])]);
    let config = format!("{QUICK}rules.collector_behind.min_count = 2");
    let [_idle, busy] = channels
        .each_ref()
        .map(|slack| Collector::start_with(&config, &["--slack-webhook", &slack.url, "--clickhouse-url", &engine.url]));
    engine.stop();
    fail(&busy, "production", "pay", 1, 0);
    assert_holds(&channels[1].wait_for("Collector falling behind"), &["(threshold 2)", "/runbooks#collector_behind"]);
    assert_holds(
        &channels[0].wait_for("ClickHouse unreachable"),
        &["has judged no tool for 1m", "/runbooks#store_unreachable"],
    );
    eventually("the second rule to join", || (firing(&busy).len() == 2).then_some(()));

    engine.restart();
    // The collector that joins first now delivers for both.
    let messages = || channels.iter().flat_map(Receiver::messages);
    let resolved =
        || Vec::from_iter(messages().filter(|message| message.contains("Resolved: the Toolwatch collector")));
    eventually("both to be resolved", || (resolved().len() == 2).then_some(()));
    assert!(resolved().iter().any(|message| message.contains("It lasted 1m")), "{:#?}", resolved());
    assert_eq!(messages().count(), 4);
}

#[test]
fn a_collector_whose_spool_is_full_says_that_it_is_dropping_spans() {
    let (slack, engine) = (Receiver::slack(&[]), Engine::start());
    let config = format!("{QUICK}[spool]\nmax_mb = 1");
    let collector = Collector::start_with(&config, &["--slack-webhook", &slack.url, "--clickhouse-url", &engine.url]);
    drop(engine);
    let filler = || {
        call("pay").attr("filler", std::iter::repeat_with(fastrand::alphanumeric).take(4000).collect::<String>()).json()
    };
    eventually("a refusal", || {
        (collector.send(&export("shop", std::iter::repeat_with(filler).take(50))).status != 200).then_some(())
    });
    assert_holds(&slack.wait_for("Collector dropping spans"), &[": 50 spans lost or turned away in 5m"]);
}

#[test]
fn a_spool_file_that_was_cut_is_reported_with_at_least_its_count() {
    let (slack, mut engine) = (Receiver::slack(&[]), Engine::start());
    let mut collector = Collector::start_with(QUICK, &["--slack-webhook", &slack.url, "--clickhouse-url", &engine.url]);
    engine.stop();
    (0..10).for_each(|_| assert_eq!(collector.send(&export("shop", (0..50).map(|_| call("pay").json()))).status, 200));
    collector.stop();
    let files = std::fs::read_dir(collector.dir.path().join("data/spool")).unwrap().map(|entry| entry.unwrap().path());
    let largest = files.filter(|path| path.is_file()).max_by_key(|path| path.metadata().unwrap().len()).unwrap();
    File::options().write(true).open(&largest).unwrap().set_len(largest.metadata().unwrap().len() / 2).unwrap();
    engine.restart();
    collector.restart();

    let message = slack.wait_for("Collector dropping spans");
    let lost = 500 - collector.sql("SELECT count() FROM calls").parse::<u32>().unwrap();
    assert_holds(&message, &[&format!("at least {lost} spans lost")]);
}

#[test]
fn a_collector_that_was_killed_says_how_long_it_was_away_and_one_that_was_stopped_does_not() {
    let (slack, engine) = (Receiver::slack(&[]), Engine::start());
    let mut collector = Collector::start_with(QUICK, &["--slack-webhook", &slack.url, "--clickhouse-url", &engine.url]);
    let marker = collector.dir.path().join("data/running");
    let touched = || marker.metadata().ok()?.modified().ok();
    let first = eventually("the marker", touched);
    eventually("the marker to be touched", || touched().filter(|time| *time > first));
    collector.kill();
    File::options()
        .write(true)
        .open(&marker)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(7200))
        .unwrap();
    collector.restart();
    assert_holds(&slack.wait_for("Collector down"), &["is running again after 2h", "/runbooks#collector_down"]);
    assert_holds(&slack.wait_for("Resolved: the Toolwatch collector"), &["It lasted 2h"]);

    assert!(collector.stop().success());
    assert!(!marker.exists());
    assert_eq!(slack.messages().len(), 2);
}

#[test]
fn the_heartbeat_is_sent_and_its_url_is_never_shown() {
    let watcher = TcpListener::bind("127.0.0.1:0").unwrap();
    watcher.set_nonblocking(true).unwrap();
    let collector =
        Collector::start(&format!("alerts.heartbeat_url = 'http://{}/{SECRET}'", watcher.local_addr().unwrap()));
    let (connection, _) = eventually("a heartbeat", || watcher.accept().ok());
    connection.set_nonblocking(false).unwrap();
    assert_eq!(BufReader::new(connection).lines().next().unwrap().unwrap(), format!("GET /{SECRET} HTTP/1.1"));

    eventually("the missing answer in the log", || collector.logs().contains("the heartbeat failed").then_some(()));
    let settings = succeed(collector.command("serve").arg("--check"));
    assert!(settings.contains("heartbeat_url") && !(settings + &collector.logs()).contains(SECRET));
}
