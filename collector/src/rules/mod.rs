//! What alerts and the comparison of releases count. This is plain data, which the store and the judge both read.

mod signal;
mod tally;

pub use signal::{Signal, Window};
pub use tally::{Spread, Tally};
