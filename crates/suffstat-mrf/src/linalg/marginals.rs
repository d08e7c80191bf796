//! What a selected inversion gives.

/// The entries of Σ = Q⁻¹ that pricing needs.
#[derive(Default)]
pub(crate) struct Marginals {
    /// Σᵢᵢ.
    pub(crate) variances: Vec<f64>,
    /// Σⱼ gᵢⱼ (Σᵢᵢ − Σᵢⱼ). It equals 1 − dataᵢ Σᵢᵢ, and does not cancel where the data dominate.
    pub(crate) prior_shares: Vec<f64>,
}
