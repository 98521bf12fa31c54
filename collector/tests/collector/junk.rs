//! Names that anyone with a public key can invent.

use crate::support::{Database, call, export, export_with};

#[test]
fn floods_of_names_fold_in_their_own_app_and_leave_room_for_real_ones() {
    let database = Database::shared();
    let mut collector = database.collector("");
    collector.send(&export("shop", [call("search").json()]));
    let junk = |index| call(&format!("junk_{index}")).attr("toolwatch.sample_weight", 1000).json();
    assert_eq!(collector.send(&export("shop", (0..5000).map(junk))).body, "{}");
    // The same again, in requests too small to look like a flood.
    for request in 10..20 {
        collector.send(&export("shop", (request * 500..(request + 1) * 500).map(junk)));
    }
    let release = |index: u32| {
        export_with(&[("service.name", "shop".into()), ("service.version", index.into())], [call("search").json()])
    };
    let resources: Vec<_> = (0..3000).map(|index| release(index)["resourceSpans"][0].take()).collect();
    assert_eq!(collector.send(&serde_json::json!({"resourceSpans": resources})).body, "{}");
    collector.settle();

    collector.restart();
    collector.send(&export("blog", [call("read").json()]));
    for _ in 0..2 {
        collector.send(&export("shop", [call("search").json(), call("new_tool").json()]));
    }
    collector.settle();
    database.assert_balanced(1 + 10_000 + 3000 + 1 + 4);
    let real = "SELECT DISTINCT app, tool FROM calls_daily WHERE NOT startsWith(tool, 'junk') ORDER BY ALL";
    assert_eq!(database.sql(real), "blog\tread\nshop\t__overflow__\nshop\tnew_tool\nshop\tsearch");
    assert_eq!(database.sql("SELECT uniqExact(tool) <= 2000, uniqExact(release) <= 2000 FROM calls_hourly"), "1\t1");
}
