//! The coupling of two pixels as a function of their difference: Perona and Malik's diffusivity.

/// The coupling of equal neighbours, over the precision of a pixel. Noise is averaged over about its root.
const STIFFNESS: f64 = 10.0;

#[derive(Clone, Copy)]
pub(super) struct Diffusivity {
    /// The difference that halves a coupling.
    pub(super) contrast: f64,
}

impl Diffusivity {
    /// A hole is coupled to nothing.
    pub(super) fn strength(self, squared_difference: f64) -> f64 {
        (STIFFNESS / (1.0 + squared_difference / self.contrast.powi(2))).max(0.0)
    }
}
