//! `toolwatch lint`: the descriptor rules, on a file.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use serde_json::json;

use crate::{config, lint};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A JSON list of tool descriptors, or an MCP tools/list result
    file: PathBuf,
    /// Print the tools and findings as JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let text = config::read_text(&args.file)?;
    let tools = lint::parse_descriptors(&text).with_context(|| args.file.display().to_string())?;
    let findings = lint::descriptors(&tools);
    let report = if args.json {
        format!("{:#}\n", json!({ "tools": tools, "findings": findings }))
    } else {
        lint::render(&findings, tools.len())
    };
    std::io::stdout().write_all(report.as_bytes())?;
    Ok(ExitCode::from(u8::from(lint::has_errors(&findings))))
}
