//! Makes the Rust examples of the manual run as tests.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
