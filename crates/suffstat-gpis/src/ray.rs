//! A straight path through free space.

/// The way that a probe or a beam went, from `origin` to `end`, and found free.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray<const D: usize> {
    /// Where it began.
    pub origin: [f64; D],
    /// Where it ended.
    pub end: [f64; D],
}

impl<const D: usize> Ray<D> {
    /// The path between two points, in the units of the contacts.
    pub fn new(origin: [f64; D], end: [f64; D]) -> Self {
        Self { origin, end }
    }
}
