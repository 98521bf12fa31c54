//! The options that decide what fails `lint` and `check`, and how they report it.

use std::path::PathBuf;

use crate::lint::Ignored;

#[derive(clap::Args)]
pub(super) struct GateArgs {
    /// Also fail on warnings, and where a check could call no tool
    #[arg(long)]
    pub(super) strict: bool,
    /// Accept the findings of this rule, for one tool or for all
    #[arg(long = "ignore", value_name = "RULE[:TOOL]", value_delimiter = ',')]
    pub(super) ignored: Vec<Ignored>,
    /// Print the report as JSON
    #[arg(long)]
    pub(super) json: bool,
    /// Also write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub(super) junit: Option<PathBuf>,
}
