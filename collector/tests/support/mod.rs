//! Drives the real binary and the real engine. Each test program uses only a part of this.
#![allow(dead_code, unused_imports, unreachable_pub, clippy::unwrap_used)]

mod collector;
mod database;
mod engine;
mod http;
mod process;
mod shared;
mod spans;

use std::net::TcpListener;
use std::time::{Duration, Instant};

pub use collector::Collector;
pub use database::Database;
pub use engine::Engine;
pub use http::{Reply, client};
pub use process::{Process, is_running, signal, toolwatch};
pub use shared::shared_database;
pub use spans::{SpanBuilder, call, export, export_with, now_ns, span};

/// Polls until `attempt` gives a value.
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A free port below the range from which the system picks, so that it stays free until it is used.
pub fn free_port() -> u16 {
    eventually("a free port", || {
        Some(fastrand::u16(12_000..32_000)).filter(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok())
    })
}
