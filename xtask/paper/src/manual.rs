//! Makes the Rust examples of the manual run as tests.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/signals-and-images.md")]
struct SignalsAndImages;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/information.md")]
struct Information;
