//! A touch on a surface.

/// A point on a surface, with the outward normal there if it is known.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact<const D: usize> {
    /// Where the surface was touched.
    pub point: [f64; D],
    /// The outward normal, of any length; a zero vector counts as none.
    pub normal: Option<[f64; D]>,
    /// The standard deviation of the point along the normal, if it is not the surface's common one.
    pub noise_std: Option<f64>,
}

impl<const D: usize> Contact<D> {
    /// A contact with its outward normal.
    pub fn new(point: [f64; D], normal: [f64; D]) -> Self {
        Self { point, normal: Some(normal), noise_std: None }
    }

    /// A contact whose normal is not known.
    pub fn without_normal(point: [f64; D]) -> Self {
        Self { point, normal: None, noise_std: None }
    }

    /// Gives this contact a noise of its own, in the units of its coordinates.
    #[must_use]
    pub fn with_noise_std(self, noise_std: f64) -> Self {
        Self { noise_std: Some(noise_std), ..self }
    }
}
