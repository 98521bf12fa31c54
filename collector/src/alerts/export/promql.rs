//! The catalogue in PromQL. Each expression yields the figure of its rule's summary, and needs no recording rule.

use crate::alerts::catalogue::{Fault, Kind, Level, MINUTE, Rule, Signal, Threshold, Window, spell};
use crate::alerts::scope::Scope;
use crate::alerts::settings::Cell;
use crate::metrics::LOSSES;

const STARTED: &str = "process_start_time_seconds";
const TOOL: &str = "app, env, tool";

/// Longer windows compare only their two ends, which costs the same however long they are.
const LONGEST_RANGE: Window = 10 * MINUTE;

/// The labels that identify what a rule fires for.
pub(super) fn labels(level: Level) -> &'static [&'static str] {
    match level {
        Level::Tool => &["app", "env", "tool"],
        Level::App => &["app", "env"],
        Level::Collector => &[],
    }
}

/// The series for which `rule` fires within `cell`.
pub(super) fn condition(rule: Rule, cell: &Cell) -> String {
    use Signal::{Calls, Failures};
    let kind = rule.definition().kind;
    let Threshold { min_count, ratio } = cell.threshold;
    let by = labels(kind.level()).join(", ");
    let count = |signal, window| sum(&by, &selector(signal, &cell.scope), window);
    let share = |part, whole, window| format!("{}\n/\n{}", count(part, window), count(whole, window));
    let percent_over = |share: &str| format!("100 * {}", group(&format!("{share}\n>= {ratio}")));
    let mut expression = match kind {
        Kind::Share { part, whole, window } => {
            let share = format!("({} >= {min_count})\n/\n{}", count(part, window), count(whole, window));
            percent_over(&share)
        }
        Kind::Burn { long, short, .. } => {
            let over_long = format!("({} >= {min_count})\n/\n{}", count(Failures, long), count(Calls, long));
            format!("{}\nand\n{}\n>= {ratio}", percent_over(&over_long), share(Failures, Calls, short))
        }
        Kind::Jump { part, window, baseline } => {
            let before = |signal| group(&format!("{}\n-\n{}", count(signal, baseline), count(signal, window)));
            let now = format!("({} >= {min_count})\n/\n{}", count(part, window), count(Calls, window));
            percent_over(&format!("{now}\n-\n{}\n/\n({} >= {min_count})", before(part), before(Calls)))
        }
        // An app is not silent if it is the collector that was not listening.
        Kind::Silence { window, baseline } => format!(
            "{} >= {min_count}\nunless\n{} > 0\nunless on () ({STARTED} > time() - {window} and on (job, instance) toolwatch_build_info)",
            count(Calls, baseline),
            count(Calls, window),
        ),
        Kind::Collector(fault) => format!("{} >= {min_count}", measure(fault)),
    };
    for scope in &cell.except {
        // `absent` of a metric that never exists is a series with exactly the labels that were asked for.
        let (names, matchers): (Vec<_>, Vec<_>) = matchers(scope).unzip();
        expression +=
            &format!("\nunless on ({}) absent(toolwatch_excluded{{{}}})", names.join(", "), matchers.join(", "));
    }
    expression
}

/// For each tool in `scope`, one series with the release and error type that lead among what `rule` counts.
pub(super) fn leading(rule: Rule, scope: &Scope) -> Option<String> {
    let (signal, window) = rule.definition().kind.evidence()?;
    let symptom = |name| series("toolwatch_tool_symptoms_total", scope, Some(("symptom", name)));
    let causes = match signal {
        Signal::Misses => symptom("deadline_missed"),
        Signal::ValidationFailures => symptom("validation_failed"),
        Signal::FailedRegistrations => symptom("registration_failed"),
        Signal::NearDeadline | Signal::InvalidInput | Signal::Stale | Signal::Handled => symptom(signal.into()),
        Signal::Failures | Signal::Calls | Signal::Timed | Signal::Registrations => selector(signal, scope),
    };
    Some(format!("topk by ({TOOL}) (1, {} > 0)", sum(&format!("{TOOL}, release, error_type"), &causes, window)))
}

/// [`condition`], with the labels of [`leading`] where there are any.
pub(super) fn explained_condition(rule: Rule, cell: &Cell) -> String {
    let condition = condition(rule, cell);
    let (Some(leading), Some((signal, _))) = (leading(rule, &cell.scope), rule.definition().kind.evidence()) else {
        return condition;
    };
    // Every tool that can trip the rule, so that the join loses none.
    let any =
        format!("count by ({TOOL}) (last_over_time({}[{}]))", selector(signal, &cell.scope), spell(LONGEST_RANGE));
    let causes = group(&format!("{leading}\nor on ({TOOL}) {any}"));
    format!("{}\n+ on ({TOOL}) group_left (release, error_type) 0 * {causes}", group(&condition))
}

/// Some series while no collector listens, or one has done so for under `seconds`: a quiet tool then proves nothing.
pub(super) fn deaf(seconds: u64) -> String {
    format!(
        "last_over_time(toolwatch_build_info[1d]) unless on () toolwatch_build_info\n\
         or {STARTED} > time() - {seconds} and on (job, instance) toolwatch_build_info"
    )
}

/// `expression` with one more label on each series.
pub(super) fn with_label(expression: &str, name: &str, value: &str) -> String {
    format!("label_replace({}, {}, {}, \"\", \"\")", group(expression), quote(name), quote(value))
}

/// `text` as a string literal of PromQL and of Go templates, which both read JSON's escapes.
pub(super) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// How much `counter` grew in `window`.
///
/// `increase()` misses whatever a series held when it was first scraped, and extrapolates, so it is only
/// the last resort: across a reset, or where Prometheus was not yet watching. Otherwise the answer is exact:
/// all of the value if the collector started within the window, else the difference, else all of a new series.
fn growth(counter: &str, window: Window) -> String {
    let (ago, range) = (spell(window), spell(window.min(LONGEST_RANGE)));
    let exact = format!(
        "{counter} and on (job, instance) {STARTED} > time() - {window}\n\
         or {counter} - {counter} offset {ago} >= 0\n\
         or {counter} unless on (job, instance) ({STARTED} unless {STARTED} offset {ago})"
    );
    format!("{}\nunless resets({counter}[{range}]) > 0\nor increase({counter}[{range}])", group(&exact))
}

fn sum(by: &str, counter: &str, window: Window) -> String {
    format!("sum by ({by}) {}", group(&growth(counter, window)))
}

fn measure(fault: Fault) -> String {
    match fault {
        // A collector's job is known by its name or by what it served. The last line is for targets that vanish.
        Fault::Down { window } => format!(
            "count{}",
            group(&format!(
                "(up{{job=~\".*toolwatch.*\"}} or up and on (job) last_over_time(toolwatch_build_info[1d])) == 0\n\
                 and max_over_time(up[{0}]) == 0 and up offset {0} == 0\n\
                 or on () count(last_over_time(toolwatch_build_info[1d])) unless on () last_over_time(toolwatch_build_info[{0}])",
                spell(window)
            ))
        ),
        Fault::Dropping { window } => {
            let reasons = LOSSES.map(<&str>::from).join("|");
            let lost = &format!(r#"toolwatch_spans_dropped_total{{reason=~"{reasons}"}}"#);
            format!("sum{}", group(&growth(lost, window)))
        }
        Fault::Behind => "max(toolwatch_spool_oldest_age_seconds)".to_owned(),
        Fault::StoreUnreachable { window } => {
            format!(
                "count(max_over_time(toolwatch_clickhouse_up[{0}]) == 0 and toolwatch_clickhouse_up offset {0} == 0)",
                spell(window)
            )
        }
    }
}

fn selector(signal: Signal, scope: &Scope) -> String {
    let outcome = |name| ("toolwatch_tool_calls_total", Some(("outcome", name)));
    let (metric, matcher) = match signal {
        Signal::Calls => ("toolwatch_tool_calls_total", None),
        Signal::Failures => ("toolwatch_tool_failures_total", None),
        Signal::Misses => outcome("deadline_missed"),
        Signal::Timed => ("toolwatch_tool_duration_seconds_count", None),
        Signal::NearDeadline => ("toolwatch_tool_near_deadline_calls_total", None),
        Signal::ValidationFailures => ("toolwatch_validation_failures_total", None),
        Signal::InvalidInput | Signal::Stale | Signal::Handled => outcome(signal.into()),
        Signal::Registrations => ("toolwatch_registrations_total", None),
        Signal::FailedRegistrations => ("toolwatch_registrations_total", Some(("result", "failed"))),
    };
    series(metric, scope, matcher)
}

fn series(metric: &str, scope: &Scope, label: Option<(&str, &str)>) -> String {
    let matcher = label.map(|(name, value)| format!("{name}={}", quote(value)));
    let matchers: Vec<_> = matchers(scope).map(|(_, matcher)| matcher).chain(matcher).collect();
    if matchers.is_empty() { metric.to_owned() } else { format!("{metric}{{{}}}", matchers.join(", ")) }
}

/// Each label that `scope` names, with its matcher.
pub(super) fn matchers(scope: &Scope) -> impl Iterator<Item = (&'static str, String)> {
    labels(Level::Tool)
        .iter()
        .zip(scope.names())
        .filter_map(|(&label, name)| Some((label, format!("{label}={}", quote(name?)))))
}

/// `expression` in parentheses, indented.
pub(super) fn group(expression: &str) -> String {
    format!("(\n  {}\n)", expression.replace('\n', "\n  "))
}
