//! What both decoder targets check.

use toolwatch::otlp::{Encoding, decode};
use toolwatch::pipeline::{Sender, prepare};
use toolwatch::store::rows;

/// Any body is refused, or gives one whole row for each accepted span.
pub fn check(body: &[u8], encoding: Encoding) {
    // With this much retention, most times are accepted and the whole pipeline runs.
    let sender = Sender { now: 1 << 62, retention_days: u32::MAX, ..Sender::default() };
    if let Ok(decoded) = decode(body, encoding, 20_000)
        && let Ok(prepared) = prepare(decoded.groups, &sender)
    {
        assert_eq!(rows::decode(&prepared.record).map(|rows| rows.len() as u64), Some(prepared.accepted));
    }
}
