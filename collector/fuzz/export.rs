//! What both decoder targets check.

use toolwatch::otlp::{Encoding, decode};
use toolwatch::pipeline::{Sender, prepare};
use toolwatch::store::rows;

/// Any body is refused, or gives one whole row for each accepted span.
pub fn check(body: &[u8], encoding: Encoding) {
    // With this much retention, most times are accepted and the whole pipeline runs.
    let sender = Sender { app: None, deadline_devices: &[], user_agent: "", now: 1 << 62, retention_days: u32::MAX };
    if let Ok(groups) = decode(body, encoding)
        && let Ok(prepared) = prepare(groups, &sender)
    {
        assert_eq!(rows::decode(&prepared.record).map(|rows| rows.len() as u64), Some(prepared.accepted));
    }
}
