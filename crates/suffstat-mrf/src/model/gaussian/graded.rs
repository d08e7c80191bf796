//! What a mask loses on average over data.

use suffstat_info::{Model, ModelError};

use super::field::GaussianField;
use crate::linalg::Factor;

impl GaussianField {
    /// The graded sufficiency of a mask, M(f; I) − M(f; I_kept) = ½ (log det Q₁ − log det Q_w), in nats,
    /// summed over the channels. Q is the posterior precision.
    ///
    /// This is the **mean** of the loss over data drawn from the model (the paper's eq. 1), not the loss
    /// of this field's samples, which [`Loss`](suffstat_info::Loss) gives. The couplings are held fixed:
    /// if they were estimated from the samples, it is a mean under the prior that they gave.
    ///
    /// # Errors
    /// No sample is kept, one is out of range or missing, or the field is numerically singular.
    pub fn graded_sufficiency(&self, kept: &[usize]) -> Result<f64, ModelError> {
        let weights = self.subset_weights(kept)?;
        self.check_weights(&weights)?;
        let of_group = |Self(field): &Self| {
            let masked: Vec<_> =
                weights.iter().zip(field.precisions.iter()).map(|(w, p)| w * p).collect();
            let log_det = |own| Factor::new(&field.couplings, own).map(|q| q.log_det());
            let log_det_ratio = log_det(&field.precisions)? - log_det(&masked)?;
            // Dropping samples cannot add information, so anything below zero is rounding.
            Ok(0.5 * field.data.channel_count() as f64 * log_det_ratio.max(0.0))
        };
        self.groups().iter().map(of_group).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Samples;

    fn field(samples: &Samples) -> GaussianField {
        let builder = GaussianField::builder(samples).noise_std(0.5);
        builder.smoothness(3.0).edge_sensitivity(0.0).build().unwrap()
    }

    #[test]
    fn two_samples_match_their_determinants_in_each_channel() {
        // Q₁ = [10 −6; −6 10] and Q_w = [10 −6; −6 6].
        let expected = 0.5 * (64.0_f64 / 24.0).ln();
        let grey = Samples::signal(vec![1.0, 7.0]).unwrap();
        let grid = grey.grid().clone();
        let colour = Samples::planar(grid, vec![1.0, 7.0, 2.0, 8.0, 9.0, 3.0]).unwrap();
        assert!((field(&grey).graded_sufficiency(&[0]).unwrap() - expected).abs() < 1e-12);
        assert!((field(&colour).graded_sufficiency(&[0]).unwrap() - 3.0 * expected).abs() < 1e-12);
        assert_eq!(field(&grey).graded_sufficiency(&[0, 1]).unwrap(), 0.0);
        assert!(matches!(field(&grey).graded_sufficiency(&[]), Err(ModelError::NothingKept)));
    }

    #[test]
    fn dropping_a_pixel_loses_what_its_posterior_deviation_gains() {
        let values = (0..30).map(|i| f64::from(i).sin());
        let field = field(&Samples::image(6, 5, 1, values).unwrap());
        let kept: Vec<usize> = (0..30).filter(|&pixel| pixel != 8).collect();
        let std = |weights: &[f64]| field.condition(weights).unwrap().std()[8];
        let ratio = std(&field.subset_weights(&kept).unwrap()) / std(&field.full_weights());
        assert!((field.graded_sufficiency(&kept).unwrap() - ratio.ln()).abs() < 1e-10);
    }
}
