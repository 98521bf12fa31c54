//! A trickle of spans makes few batches. How soon a reader or a failure ends the gathering is in the benchmark.

use std::time::{Duration, Instant};

use crate::support::{Collector, call, export};

#[test]
fn a_trickle_that_nobody_waits_for_gathers_and_is_all_stored() {
    let collector = Collector::start("");
    let began = Instant::now();
    for _ in 0..40 {
        collector.send(&export("shop", [call("a").json()]));
        std::thread::sleep(Duration::from_millis(250));
    }
    let batches = collector.metric("toolwatch_insert_duration_seconds_count", &[]);
    assert!(batches <= 6.0 + began.elapsed().as_secs_f64() / 20.0, "{batches} batches");
    collector.settle();
    assert_eq!(collector.sql("SELECT count() FROM calls"), "40");
}
