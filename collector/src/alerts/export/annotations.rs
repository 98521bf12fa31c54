//! What an alert says, in the template language that Grafana and Prometheus share.

use serde_json::{Value, json};

/// The subject of the alert at hand, as a query of the console.
const SUBJECT: &str = r#"app={{ index $labels "app" | urlquery }}&environment={{ index $labels "env" | urlquery }}&tool={{ index $labels "tool" | urlquery }}"#;

/// The annotations of an alert. It has series of details, which come from a collector or from PromQL's own rules.
/// `each` runs a template with each of them as its dot, and `worst` with the most serious.
pub(super) fn annotations(each: &dyn Fn(&str) -> String, worst: &dyn Fn(&str) -> String) -> Value {
    let label = |name: &str| format!(r#"(index .Labels "{name}")"#);
    let [format, summary, rule, release, error_type, calls, established] =
        ["format", "summary", "rule", "release", "error_type", "calls_path", "established"].map(label);
    json!({
        "summary": each(&format!("{{{{ if {format} }}}}{{{{ printf {format} .Value }}}}{{{{ else }}}}{{{{ {summary} }}}}{{{{ end }}}}\n")),
        "leading": worst(&format!(
            r#"{{{{ if or {release} {error_type} }}}}release {{{{ or {release} "not set" }}}}, error type {{{{ or {error_type} "not set" }}}}{{{{ end }}}}"#
        )),
        "runbook_path": format!("/runbooks{}", worst(&format!("#{{{{ {rule} }}}}"))),
        "calls_path": worst(&format!("{{{{ with {calls} }}}}{{{{ . }}}}{{{{ else }}}}/calls?{SUBJECT}&since=1h{{{{ end }}}}")),
        "alerts_path": format!("/alerts?{SUBJECT}"),
        "established": worst(&format!("{{{{ {established} }}}}")),
    })
}
