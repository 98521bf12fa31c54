//! A release against the one that it replaced. The console shows this comparison, and `release_worse` alerts on it.

mod compare;
mod lineage;
mod significance;

pub use compare::{Measure, Measured, Shift, compare};
pub use lineage::replaced_by;
