//! What each alert means and where to look first, as a page of the console and as docs/runbooks.md.

use std::collections::BTreeMap;

use serde::Deserialize;
use strum::IntoEnumIterator;

use crate::rules::Rule;

const INTRODUCTION: &str =
    "One entry for each alert rule: what it means for the people who use your app, and what to look at first.";

#[derive(Deserialize)]
struct Entry {
    means: String,
    steps: Vec<String>,
}

fn entries() -> impl Iterator<Item = (Rule, Entry)> {
    let mut entries: BTreeMap<Rule, Entry> =
        toml::from_str(include_str!("entries.toml")).expect("the runbooks are valid TOML");
    Rule::iter().map(move |rule| (rule, entries.remove(&rule).expect("every rule has a runbook")))
}

/// The runbooks as the content of a page, with each rule's name as an anchor.
pub fn runbooks_html() -> String {
    let mut body = format!("<p>{INTRODUCTION}</p>\n");
    for (rule, Entry { means, steps }) in entries() {
        let steps: String = steps.iter().map(|step| format!("<li>{}</li>\n", inline_html(step))).collect();
        let (name, title, means) = (rule.name(), rule.definition().title, inline_html(&means));
        body += &format!(
            "<section id=\"{name}\">\n<h2>{title} (<code>{name}</code>)</h2>\n<p>{means}</p>\n<ol>\n{steps}</ol>\n</section>\n"
        );
    }
    body
}

/// The same text as Markdown, where each rule's name is a heading and so an anchor.
pub fn runbooks_markdown() -> String {
    let mut text = format!(
        "# Runbooks\n\n{INTRODUCTION} The collector serves this page at `/runbooks`, and [alerts.md](alerts.md) has the thresholds.\n"
    );
    for (rule, Entry { means, steps }) in entries() {
        text += &format!("\n## {}\n\n**{}.** {means}\n\n", rule.name(), rule.definition().title);
        text.extend(steps.iter().zip(1..).map(|(step, number)| format!("{number}. {step}\n")));
    }
    text
}

/// The entries use one piece of Markdown: backticks.
fn inline_html(text: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;");
    let parts = escaped.split('`').enumerate();
    parts.map(|(index, part)| if index % 2 == 1 { format!("<code>{part}</code>") } else { part.to_owned() }).collect()
}
