//! The `toolwatch` binary.

fn main() {}
