//! The core's tests, run natively over `serde_json` values.

mod encoder;
mod json_host;
mod outcomes;
mod validator;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
