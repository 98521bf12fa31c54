//! `toolwatch eval`: the command line of the evaluation.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use clap::builder::RangedU64ValueParser;
use url::Url;

use super::browser::{BrowserArgs, time_limit, web_address};
use super::output::ReportFile;
use crate::browser::{Profile, language_tag};
use crate::eval::{self, Baseline, Model, ModelName, Options, Suite, Target};
use crate::text::printable;
use crate::{config, lint};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("target").args(["url", "tools"]).required(true)))]
pub(super) struct Args {
    /// A YAML or JSON file of cases, or a suite of Google's webmcp-evals
    #[arg(required_unless_present = "init")]
    cases: Option<PathBuf>,
    /// The page whose tools the model gets
    #[arg(long, value_parser = web_address)]
    url: Option<Url>,
    /// A JSON file of tool descriptors, in place of a page
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,
    /// A model, of openai, anthropic, gemini or ollama; repeat it for several
    #[arg(long = "model", value_name = "PROVIDER:NAME", value_delimiter = ',', required_unless_present = "init")]
    models: Vec<ModelName>,
    /// Whose view of the tools the model gets; repeat it for both
    #[arg(long = "profile", value_name = "PROFILE", value_enum, value_delimiter = ',', default_value = "meta")]
    profiles: Vec<Profile>,
    /// A language to run the cases in; repeat it for several [default: each case's own]
    #[arg(long = "language", value_name = "TAG", value_delimiter = ',', value_parser = language_tag)]
    languages: Vec<String>,
    /// How often each case runs
    #[arg(long, value_name = "N", default_value = "3", value_parser = count(1000))]
    trials: usize,
    /// The share of trials that must pass for each model, profile and language, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value = "1", value_parser = share)]
    min_pass: f64,
    /// An earlier --json report; a fall that is beyond chance fails the run
    #[arg(long, value_name = "REPORT")]
    baseline: Option<PathBuf>,
    /// Let this tool run even where a case does not expect it, although it is not marked readOnlyHint
    #[arg(long = "call", value_name = "TOOL", value_delimiter = ',')]
    allowed: Vec<String>,
    /// How many trials run side by side
    #[arg(long, value_name = "N", default_value = "4", value_parser = count(64))]
    jobs: usize,
    /// How many answers a model gets in one turn [default: 5 more than the calls that the case expects]
    #[arg(long, value_name = "N", value_parser = count(100))]
    max_steps: Option<usize>,
    /// How long a model may take over one answer
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = time_limit)]
    model_timeout: Duration,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Also write the report as one HTML file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write starter cases for the tools, to CASES or else to standard output
    #[arg(long)]
    init: bool,
    #[command(flatten)]
    browser: BrowserArgs,
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let settings = args.browser.settings(args.profiles[0], args.languages.first().cloned());
    let target = match (args.url, &args.tools) {
        (Some(url), _) => Target::Page(url, args.browser.launch()),
        (None, tools) => Target::List(read(tools.as_deref().context("give --url or --tools")?, |text| {
            let tools = lint::parse_descriptors(text)?;
            ensure!(!tools.is_empty(), "there are no tools");
            Ok(tools)
        })?),
    };
    if args.init {
        if let Some(path) = args.cases.as_deref() {
            ensure!(!path.exists(), "{} exists; --init writes only a new file", path.display());
            ensure!(path.extension().is_none_or(|end| end != "json"), "--init writes YAML; name the file *.yaml");
        }
        let text = eval::starter_cases(&target, &settings).await?;
        match ReportFile::at(args.cases.as_deref())? {
            Some(file) => file.write(&text)?,
            None => std::io::stdout().write_all(text.as_bytes())?,
        }
        return Ok(ExitCode::SUCCESS);
    }

    let cases = args.cases.context("name a file of cases")?;
    let options = Options {
        suite: read(&cases, |text| Suite::parse(text, &cases))?,
        target,
        settings,
        baseline: args.baseline.map(|path| read(&path, Baseline::parse)).transpose()?,
        models: once_each(args.models)
            .iter()
            .map(|name| Model::new(name, args.model_timeout))
            .collect::<Result<_, _>>()?,
        profiles: once_each(args.profiles),
        languages: once_each(args.languages),
        trials: args.trials,
        min_pass: args.min_pass,
        allowed: args.allowed,
        jobs: args.jobs,
        max_steps: args.max_steps,
    };
    let (html, junit) = (ReportFile::at(args.html.as_deref())?, ReportFile::at(args.junit.as_deref())?);
    let report = eval::run(&options).await?;

    html.map(|file| file.write(&report.html())).transpose()?;
    junit.map(|file| file.write(&report.junit())).transpose()?;
    let text = if args.json { serde_json::to_string_pretty(&report)? + "\n" } else { report.render() };
    std::io::stdout().write_all(text.as_bytes())?;
    if !report.problems.is_empty() {
        bail!(printable(&report.problems.join("; ")));
    }
    Ok(ExitCode::from(u8::from(report.failed())))
}

fn read<T>(path: &Path, parse: impl FnOnce(&str) -> anyhow::Result<T>) -> anyhow::Result<T> {
    parse(&config::read_text(path)?).with_context(|| path.display().to_string())
}

fn once_each<T: PartialEq + Clone>(all: Vec<T>) -> Vec<T> {
    all.iter().enumerate().filter(|(index, each)| !all[..*index].contains(each)).map(|(_, each)| each.clone()).collect()
}

fn count(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let share = number.trim().parse::<f64>().ok().map(|number| number / whole);
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a share from 0 to 1, such as 0.8 or 80%")
}
