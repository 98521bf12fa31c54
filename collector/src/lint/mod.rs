//! Findings: what is wrong with a tool although no error reports it.
//!
//! One rule set serves the console, the API, `toolwatch lint` and `toolwatch check`.
//! Every rule is a pure function, and every message says what the wearer experiences
//! and how to mend it.

mod constraints;
mod descriptor;
mod file;
mod finding;
mod ignored;
mod meta;
mod prose;
mod rules;
mod schema;
mod traffic;

pub use descriptor::{Descriptor, Parameter};
pub use file::parse_descriptors;
pub use finding::{Finding, Rule, Severity, fails, render};
pub use ignored::{Ignored, set_aside};
pub use meta::{as_meta_receives, what_meta_drops, why_meta_drops};
pub use rules::descriptors;
pub use traffic::{Traffic, traffic};
