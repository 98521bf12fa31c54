//! The SDK's core: JSON Schema validation, the outcome rules and OTLP encoding.
//!
//! Every byte here is downloaded by every visitor, so the core has no allocator, no formatting
//! and no path that can panic. It never copies a JavaScript value: it reads through [`Host`].

#![no_std]

mod decimal;
pub mod host;
pub mod otlp;
pub mod outcome;
pub mod schema;
#[cfg(target_arch = "wasm32")]
mod wasm;
pub mod word;

pub use host::{Host, Ref, Verdict};
