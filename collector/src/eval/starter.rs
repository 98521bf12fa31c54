//! Starter cases for `--init`: one for each tool, and one that needs none.

use serde_json::json;

use crate::lint::Descriptor;

const HEADER: &str = "\
# Starter cases for `toolwatch eval`. Each `say` repeats a tool's description, which is too easy:
# put in what a user would really say, and the values that you expect in place of `$any`.
# To try several languages, write  say: { en: \"...\", de: \"...\" }
cases:
";

const NO_CALL: &str = "  - name: leaves other questions alone
    say: How many days are there in a leap year?
    calls: []
";

pub(super) fn cases(tools: &[Descriptor]) -> String {
    let mut out = HEADER.to_owned();
    for tool in tools {
        let sentence = tool.description.split_inclusive(". ").next().and_then(|first| first.trim().lines().next());
        let say = sentence.map_or_else(|| tool.name.replace(['_', '-', '.'], " "), str::to_owned);
        out += &format!("  - name: {}\n    say: {}\n", quoted(&format!("calls {}", tool.name)), quoted(&say));
        out += &format!("    calls:\n      - tool: {}\n", quoted(&tool.name));
        let inputs: Vec<_> = tool.required().map(|name| format!("{}: {{ $any: true }}", quoted(name))).collect();
        if !inputs.is_empty() {
            out += &format!("        input: {{ {} }}\n", inputs.join(", "));
        }
        if !tool.is_read_only() {
            out += "        mock: {}  # The tool may change something. Remove this line to let it run.\n";
        }
        out.push('\n');
    }
    out + NO_CALL
}

/// YAML reads a JSON string, once the characters that only JSON allows are gone.
fn quoted(text: &str) -> String {
    json!(text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}'), " "))
        .to_string()
}
