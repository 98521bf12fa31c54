//! What the judge of alerts reads, and what collectors record for each other.

mod causes;
mod changes;
mod ignored;
mod pulse;
mod queries;
mod records;
mod tallies;

pub use causes::{CauseQuery, LeadingCause};
pub use changes::{ErrorHistory, Presence, RecentError};
pub use pulse::{Heartbeat, Pulse};
pub use records::{Record, RecordFilter, RecordKind, StoredRecord};
pub use tallies::{Streak, Tallies};
