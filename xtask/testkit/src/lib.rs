//! The settings that all property tests share.

use proptest::test_runner::{Config, RngSeed};

/// A seeded run of `cases` cases.
///
/// `cargo xtask props` lengthens and reseeds it through `PROPTEST_CASES` and `PROPTEST_RNG_SEED`,
/// which the `proptest!` macro applies over these settings.
pub fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1997), failure_persistence: None, ..Config::default() }
}
