//! The expressions that Grafana and Prometheus share. Most only forward the collectors' verdicts. PromQL itself judges
//! what no collector can: the collectors' own health, and `tool_down` while none of them can read ClickHouse.

use strum::IntoEnumIterator;

use super::cells::{Cell, cells};
use crate::config::AlertSettings;
use crate::metrics::LOSSES;
use crate::rules::{Fault, Kind, Level, Rule, Scope, Threshold, Window};

const STARTED: &str = "process_start_time_seconds";
/// The labels that say what an alert is about.
pub(super) const SUBJECT: &str = "app, env, tool";
/// Some series while a collector's verdicts are current.
pub(super) const JUDGING: &str = "toolwatch_judge_up == 1";

/// What follows an expression to take out the silenced subjects.
const UNSILENCED: &str = r#"unless on (app) toolwatch_silence{env="", tool=""}
unless on (app, env) toolwatch_silence{env!="", tool=""}
unless on (app, tool) toolwatch_silence{env="", tool!=""}
unless on (app, env, tool) toolwatch_silence{env!="", tool!=""}"#;

/// What follows an expression to keep it only while no collector judges, and for long enough after that for the judge
/// to catch up.
const UNJUDGED: &str = "and on () (min_over_time(toolwatch_judge_up[30s]) == 0 or toolwatch_clickhouse_up == 0)
unless on () min_over_time(toolwatch_judge_up[30s]) == 1";

/// A rule that PromQL judges, within one cell.
pub(super) struct Breach {
    pub(super) rule: Rule,
    pub(super) scope: Scope,
    /// The figure of each subject that trips it.
    pub(super) expression: String,
    /// Its summary, as a format for `printf` with that figure.
    pub(super) format: String,
}

/// Every such rule that is on, most serious first.
pub(super) fn breaches(settings: &AlertSettings) -> Vec<Breach> {
    let rules = Rule::iter().filter(|rule| rule.is_judged_by_promql() || *rule == Rule::ToolDown);
    let breach = |rule: Rule, cell: Cell| {
        let (definition, least) = (rule.definition(), cell.threshold.min_count);
        let (expression, words) = match definition.kind {
            Kind::Collector(fault) => {
                let (measure, words) = measure(fault)?;
                (format!("{measure} >= {least}"), format!("{words} (threshold {least})"))
            }
            kind => {
                let (window, ratio) = (kind.evidence_window(), cell.threshold.percent());
                let words = format!("%.1f%% of calls failed in {} (threshold {ratio}%)", window.spelt());
                (tool_down(&cell, window), words + ". ClickHouse is away, so visits were not counted")
            }
        };
        Some(Breach { rule, scope: cell.scope, expression, format: format!("{}: {words}", definition.title) })
    };
    rules.flat_map(|rule| cells(settings, rule).into_iter().filter_map(move |cell| breach(rule, cell))).collect()
}

/// The label matchers that select a level's subjects.
pub(super) fn of_level(level: Level) -> &'static str {
    match level {
        Level::Tool => r#"tool!="""#,
        Level::App => r#"app!="", tool="""#,
        Level::Collector => r#"app="", tool="""#,
    }
}

/// The collectors' verdicts, by subject, rule and severity. `matchers` ends in a comma, or is empty.
/// While any collector's verdicts are current, those that another has merely kept do not count.
pub(super) fn forwarded(matchers: &str) -> String {
    let own = Vec::from_iter(Rule::iter().filter(|rule| rule.is_judged_by_promql()).map(Rule::name)).join("|");
    let outdated = format!("(toolwatch_judge_up == 0 and on () {JUDGING})");
    let current = format!("toolwatch_incident{{{matchers}rule!~\"{own}\"}}\nunless on (job, instance) {outdated}");
    format!("max by ({SUBJECT}, rule, severity) {} == 1", group(&current))
}

/// One series for each incident, whose labels hold what a message says of it.
pub(super) fn details() -> String {
    let labels = "rule, summary, release, error_type, calls_path, established";
    format!("topk by ({SUBJECT}) (1, max by ({SUBJECT}, {labels}) (toolwatch_incident_info))")
}

/// `expression` without the subjects that are silenced.
pub(super) fn unsilenced(expression: &str) -> String {
    format!("{}\n{UNSILENCED}", group(expression))
}

/// The subjects in any of these expressions.
pub(super) fn subjects(expressions: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let all = Vec::from_iter(expressions.into_iter().map(|expression| group(expression.as_ref())));
    format!("group by ({SUBJECT}) {}", group(&all.join("\nor\n")))
}

/// The tools whose warning has just turned critical. `down` is PromQL's own `tool_down`.
pub(super) fn tool_escalations(down: &[String]) -> String {
    let unjudged = down.iter().map(|down| format!("{} and on ({SUBJECT}) toolwatch_incident", group(down)));
    subjects(std::iter::once(r#"toolwatch_incident_escalated{tool!=""}"#.to_owned()).chain(unjudged))
}

/// The same for the collectors, for half a minute or so. One that stops takes its warning with it, a minute before it
/// counts as down.
pub(super) fn collector_escalation(critical: &str, warned: &str, after: u64) -> String {
    let lately = |subjects: &str, seconds: u64| format!("last_over_time({subjects}[{seconds}s:30s] offset 30s)");
    format!("{critical}\nand {}\nunless {}", lately(warned, 120), lately(critical, after.max(60)))
}

/// With the release and error type that lead among the failures. A tool whose outage is already known is left out.
fn tool_down(Cell { scope, except, threshold }: &Cell, window: Window) -> String {
    let Threshold { min_count, ratio, .. } = threshold;
    let within = Vec::from_iter(matchers(scope).map(|(_, matcher)| matcher)).join(", ");
    let sum =
        |by: &str, metric: &str| format!("sum by ({by}) {}", group(&growth(&format!("{metric}{{{within}}}"), window)));
    let [failures, calls] = ["toolwatch_tool_failures_total", "toolwatch_tool_calls_total"];
    let share = format!("({} >= {min_count})\n/\n{}\n>= {ratio}", sum(SUBJECT, failures), sum(SUBJECT, calls));
    let leading = format!("topk by ({SUBJECT}) (1, {})", sum(&format!("{SUBJECT}, release, error_type"), failures));
    let mut expression = format!(
        "100 * {}\n+ on ({SUBJECT}) group_left (release, error_type) 0 * {leading}\n{UNJUDGED}\n\
         unless on ({SUBJECT}) toolwatch_incident{{severity=\"critical\"}}\n{UNSILENCED}",
        group(&share)
    );
    for scope in except {
        // `absent` of a metric that never exists is a series with exactly the labels that were asked for.
        let (names, matchers): (Vec<_>, Vec<_>) = matchers(scope).unzip();
        expression +=
            &format!("\nunless on ({}) absent(toolwatch_excluded{{{}}})", names.join(", "), matchers.join(", "));
    }
    expression
}

/// How much `counter` grew in `window`.
///
/// `increase()` misses whatever a series held when it was first scraped, and extrapolates, so it is only
/// the last resort: across a reset, or where Prometheus was not yet watching. Otherwise the answer is exact:
/// all of the value if the collector started within the window, else the difference, else all of a new series.
fn growth(counter: &str, window: Window) -> String {
    let (ago, seconds) = (window.spelt(), window.length().as_secs());
    let exact = format!(
        "{counter} and on (job, instance) {STARTED} > time() - {seconds}\n\
         or {counter} - {counter} offset {ago} >= 0\n\
         or {counter} unless on (job, instance) ({STARTED} unless {STARTED} offset {ago})"
    );
    format!("{}\nunless resets({counter}[{ago}]) > 0\nor increase({counter}[{ago}])", group(&exact))
}

/// A fault's figure, and the words for it.
fn measure(fault: Fault) -> Option<(String, String)> {
    let grace = format!("{}s", Fault::GRACE_SECONDS);
    Some(match fault {
        // A collector's job is known by its name or by what it served. The last line is for targets that vanish.
        Fault::Down => {
            let down = format!(
                "(up{{job=~\".*toolwatch.*\"}} or up and on (job) last_over_time(toolwatch_build_info[1d])) == 0\n\
                 and max_over_time(up[{grace}]) == 0 and up offset {grace} == 0\n\
                 or on () count(last_over_time(toolwatch_build_info[1d])) unless on () last_over_time(toolwatch_build_info[{grace}])"
            );
            (format!("count{}", group(&down)), "no answer for a minute from %.0f of the collectors".to_owned())
        }
        Fault::Dropping => {
            let lost = format!(r#"toolwatch_spans_dropped_total{{reason=~"{}"}}"#, LOSSES.map(<&str>::from).join("|"));
            let words = format!("at least %.0f of the spans lost or turned away in {}", Fault::LOSS_WINDOW.spelt());
            (format!("sum{}", group(&growth(&lost, Fault::LOSS_WINDOW))), words)
        }
        Fault::Behind => {
            ("max(toolwatch_spool_oldest_age_seconds)".into(), "spans have waited %.0f seconds for ClickHouse".into())
        }
        Fault::StoreUnreachable => (
            format!(
                "count(max_over_time(toolwatch_clickhouse_up[{grace}]) == 0 and toolwatch_clickhouse_up offset {grace} == 0)"
            ),
            "for over a minute, calls have waited on disk at %.0f of the collectors".to_owned(),
        ),
        Fault::DeliveryFailing => return None,
    })
}

/// Each label that `scope` names, with its matcher.
pub(super) fn matchers(scope: &Scope) -> impl Iterator<Item = (&'static str, String)> {
    let named = SUBJECT.split(", ").zip(scope.names());
    named.filter_map(|(label, name)| Some((label, format!("{label}={}", quote(name?)))))
}

/// `expression` with one more label on each series.
pub(super) fn with_label(expression: &str, name: &str, value: &str) -> String {
    format!("label_replace({}, {}, {}, \"\", \"\")", group(expression), quote(name), quote(value))
}

/// `text` as a string literal of PromQL and of Go templates, which both read JSON's escapes.
pub(super) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// `expression` in parentheses, indented.
pub(super) fn group(expression: &str) -> String {
    format!("(\n  {}\n)", expression.replace('\n', "\n  "))
}
