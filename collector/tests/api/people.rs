//! Who was hit.

use serde_json::json;

use crate::support::{Collector, SpanBuilder, call, span};
use crate::{each, minutes, store};

#[test]
fn an_error_counts_its_visits_and_users_and_a_user_has_their_visits() {
    let collector = Collector::start("");
    let by = |user: &str, session: &str, span: SpanBuilder| span.attr("user.id", user).attr("session.id", session);
    let failure = || call("buy").outcome("thrown").attr("exception.message", "No card");
    store(
        &collector,
        "1",
        [
            by("ann", "long-ago", failure().ago(minutes(3000))),
            by("ann", "first", failure().ago(minutes(200))),
            by("ann", "first", failure().ago(minutes(199))),
            by("ann", "first", call("buy").ago(minutes(198))),
            by("ann", "second", failure().ago(minutes(30))),
            by("ann", "only-looked", span("toolwatch.page").ago(minutes(10))),
            by("bob", "third", failure()),
            by("cyd", "content", call("buy")),
            failure().attr("session.id", "signed-out"),
            failure(),
        ],
    );

    let error = &collector.api("/api/v1/errors")["errors"][0];
    assert_eq!([&error["calls"], &error["visits"], &error["users"]], [6, 4, 2]);
    let of_ann = &collector.api("/api/v1/errors?user=ann&since=7d")["errors"][0];
    assert_eq!([&of_ann["calls"], &of_ann["visits"], &of_ann["users"]], [4, 3, 1]);
    let users = &collector.api(&format!("/api/v1/errors/{}", error["group"].as_str().unwrap()))["affected_users"];
    let columns = ["user", "calls", "visits"].map(|field| each(users, field));
    assert_eq!(columns, [json!(["ann", "bob"]), json!([3, 1]), json!([2, 1])]);

    let visits = &collector.api("/api/v1/sessions?user=ann")["sessions"];
    let columns = ["session", "calls", "failures"].map(|field| each(visits, field));
    assert_eq!(columns, [json!(["only-looked", "second", "first"]), json!([0, 1, 3]), json!([0, 1, 2])]);
    assert_eq!(collector.api("/api/v1/sessions?user=ann&limit=2")["truncated"], true);
    assert_eq!(collector.get("/api/v1/sessions").json()["error"], "user: required");
}
