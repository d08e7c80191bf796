//! The parallel loops, dense linear algebra and order statistics that suffstat's models share.
//!
//! No result depends on the number of threads. Sizes that do not match are the caller's bug, and panic.
//!
//! ```
//! use suffstat_numeric::{Cholesky, dense, median, parallel};
//!
//! let mut squares = parallel::tabulate(5, |i| (i * i) as f64);
//! assert_eq!(median(&mut squares), Some(4.0));
//!
//! let matrix = faer::mat![[4.0, 2.0], [2.0, 2.0]];
//! let solution = Cholesky::new(matrix).expect("it is positive definite").solved(vec![6.0, 4.0]);
//! assert_eq!(dense::dot(&solution, &[1.0, 1.0]), 2.0);
//! ```

mod cholesky;
pub mod dense;
mod median;
pub mod parallel;
mod scramble;
mod simd;
pub mod strips;
mod version;

pub use cholesky::{Cholesky, factor_in_place, lower_of_strips};
pub use median::{STD_PER_MEDIAN, median, median_split, pair_covariance, quantile, upper_median};
pub use scramble::scramble;
pub use simd::with_simd;
pub use strips::BadPivot;
pub use version::{UnknownVersion, Version};
