//! Every rule with a case that must fire and one that must not, and the `lint` command.

mod command;
mod descriptors;
mod traffic;
