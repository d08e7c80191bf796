//! What a check of a model found.

/// A figure that does not follow from a model's others.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error(
    "at sample {sample}, with {weights}, `{method}` gives {given:.6e}, but {source_of_truth} gives {expected:.6e}"
)]
#[non_exhaustive]
pub struct Discrepancy {
    /// The method that gave it, such as `expected_misfits`.
    pub method: &'static str,
    /// Its sample.
    pub sample: usize,
    /// The weights under which it was asked, in words.
    pub weights: &'static str,
    /// What the method gave.
    pub given: f64,
    /// What it should have given.
    pub expected: f64,
    /// How that was found, in words.
    pub source_of_truth: &'static str,
}
