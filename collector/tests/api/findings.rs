use serde_json::{Value, json};

use crate::support::{Collector, call, span};
use crate::{each, find, late_result, minutes, registration, store, store_from, times};

#[test]
fn each_traffic_rule_fires_on_its_case_and_not_on_its_neighbour() {
    let collector = Collector::start("");
    let register = |tool: &str, result: &str| {
        span("toolwatch.register").attr("gen_ai.tool.name", tool).attr("toolwatch.registration", result)
    };
    let is_error = |tool| call(tool).outcome("returned_error").attr("toolwatch.result.is_error", true);
    let image = |tool| call(tool).attr("toolwatch.result.non_text", true);
    let bad_input = |tool, outcome| call(tool).outcome(outcome).attr("toolwatch.validation", "failed");
    let on = |tool, path: &str, outcome| {
        call(tool).outcome(outcome).attr("toolwatch.registered_path", "/home").attr("url.path", path)
    };
    let roaming = |tool, at_home| {
        times(30, move || on(tool, "/home", at_home)).chain(times(30, move || on(tool, "/away", "thrown")))
    };
    let singles = [
        is_error("flags"),
        image("draws"),
        register("idle", "ok"),
        register("used", "ok"),
        call("used"),
        register("refused", "failed"),
        register("early", "unmonitored"),
        register("kept", "ok"),
        register("kept", "unlisted"),
        bad_input("lax", "ok"),
        bad_input("strict", "invalid_input"),
        late_result("writes", "ok", false),
        late_result("reads", "ok", true),
        register("scoped", "ok").attr("toolwatch.scoped", true),
    ];
    let routes = roaming("lingers", "ok").chain(roaming("scoped", "ok")).chain(roaming("broken", "thrown"));
    store(&collector, "1", singles.into_iter().chain(routes));
    store_from(&collector, "1", "desktop", [is_error("on_desktop").json(), image("on_desktop").json()]);

    let tools = &collector.api("/api/v1/tools")["tools"];
    let rules = |tool| each(&find(tools, "tool", tool)["findings"], "rule");
    for (tool, rule) in [
        ("flags", "is_error_ignored"),
        ("draws", "content_ignored"),
        ("idle", "never_called"),
        ("early", "unmonitored"),
        ("kept", "registration_captured"),
        ("lax", "accepts_invalid_input"),
        ("writes", "late_success"),
        ("lingers", "suspected_stale"),
    ] {
        assert_eq!(rules(tool), json!([rule]), "{tool}");
    }
    for tool in ["on_desktop", "used", "refused", "strict", "reads", "scoped", "broken"] {
        assert_eq!(rules(tool), json!([]), "{tool}");
    }
}

#[test]
fn descriptor_rules_judge_the_version_in_use_beside_its_neighbours() {
    let collector = Collector::start("");
    let tool = |name: &str, required: &str| {
        let schema = json!({ "type": "object", "properties": { "id": { "type": "string" } }, "required": [required] });
        registration(&json!({ "name": name, "description": "Does it.", "inputSchema": schema }))
    };
    let long = "x".repeat(57);
    let unreadable =
        span("toolwatch.register").attr("gen_ai.tool.name", "cut").attr("toolwatch.descriptor", "{\"name\":");
    store(&collector, "1", [tool("mended", "typo").ago(minutes(200)), tool("goBack", "id").ago(minutes(3000))]);
    store(
        &collector,
        "2",
        [
            tool("mended", "id"),
            tool("reload", "id"),
            tool(&format!("{long}a"), "id"),
            tool(&format!("{long}b"), "id"),
            unreadable,
        ],
    );

    let errors = |query: &str| {
        let answer = collector.api(&format!("/api/v1/findings?{query}"));
        let is_listed = |finding: &&Value| finding["current"] == true || query.starts_with("release");
        let errors = answer["findings"].as_array().unwrap().iter().filter(is_listed);
        let errors = errors.filter(|finding| finding["severity"] == "error");
        each(&errors.cloned().collect(), "rule")
    };
    assert_eq!(errors(""), json!(["reserved_name", "name_collision", "name_collision"]));
    assert_eq!(errors(&format!("tool={long}a")), json!(["name_collision"]));
    assert_eq!(errors("release=1"), json!(["required_unknown"]));
    assert_eq!(collector.api("/api/v1/tool?app=shop&tool=cut")["descriptors"][0]["descriptor"], "{\"name\":");

    store(&collector, "2", (0..60).map(|index| tool(&format!("tool_{index}"), "id")));
    let general = find(&collector.api("/api/v1/findings")["findings"], "rule", "too_many_tools").clone();
    assert_eq!([&general["app"], &general["tool"]], ["shop", ""]);
}
