//! Every rule with a case that must fire and one that must not, and the `lint` command.

#![allow(clippy::unwrap_used, reason = "a panic in a helper fails its test")]

mod command;
mod descriptors;
mod traffic;
