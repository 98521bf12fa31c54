//! The language that `check` and `eval` share: steps to take in a page, and what to expect of a value.

mod expectation;
mod file;
mod matcher;
mod names;
mod pattern;
mod reading;
mod run;
mod saved;
mod step;

pub(crate) use self::expectation::Expectation;
pub(crate) use self::file::Scenario;
pub(crate) use self::matcher::Matcher;
pub(crate) use self::names::Names;
pub(crate) use self::pattern::from_javascript;
pub(crate) use self::reading::{checked_map, even_null, parse};
pub(crate) use self::run::{Runner, Taken};
pub(crate) use self::saved::Saved;
pub(crate) use self::step::Step;
