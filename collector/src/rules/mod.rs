//! What alerts are made of: the rules, the signals that they count, and the things that they are about.
//! This is plain data, which the config, the store and the judge all read.

mod catalogue;
mod scope;
mod signal;
mod tally;

pub use catalogue::{Definition, Fault, Kind, Level, Rule, Severity, Threshold};
pub use scope::{Scope, Subject};
pub use signal::{Signal, Window};
pub use tally::{Spread, Tally};
