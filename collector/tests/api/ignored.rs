use serde_json::json;

use crate::support::Collector;
use crate::{each, find, registration, store};

#[test]
fn an_accepted_finding_is_left_out_for_its_app_and_tool_alone() {
    let collector = Collector::start(
        r#"ignore_findings = { shop = ["reserved_name:reload", "never_called"], other = ["reserved_name"] }"#,
    );
    store(
        &collector,
        "1",
        ["reload", "goBack"].map(|name| registration(&json!({ "name": name, "description": name }))),
    );
    assert_eq!(each(&collector.api("/api/v1/findings")["findings"], "tool"), json!(["goBack"]));
    assert_eq!(find(&collector.api("/api/v1/tools")["tools"], "tool", "reload")["findings"], json!([]));
}
