//! The report of a run, and its forms: for a terminal, as JSON, as JUnit and as one HTML file.

mod baseline;
mod data;
mod html;
mod junit;
mod terminal;
mod transcript;

pub(crate) use self::baseline::Baseline;
pub(crate) use self::data::Report;
pub(super) use self::data::{CaseResult, Failure, Summary, Usage, Variant};
