use serde_json::{Value, json};

use crate::support::{Collector, call, export_with};
use crate::{each, minutes};

#[test]
fn user_language_and_client_narrow_every_answer_and_break_a_tool_down() {
    let collector = Collector::start("");
    let chrome = "Mozilla/5.0 (Macintosh) AppleWebKit/537.36 Chrome/156.0.0.0 Safari/537.36";
    for (user, language, agent, outcome, count) in [
        ("ada", "de-de", format!("{chrome} Edg/156.0"), "thrown", 3),
        ("bo", "de-DE", chrome.to_owned(), "ok", 2),
        ("cy", "ja", format!("{chrome} ChatGPT/1.2"), "ok", 1),
    ] {
        let resource = [
            ("service.name", json!("shop")),
            ("browser.language", json!(language)),
            ("user_agent.original", json!(agent)),
        ];
        // The older ones lie in whole hours, which are read from the rollups.
        let call = |index: u64| {
            call("buy").outcome(outcome).attr("user.id", user).attr("session.id", user).ago(minutes(200 * index))
        };
        assert_eq!(collector.send(&export_with(&resource, (0..count).map(|index| call(index).json()))).status, 200);
    }
    collector.settle();

    for (filter, calls, failures, visits) in [
        ("user=ada", 3, 3, 1),
        ("user=bo&since=7d", 2, 0, 1),
        ("language=DE_de", 5, 3, 2),
        ("client=chatgpt", 1, 0, 1),
        ("client=edge&language=ja", 0, 0, 0),
    ] {
        let ask = |route: &str| collector.api(&format!("/api/v1/{route}?{filter}"));
        let sum = |list: &Value, at: &str| -> u64 {
            list.as_array().unwrap().iter().map(|item| item.pointer(at).unwrap().as_u64().unwrap()).sum()
        };
        assert_eq!(ask("calls")["calls"].as_array().unwrap().len() as u64, calls, "{filter}");
        assert_eq!(sum(&ask("tools")["tools"], "/calls"), calls, "{filter}");
        assert_eq!(sum(&ask("errors")["errors"], "/calls"), failures, "{filter}");
        assert_eq!(sum(&ask("series")["points"], "/outcomes/thrown"), failures, "{filter}");
        assert_eq!(ask("visits")["with_calls"], visits, "{filter}");
        ask("releases");
    }

    let newest = &collector.api("/api/v1/calls?user=ada")["calls"][0];
    assert_eq!([&newest["user"], &newest["language"], &newest["client"]], ["ada", "de-DE", "edge"]);
    let tool = collector.api("/api/v1/tool?app=shop&tool=buy");
    assert_eq!(each(&tool["languages"], "language"), json!(["de-DE", "ja"]));
    assert_eq!(each(&tool["clients"], "client"), json!(["edge", "chrome", "chatgpt"]));
    assert_eq!(each(&tool["clients"], "failures"), json!([3, 0, 0]));
    for filter in ["client=netscape", "language=german"] {
        assert_eq!(collector.get(&format!("/api/v1/calls?{filter}")).status, 400);
    }
}
