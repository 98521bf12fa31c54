//! Findings: what is wrong with a tool although no error reports it.
//!
//! One rule set serves the console, the API, `toolwatch lint` and `toolwatch check`.
//! Every rule is a pure function, and every message says what the wearer experiences
//! and how to mend it.

mod constraints;
mod descriptor;
mod file;
mod finding;
mod meta;
mod prose;
mod rules;
mod traffic;

pub use descriptor::{Descriptor, Parameter};
pub use file::parse_descriptors;
pub use finding::{Finding, Rule, Severity, counted, has_errors, printable, progress, render};
pub use meta::as_meta_receives;
pub use rules::descriptors;
pub use traffic::{Traffic, traffic};
