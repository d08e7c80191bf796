//! What the tests of all crates share.

use proptest::test_runner::{Config, RngSeed};

/// A seeded run of `cases` cases.
///
/// `cargo xtask props` lengthens and reseeds it through `PROPTEST_CASES` and `PROPTEST_RNG_SEED`,
/// which the `proptest!` macro applies over these settings.
pub fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1997), failure_persistence: None, ..Config::default() }
}

/// # Panics
/// Unless they agree within a `tolerance` that is relative for large numbers, and absolute for small.
#[track_caller]
pub fn assert_close(ours: f64, twin: f64, tolerance: f64) {
    assert!((ours - twin).abs() <= tolerance * (1.0 + twin.abs()), "{ours} against {twin}");
}
