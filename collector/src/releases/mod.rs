//! A release against the one that it replaced. The console shows this comparison, and `release_worse` alerts on it.

mod compare;
mod lineage;
mod significance;

pub(crate) use compare::shift_of_share;
pub use compare::{Measure, Measured, Shift, compare, unreached};
pub use lineage::replaced_by;
pub(crate) use significance::{Rate, p_value};
