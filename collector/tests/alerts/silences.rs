//! Silences, through the API and the command line.

use serde_json::{Value, json};

use crate::receiver::{Receiver, assert_holds};
use crate::services::{list, succeed};
use crate::support::{Collector, Database, Engine, Reply, client, eventually, toolwatch};
use crate::traffic::{QUICK, fail, firing, incident, is_down, messages_so_far};

fn post(collector: &Collector, body: &Value) -> Reply {
    Reply::to(client().post(format!("{}/api/v1/silences", collector.admin)).json(body))
}

fn command(collector: &Collector, arguments: &[&str]) -> String {
    succeed(toolwatch().args(["silence", "--url", &collector.admin]).args(arguments))
}

#[test]
fn a_silence_holds_across_collectors_and_restarts_and_without_clickhouse_and_then_what_is_broken_pages() {
    let (slack, mut engine) = (Receiver::slack(&[]), Engine::start());
    let config = format!("{QUICK}rules.store_unreachable.enabled = false");
    let mut judge = Collector::start_with(&config, &["--clickhouse-url", &engine.url, "--slack-webhook", &slack.url]);
    let other = Collector::start_with(&config, &["--clickhouse-url", &engine.url]);
    let made = command(&other, &["--app", "shop", "--tool", "pay", "--for", "2h", "--comment", "known"]);
    let id = made.split(' ').next().unwrap();
    assert_eq!(command(&judge, &["--list"]), made);

    fail(&judge, "production", "pay", 10, 0);
    eventually("the incident", || (incident(&judge, "pay")["silence"] == id).then_some(()));
    assert!(firing(&judge).is_empty() && !is_down(&judge, "pay"));
    assert_eq!(messages_so_far(&judge, &slack, "marker"), [""; 0]);

    engine.stop();
    judge.restart();
    assert_eq!(judge.metric("toolwatch_silence", &[("app", "shop"), ("env", ""), ("tool", "pay")]), 1.0);
    assert!(!is_down(&judge, "pay") && slack.count("pay") == 0);

    command(&judge, &["--end", id]);
    slack.wait_for("Tool down: pay");
    assert!(is_down(&judge, "pay"));
    engine.restart();
    eventually("the other to learn of it", || is_down(&other, "pay").then_some(()));
    assert_eq!((command(&other, &["--list"]), slack.count("pay")), (String::new(), 1));
}

#[test]
fn an_incident_that_was_announced_is_said_to_be_silenced_and_pages_again_when_that_runs_out() {
    let slack = Receiver::slack(&[]);
    let collector = Collector::start_with(QUICK, &["--slack-webhook", &slack.url]);
    fail(&collector, "production", "pay", 10, 0);
    assert_holds(
        &slack.wait_for("pay"),
        &["/alerts?app=shop&amp;environment=production&amp;tool=pay&amp;silence=1h|Silence>"],
    );
    let made = post(
        &collector,
        &json!({ "app": "shop", "environment": "production", "for": "10s", "comment": "<!here> on it" }),
    );
    assert_eq!(made.json()["shared"], true);
    assert_holds(&slack.wait_for("Silenced: pay"), &["&lt;!here&gt; on it"]);
    eventually("the second page", || (slack.count("Tool down: pay") == 2).then_some(()));
    assert!(jiff::Timestamp::now() >= made.json()["until"].as_str().unwrap().parse().unwrap());
}

#[test]
fn silences_that_are_made_at_once_on_two_collectors_are_all_kept() {
    let database = Database::shared();
    let collectors = [(); 2].map(|()| database.collector(QUICK));
    std::thread::scope(|scope| {
        for collector in collectors.iter().cycle().take(8) {
            scope.spawn(|| assert_eq!(post(collector, &json!({ "app": "shop", "for": "1h" })).json()["shared"], true));
        }
    });
    assert_eq!(collectors.each_ref().map(|it| list(&it.api("/api/v1/silences")["silences"]).len()), [8, 8]);
}

#[test]
fn a_bad_value_is_named_and_only_json_from_our_own_origin_is_taken() {
    let collector = Collector::start("admin_token = 'a-long-enough-admin-token'\napps.shop.keys = ['k']");
    let url = format!("{}/api/v1/silences", collector.admin);
    let request = || client().post(&url).bearer_auth("a-long-enough-admin-token");
    for (body, cause) in [
        (json!({ "for": "1h" }), "`app`"),
        (json!({ "app": "shop" }), "`for`"),
        (json!({ "app": "shpo", "for": "1h" }), "app: \"shpo\" is not under [apps]"),
        (json!({ "app": "shop", "for": 60 }), "for: a duration is a number with its unit"),
        (json!({ "app": "shop", "for": "0s" }), "for: must be above 0"),
        (json!({ "app": "shop", "for": "9000y" }), "at most 90 days"),
        (json!({ "app": "shop", "for": "1h", "env": "staging" }), "`environment`"),
        (json!({ "app": "shop", "for": "1h", "comment": "x".repeat(1001) }), "comment: is over"),
        (json!([]), "a JSON object"),
    ] {
        let reply = Reply::to(request().json(&body));
        assert!(
            reply.status == 400 && reply.json()["error"].as_str().unwrap().contains(cause),
            "{body}: {}",
            reply.body
        );
    }
    let good = json!({ "app": "shop", "for": "1h" });
    assert_eq!(Reply::to(request().header("content-type", "text/plain").body(good.to_string())).status, 415);
    assert_eq!(Reply::to(request().json(&good).header("origin", "https://other.example")).status, 403);
    assert_eq!(Reply::to(request().json(&good).header("sec-fetch-site", "same-site")).status, 403);
    let listed = || Reply::to(client().get(&url).bearer_auth("a-long-enough-admin-token")).json();
    assert!(list(&listed()["silences"]).is_empty());

    let made = Reply::to(request().json(&good).header("origin", &collector.admin)).json();
    assert_eq!((&listed()["silences"][0]["id"], &made["created_by"]), (&made["id"], &json!("admin")));
    let end = || {
        Reply::to(
            client().delete(format!("{url}/{}", made["id"].as_str().unwrap())).bearer_auth("a-long-enough-admin-token"),
        )
    };
    assert_eq!((end().json()["ended_by"].clone(), end().status), (json!("admin"), 404));
}
