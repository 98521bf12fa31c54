//! The collector, through its real binary and the real engine.
#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod access;
mod backup;
mod books;
mod cluster;
mod crashes;
mod durability;
mod encodings;
mod engine;
mod erase;
mod imports;
mod junk;
mod limits;
mod metrics;
mod migrations;
mod oracle;
mod otlp;
mod pace;
mod privacy;
mod readiness;
mod released;
mod retention;
mod settings;
mod storage;
mod upgrade;
