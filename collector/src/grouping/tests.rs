use proptest::prelude::*;

use super::{Fault, arguments, title, v1};

/// The text with its marked arguments taken out, as the SDK's ranges would.
fn template(marked: &str) -> String {
    let (mut text, mut ranges) = (String::new(), Vec::new());
    for (index, part) in marked.split(['«', '»']).enumerate() {
        if index % 2 == 1 {
            ranges.push(format!("{}-{}", text.len(), text.len() + part.len()));
        }
        text += part;
    }
    arguments::without_ranges(&text, &ranges.join(",")).unwrap_or(text)
}

fn group(line: &str) -> u64 {
    let line = line.replace(r"\n", "\n");
    let (kind, rest) = line.split_once(" | ").expect("a type and a message");
    let (marked, causes) = rest.split_once(" <- ").unwrap_or((rest, ""));
    let (message, causes) = (&marked.replace(['«', '»'], ""), &template(&causes.replace(" <- ", "\n")));
    Fault { tool: "buy", kind, code: "", message, template: &template(marked), causes }.fingerprint()
}

#[test]
fn one_fault_is_one_group_and_two_are_two() {
    let lines = include_str!("pairs.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines: Vec<_> = lines.collect();
    assert!(lines.len() >= 200);
    let is_wrong = |pair: &&[&str]| {
        assert!(pair[0].starts_with("  ") && pair[1].starts_with(['=', '!']), "{pair:?} is no pair");
        (group(&pair[0][2..]) == group(&pair[1][2..])) != pair[1].starts_with('=')
    };
    let wrong: Vec<_> = lines.chunks(2).filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_tool_and_a_code_beside_the_message_tell_faults_apart() {
    let fault = Fault { tool: "buy", kind: "Error", message: "Failed", template: "Failed", ..Fault::default() };
    assert_ne!(fault.fingerprint(), Fault { tool: "sell", ..fault }.fingerprint());
    assert_ne!(Fault { code: "503", ..fault }.fingerprint(), Fault { code: "401", ..fault }.fingerprint());
}

/// The first figures are those that the first release gave.
#[test]
fn stored_fingerprints_do_not_change() {
    let messages = ["Order 17 not found", "Invalid token: expired for ada@example.com", "注文123が\n2", ""];
    let first = messages.map(|message| format!("{:016x}", v1::fingerprint("buy", "Error", message)));
    assert_eq!(first, ["ecb02723b059c419", "30c1cd8c2efb0c84", "8014d1c8d496cbc0", "8014d1c8d496cbc0"]);
    assert_eq!(format!("{:016x}", group("Error | Order 17: status 500 <- TypeError: Load failed")), "f8a9c8d371ff048d");
}

#[test]
fn arguments_are_found_as_whole_values_and_bad_ranges_are_ignored() {
    let without = |text| arguments::without_values(text, r#"{"to": ["New York", "York"], "by": {"mode": "car"}}"#);
    assert_eq!(without("No car to New York, no cargo").as_deref(), Some("No   to  , no cargo"));
    assert_eq!(without("No route"), None);
    assert_eq!(arguments::without_values("status 404", r#"{"id": "404"}"#), None);
    for ranges in ["0-99", "1-2", "3-0", "3-6,0-3", "x", ""] {
        assert_eq!(arguments::without_ranges("東京の予報", ranges), None, "{ranges}");
    }
}

#[test]
fn a_title_is_one_readable_line() {
    for (message, expected) in [
        ("Card declined\n    at pay", "Card declined"),
        ("\nInvalid call:\n\nName is taken\nSee the docs", "Invalid call: Name is taken"),
        (
            "[\n {\"code\":\"a\",\"path\":[\"items\",0,\"qty\"],\"message\":\"Too small\"},\n {\"code\":\"b\",\"path\":[],\"message\":\"Empty\"}\n]",
            "items.0.qty: Too small; Empty",
        ),
        (
            "Bad reply: 1 validation error for Row\nqty\n  Field required [type=missing]",
            "Bad reply: qty: Field required",
        ),
        (&"é".repeat(300), &format!("{}…", "é".repeat(200))),
    ] {
        assert_eq!(title(message), expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_chunk_is_one_group_under_any_hash(hash in "[A-Za-z0-9_-]{8}|[0-9a-f]{6,20}") {
        let failed = |hash: &str| group(&format!("TypeError | Cannot import https://shop.example/assets/Cart-{hash}.js"));
        prop_assert_eq!(failed(&hash), failed("BxYzAbCd"));
    }

    #[test]
    fn text_in_any_script_can_be_grouped(name in "\\PC{0,12}") {
        for message in [format!("{name}.js 404"), format!("Cannot read property '{name}' of null"), format!("1 {name}")] {
            prop_assert_eq!(group(&format!("Error | {message}")), group(&format!("e | {message}")));
        }
    }
}
