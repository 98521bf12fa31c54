//! A finding describes what is live.

use std::cell::Cell;

use serde_json::{Value, json};

use crate::support::{Collector, SpanBuilder, call, export_with, span};
use crate::{each, find, late_result, minutes, registration, store_from};

/// Visits to one app, each a minute after the last.
struct Visits<'a> {
    collector: &'a Collector,
    app: &'static str,
    minutes_ago: Cell<u64>,
}

impl<'a> Visits<'a> {
    fn to(collector: &'a Collector, app: &'static str) -> Self {
        Self { collector, app, minutes_ago: Cell::new(150) }
    }

    /// Each visit opens `path` and then has the spans of `make`.
    fn make(&self, count: usize, [environment, release, path]: [&str; 3], make: impl Fn() -> Vec<SpanBuilder>) {
        let visit = |_| {
            let age = self.minutes_ago.replace(self.minutes_ago.get() - 1);
            let spans = [span("toolwatch.page")].into_iter().chain(make());
            spans.map(move |span| {
                span.attr("session.id", format!("visit-{age}")).attr("url.path", path).ago(minutes(age)).json()
            })
        };
        let names =
            [("service.name", self.app), ("service.version", release), ("deployment.environment.name", environment)];
        let export = export_with(&names.map(|(key, value)| (key, json!(value))), (0..count).flat_map(visit));
        assert_eq!(self.collector.send(&export).status, 200);
    }

    fn register(&self, count: usize, place: [&str; 3], tools: &[&str]) {
        self.make(count, place, || tools.iter().map(|name| tool(name, &format!("Does {name}."))).collect());
    }

    fn findings(&self, rule: &str, query: &str) -> Value {
        self.collector.settle();
        let answer = self.collector.api(&format!("/api/v1/findings?app={}&{query}", self.app));
        answer["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == rule).cloned().collect()
    }

    fn live_in(&self, rule: &str) -> Value {
        let found = &self.findings(rule, "")[0];
        assert_eq!(found["current"], found["environments"] != json!([]), "{found}");
        found["environments"].clone()
    }
}

fn tool(name: &str, description: &str) -> SpanBuilder {
    registration(&json!({ "name": name, "description": description }))
}

#[test]
fn a_finding_follows_its_mend_through_staging_a_cached_page_and_a_rollback() {
    let collector = Collector::start("");
    let shop = Visits::to(&collector, "shop");
    shop.register(4, ["production", "1", "/"], &["reload"]);
    shop.register(1, ["staging", "1", "/"], &["reload"]);
    assert_eq!(shop.live_in("reserved_name"), json!(["production", "staging"]));
    shop.register(1, ["staging", "2", "/"], &["reload_cart"]);
    assert_eq!(shop.live_in("reserved_name"), json!(["production"]));

    shop.register(4, ["production", "2", "/"], &["reload_cart"]);
    let mended = &shop.findings("reserved_name", "")[0];
    assert_eq!((&mended["current"], &mended["releases"]), (&json!(false), &json!(["1"])));
    let age = jiff::Timestamp::now().duration_since(mended["last_seen"].as_str().unwrap().parse().unwrap());
    assert!((146..150).contains(&age.as_mins()), "{mended}");
    assert_eq!(find(&collector.api("/api/v1/tools")["tools"], "tool", "reload")["findings"], json!([]));
    assert_eq!(shop.findings("reserved_name", "release=1")[0]["current"], false);
    assert_eq!(shop.findings("reserved_name", "until=8730s")[0]["current"], true, "as it was before the mend");

    shop.register(1, ["production", "1", "/"], &["reload"]);
    assert_eq!(shop.live_in("reserved_name"), json!([]));
    shop.register(3, ["production", "1", "/"], &["reload"]);
    assert_eq!(shop.live_in("reserved_name"), json!(["production"]));
}

#[test]
fn findings_from_traffic_and_apps_with_no_release_are_mended_too() {
    let collector = Collector::start("");
    let lax = Visits::to(&collector, "lax");
    lax.make(3, ["production", "1", "/"], || vec![call("buy").attr("toolwatch.validation", "failed")]);
    assert_eq!(lax.live_in("accepts_invalid_input"), json!(["production"]));
    lax.make(3, ["production", "2", "/"], || vec![call("buy")]);
    assert_eq!(lax.live_in("accepts_invalid_input"), json!([]));

    let plain = Visits::to(&collector, "plain");
    plain.register(3, ["production", "", "/"], &["reload", "buy"]);
    plain.register(3, ["production", "", "/help"], &["ask"]);
    assert_eq!(plain.live_in("reserved_name"), json!(["production"]), "another screen is no mend");
    plain.register(3, ["production", "", "/"], &["reload_cart", "buy"]);
    plain.register(1, ["production", "", "/"], &["reload", "buy"]);
    assert_eq!(plain.live_in("reserved_name"), json!([]));
}

#[test]
fn only_tools_that_are_offered_together_collide_or_crowd() {
    let collector = Collector::start("");
    let [a, b] = ["a", "b"].map(|end| format!("{}{end}", "x".repeat(57)));
    let shop = Visits::to(&collector, "shop");
    shop.register(2, ["production", "1", "/"], &[&a, &b]);
    assert_eq!(each(&shop.findings("name_collision", ""), "current"), json!([true, true]));
    shop.register(2, ["production", "2", "/"], &[&a, "short"]);
    assert_eq!(each(&shop.findings("name_collision", ""), "current"), json!([false, false]));

    let screens = Visits::to(&collector, "screens");
    for (path, long, text) in [("/cart", &a, "Empties the cart."), ("/list", &b, "Forgets every saved place.")] {
        let own = |index| tool(&format!("{}_{index}", &path[1..]), &format!("Does {path} {index}."));
        let shared = || [tool(long, "Is long."), tool("clear", text)];
        screens.make(2, ["production", "1", path], || (0..10).map(own).chain(shared()).collect());
    }
    for rule in ["name_collision", "too_many_tools"] {
        assert_eq!(screens.findings(rule, ""), json!([]), "{rule}");
    }
    let versions = &collector.api("/api/v1/tool?app=screens&tool=clear")["descriptors"];
    assert_eq!(each(versions, "paths"), json!([["/list"], ["/cart"]]));
    assert_eq!((each(versions, "current"), each(versions, "changes")), (json!([true, true]), json!([[], []])));
}

#[test]
fn a_late_success_is_an_error_only_where_the_agent_gave_up() {
    let collector = Collector::start("");
    for device in ["desktop", "glasses"] {
        let spans = [call(device).outcome("deadline_missed"), late_result(device, "ok", false)];
        store_from(&collector, "1", device, spans.map(|span| span.json()));
    }
    let tools = &collector.api("/api/v1/tools")["tools"];
    for (device, harm, severity, words) in
        [("desktop", 0, "warning", "would time out on the glasses"), ("glasses", 1, "error", "heard that it failed")]
    {
        let tool = find(tools, "tool", device);
        assert_eq!([&tool["harm"], &tool["unheard_successes"], &tool["late_successes"]], [harm, harm, 1]);
        assert_eq!(each(&tool["findings"], "severity"), json!([severity]));
        assert!(tool["findings"][0]["message"].as_str().unwrap().contains(words), "{tool}");
    }
}
