//! The collector, through its real binary and the real engine.
#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod access;
mod cluster;
mod durability;
mod encodings;
mod engine;
mod limits;
mod metrics;
mod otlp;
mod privacy;
mod released;
mod settings;
mod storage;
