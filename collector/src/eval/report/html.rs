//! The report as one HTML file, which runs no script and loads nothing.

use super::data::{CaseResult, Report, Summary, Variant};
use super::transcript;
use crate::browser::Profile;
use crate::junit::escape;
use crate::text::counted;

const PAGE: &str = include_str!("page.html");

impl Report {
    pub(crate) fn html(&self) -> String {
        let verdict = match (self.problems.is_empty(), self.failed()) {
            (false, _) => r#"<span class="bad">incomplete</span>"#,
            (true, true) => r#"<span class="bad">failed</span>"#,
            (true, false) => r#"<span class="good">passed</span>"#,
        };
        let profiles = distinct(self.summary.iter().map(|summary| summary.variant.profile));
        let body = [
            format!("<h1>toolwatch eval: {verdict}</h1>\n"),
            list("Problems", &self.problems),
            list("Regressions", &self.regressions),
            profiles.into_iter().map(|profile| self.grid(profile)).collect(),
            "<p class=\"note\">Each cell has the trials that passed, their share, and its 95% interval.</p>\n".into(),
            self.summary.iter().enumerate().map(|(index, summary)| self.section(index, summary)).collect(),
            list("Notices", &self.notices),
            list("Tokens", &self.usage),
        ];
        PAGE.replace("{body}", &body.concat())
    }

    /// Models by languages.
    fn grid(&self, profile: Profile) -> String {
        let variants = || self.summary.iter().map(|summary| &summary.variant);
        let languages = distinct(variants().map(|variant| &variant.language));
        let cell = |model: &str, language: &str| {
            let variant = Variant { model: model.into(), profile, language: language.into() };
            let Some((index, summary)) = self.summary.iter().enumerate().find(|(_, each)| each.variant == variant)
            else {
                return "<td></td>".to_owned();
            };
            let class = if summary.score.trials == 0 || self.is_under_minimum(&variant) { "bad" } else { "good" };
            format!(r##"<td><a class="{class}" href="#v{index}">{}</a> {}</td>"##, summary.score, summary.share())
        };
        let row = |model: &String| {
            let cells: String = languages.iter().map(|language| cell(model, language)).collect();
            format!("<tr><th scope=\"row\">{}</th>{cells}</tr>\n", escape(model))
        };
        let head: String =
            languages.iter().map(|language| format!(r#"<th scope="col">{}</th>"#, escape(language))).collect();
        let rows: String = distinct(variants().map(|variant| &variant.model)).into_iter().map(row).collect();
        format!("<h2>Under {profile}</h2>\n<table>\n<tr><th scope=\"col\">Model</th>{head}</tr>\n{rows}</table>\n")
    }

    fn section(&self, index: usize, summary: &Summary) -> String {
        let cases: String = self.results.iter().filter(|result| result.variant == summary.variant).map(case).collect();
        format!("<h2 id=\"v{index}\">{}</h2>\n{cases}", escape(&summary.variant.to_string()))
    }
}

fn case(result: &CaseResult) -> String {
    let class = if result.failures.is_empty() && result.score.trials > 0 { "good" } else { "bad" };
    let mut out = format!("<h3><span class=\"{class}\">{}</span> {}</h3>\n", result.score, escape(&result.case));
    for (failure, count) in result.distinct_failures() {
        let line = |(who, text): (&str, String)| format!("<dt>{who}</dt><dd dir=\"auto\">{}</dd>\n", escape(&text));
        out += &format!(
            "<details><summary><b>{}</b>, in {}: {}</summary><dl>\n{}</dl></details>\n",
            failure.fault.stage,
            counted(count as u64, "trial"),
            escape(&failure.fault.message),
            transcript::lines(&failure.transcript).into_iter().map(line).collect::<String>()
        );
    }
    if !result.dropped.is_empty() {
        out += &format!("<p>{}</p>{}", result.dropped_heading(), items(&result.dropped));
    }
    if let Some(cause) = result.not_run.first() {
        out += &format!("<p>{} did not run: {}</p>\n", counted(result.not_run.len() as u64, "trial"), escape(cause));
    }
    out
}

fn list(heading: &str, entries: &[impl ToString]) -> String {
    if entries.is_empty() { String::new() } else { format!("<h2>{heading}</h2>\n{}", items(entries)) }
}

fn items(entries: &[impl ToString]) -> String {
    let items: String = entries.iter().map(|entry| format!("<li>{}</li>", escape(&entry.to_string()))).collect();
    format!("<ul>{items}</ul>\n")
}

fn distinct<T: PartialEq>(all: impl Iterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for each in all {
        if !distinct.contains(&each) {
            distinct.push(each);
        }
    }
    distinct
}
