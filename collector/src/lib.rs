//! Toolwatch's collector. The public interface is the `toolwatch` command; this library exists for
//! it, its tests and its fuzz targets, and may change in any release.

pub mod admin;
pub mod alerts;
mod browser;
mod check;
pub mod cli;
pub mod config;
pub mod demo;
pub mod duration;
pub mod engine;
mod eval;
pub mod goals;
pub mod grouping;
pub mod ingest;
mod junit;
pub mod lint;
pub mod listener;
pub mod metrics;
pub mod model;
pub mod otlp;
pub mod pipeline;
pub mod releases;
pub mod rules;
mod scenario;
pub mod server;
pub mod spool;
pub mod store;
mod text;
