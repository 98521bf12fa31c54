//! Two collectors on one ClickHouse, with all three routes running at once.

use std::time::Instant;

use crate::grafana_stand_in;
use crate::receiver::{Receiver, assert_holds};
use crate::services::{Service, exported};
use crate::support::{Collector, eventually, shared_database};
use crate::traffic::{fail, is_down, recover};

#[test]
fn an_incident_outlives_its_collector_on_the_built_in_route_and_through_real_prometheus_and_alertmanager() {
    let config = "console_url = 'https://watch.example'\nadmin_auth = 'proxy'\nalerts.resolve_after = '1s'";
    let (export, database) = (exported(config), shared_database());
    let channels @ [own, forwarded @ ..] = &[(); 3].map(|()| Receiver::slack(&[]));
    let arguments = ["--clickhouse-url", &database, "--slack-webhook", &own.url];
    let mut first = Collector::start_with(config, &arguments);
    eventually("the first to judge", || (first.metric("toolwatch_judge_up", &[]) == 1.0).then_some(()));
    let second = Collector::start_with(config, &arguments);
    let alertmanagers = [
        Service::alertmanager(&export.path().join("prometheus"), &forwarded[0].url),
        Service::alertmanager(&grafana_stand_in::alertmanager(export.path()), &forwarded[1].url),
    ];
    let _prometheus = Service::prometheus(export.path(), &[&first.admin, &second.admin], &alertmanagers);

    // Neither has enough failures by itself.
    let (tool, began) = ("pay<!here>", Instant::now());
    fail(&first, "production", tool, 5, 0);
    fail(&second, "production", tool, 5, 0);
    for slack in channels {
        let message = slack.wait_for("pay&lt;!here&gt; in shop (production)");
        println!("told after {:?}", began.elapsed());
        assert_holds(&message, &["100.0% of calls failed in 2m (threshold 50%)", "1.4.2", "TypeError"]);
        assert_holds(
            &message,
            &["<https://watch.example/runbooks#tool_down|Runbook>", "&amp;until=20", "&amp;silence=1h|Silence>"],
        );
        assert!(!message.contains("<!"), "{message}");
    }
    eventually("both to agree", || (is_down(&first, tool) && is_down(&second, tool)).then_some(()));

    first.kill();
    let killed = Instant::now();
    fail(&second, "staging", "cart", 10, 0);
    own.wait_for("Tool down: cart");
    println!("taken over after {:?}", killed.elapsed());
    forwarded.iter().for_each(|slack| drop(slack.wait_for("Firing: cart in shop (staging)")));
    assert!(
        channels.iter().all(|slack| slack.count("pay&lt;") == 1),
        "{:#?}",
        channels.each_ref().map(Receiver::messages)
    );

    recover(&second, tool);
    own.wait_for("Resolved: pay");
    for slack in forwarded {
        assert_holds(&slack.wait_for("Ended: pay"), &["<https://watch.example/alerts?app=shop|See why>"]);
    }
    assert!(channels.iter().all(|slack| slack.count("pay&lt;") == 2));
}
