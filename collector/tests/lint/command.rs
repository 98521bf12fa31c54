use std::process::Command;

use serde_json::{Value, json};
use strum::IntoEnumIterator;
use toolwatch::lint::Rule;

/// The exit code, standard output and standard error.
fn lint(contents: &str, flags: &[&str]) -> (i32, String, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolwatch"));
    let output = command.arg("lint").arg(file.path()).args(flags).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn every_form_of_a_tool_list_gives_the_same_report() {
    let list = json!([{ "name": "reload", "description": "Reloads." }]);
    let (code, plain, _) = lint(&list.to_string(), &["--json"]);
    let report: Value = serde_json::from_str(&plain).unwrap();
    assert_eq!(code, 1);
    assert_eq!(report["tools"], list);
    let finding = &report["findings"][0];
    assert_eq!([&finding["tool"], &finding["rule"], &finding["severity"]], ["reload", "reserved_name", "error"]);
    for form in [
        json!({ "tools": list }).to_string(),
        json!({ "jsonrpc": "2.0", "id": 1, "result": { "tools": list } }).to_string(),
        format!("\u{feff}{list:#}").replace('\n', "\r\n"),
    ] {
        assert_eq!(lint(&form, &["--json"]).1, plain, "{form}");
    }
}

#[test]
fn warnings_alone_exit_zero() {
    let (code, out, _) = lint(&json!([{ "name": "a".repeat(58), "description": "Does it." }]).to_string(), &[]);
    assert_eq!(code, 0);
    assert!(out.starts_with("warning[name_shortened]"), "{out}");
    assert!(out.ends_with("1 tool: 0 errors, 1 warning\n"), "{out}");
}

#[test]
fn a_schema_is_read_under_the_key_of_any_api_and_no_tools_is_no_pass() {
    let schema = json!({ "type": "object", "required": ["city"] });
    let tool = |key: &str| json!({ "name": "t", "description": "Does it.", key: schema });
    for form in [
        json!([tool("input_schema")]),
        json!([tool("parameters")]),
        json!({ "tools": [{ "type": "function", "function": tool("parameters") }] }),
        json!({ "tools": [{ "functionDeclarations": [tool("parametersJsonSchema")] }] }),
        tool("inputSchema"),
    ] {
        let (code, out, _) = lint(&form.to_string(), &[]);
        assert!(code == 1 && out.starts_with("error[required_unknown] t\n"), "{form}: {out}");
    }
    let (code, out, _) = lint("[]", &[]);
    assert!(code == 1 && out.starts_with("error[no_tools]"), "{out}");
}

#[test]
fn a_finding_is_accepted_by_rule_and_tool() {
    let tool = |name| json!({ "name": name, "description": name, "inputSchema": { "properties": { "p": {} }, "required": ["p"] } });
    let run = |flags: &[&str]| lint(&json!([tool("a"), tool("b")]).to_string(), &[&["--strict"], flags].concat());
    for (flags, code, tally) in [
        (["--ignore", "name_shortened"], 1, "2 warnings\n"),
        (["--ignore", "parameter_undescribed:a"], 1, "1 warning, 1 ignored\n"),
        (["--ignore", "parameter_undescribed"], 0, "0 warnings, 2 ignored\n"),
    ] {
        let (actual, out, _) = run(&flags);
        assert!(actual == code && out.ends_with(tally), "{flags:?}: {out}");
    }
    assert!(run(&["--ignore", "undescribed"]).2.contains("there is no rule"));
}

#[test]
fn a_file_that_is_no_tool_list_exits_two_with_the_cause() {
    for (contents, cause) in [
        ("[\n{]", "line 2"),
        ("{}", "expected a list"),
        ("[{}, 3]", "tool 2"),
        (r#"{"error": {"message": "no session"}}"#, "no session"),
    ] {
        let (code, _, error) = lint(contents, &[]);
        assert_eq!(code, 2);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let (_, out, _) = lint(r#"[{"name": "a\u001b[2J"}]"#, &[]);
    assert!(out.contains("invalid_name") && !out.contains('\u{1b}'), "{out}");
}

#[test]
fn the_manual_lists_every_rule_with_its_severity() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/findings.md");
    let manual = std::fs::read_to_string(path).unwrap();
    for rule in Rule::iter() {
        assert!(manual.contains(&format!("| `{rule}` | {} |", rule.severity())), "{rule}");
    }
}
