//! `toolwatch lint`: the descriptor rules, on a file.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use serde_json::json;

use super::gate::GateArgs;
use super::output::ReportFile;
use crate::browser::Profile;
use crate::lint::{self, Finding, Rule};
use crate::{config, junit};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A JSON list of tool descriptors, or an MCP tools/list result
    file: PathBuf,
    /// Whose rules apply
    #[arg(long, value_enum, default_value = "meta")]
    profile: Profile,
    #[command(flatten)]
    gate: GateArgs,
}

pub(super) async fn run(Args { file, profile, gate }: Args) -> anyhow::Result<ExitCode> {
    let tools = lint::parse_descriptors(&config::read_text(&file)?).with_context(|| file.display().to_string())?;
    let mut findings = lint::descriptors(&tools);
    if tools.is_empty() {
        findings.push(Finding::new("", Rule::NoTools, "The file lists no tool, so nothing was checked."));
    }
    findings.retain(|finding| profile == Profile::Meta || !finding.rule.is_meta_only());
    let ignored = lint::set_aside(&mut findings, &gate.ignored);

    if let Some(file) = ReportFile::at(gate.junit.as_deref())? {
        let suite = junit::Suite::of_findings(tools.iter().map(|tool| &*tool.name), &findings, gate.strict);
        file.write(&junit::render("toolwatch lint", &[suite]))?;
    }
    let report = if gate.json {
        format!("{:#}\n", json!({ "tools": tools, "findings": findings, "ignored": ignored }))
    } else {
        lint::render(&findings, tools.len(), ignored.len())
    };
    std::io::stdout().write_all(report.as_bytes())?;
    Ok(ExitCode::from(u8::from(lint::fails(&findings, gate.strict))))
}
