//! The paper's renormalisation recursions: eq. 6 on a chain and eq. 7 on a lattice.

use super::field::GaussianField;

impl GaussianField {
    /// The [effective variances](Self::effective_variances) by the paper's recursions, which need no
    /// factorisation: log₂ n rounds, each doubling the distance between coupled samples. In the first
    /// channel's units squared; infinite where no other sample is observed.
    ///
    /// On a chain this is eq. 6, parallel cyclic reduction, and **exact** for any length.
    ///
    /// On a lattice it is eq. 7, an **approximation** that drops the diagonal couplings which each round
    /// creates. It is close where the couplings are weak beside the data (μσ² ≪ 1). Where they are strong it
    /// is several times too large (2.7 to 5.3 times on a test image at μσ² = 5), and can rank a flat
    /// patch above an edge. Among missing pixels, it is infinite at one that no round joins to data.
    pub fn renormalised_variances(&self) -> Vec<f64> {
        let field = &*self.groups()[0].0;
        let (grid, count) = (&field.data.grid, field.data.sample_count());
        let (along, down) = field.couplings.strengths.split_at(count);
        let mut axes = [
            AxisCouplings { stride: 1, strengths: along[..count - 1].to_vec() },
            AxisCouplings { stride: grid.width(), strengths: down.to_vec() },
        ];
        // The paper's 2λᵢ less the data term 1/σᵢ². Kept apart, it is a sum of positive terms;
        // subtracted at the end, it would cancel when σ is small.
        let mut from_others = vec![0.0; count];
        for _ in 0..grid.width().max(grid.height()).next_power_of_two().ilog2() {
            let precisions: Vec<f64> =
                field.precisions.iter().zip(&from_others).map(|(own, other)| own + other).collect();
            // The paper's 2χᵢ.
            let mut pivots = precisions.clone();
            for (i, j, strength) in axes.iter().flat_map(AxisCouplings::pairs) {
                pivots[i] += strength;
                pivots[j] += strength;
            }
            for (i, j, strength) in axes.iter().flat_map(AxisCouplings::pairs) {
                from_others[i] += strength / pivots[j] * precisions[j];
                from_others[j] += strength / pivots[i] * precisions[i];
            }
            axes.iter_mut().for_each(|axis| axis.double(&pivots));
        }
        let unit = field.data.unit();
        from_others.into_iter().map(|precision| unit * unit / precision).collect()
    }
}

/// The couplings along one axis: `strengths[i]` joins samples i and i + `stride`, and is 0 across a border.
struct AxisCouplings {
    stride: usize,
    strengths: Vec<f64>,
}

impl AxisCouplings {
    fn pairs(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let all = self.strengths.iter().enumerate();
        all.filter(|&(_, &strength)| strength > 0.0)
            .map(|(i, &strength)| (i, i + self.stride, strength))
    }

    /// Replaces each two couplings in a row by one, eliminating the sample between them.
    fn double(&mut self, pivots: &[f64]) {
        let count = self.strengths.len().saturating_sub(self.stride);
        for i in 0..count {
            let between = i + self.stride;
            if self.strengths[i] > 0.0 {
                self.strengths[i] *= self.strengths[between] / pivots[between];
            }
        }
        self.strengths.truncate(count);
        self.stride = self.stride.saturating_mul(2);
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*};

    use crate::{GaussianField, Grid, Samples};

    fn field(grid: Grid, values: Vec<f64>, noise_std: f64, smoothness: f64) -> GaussianField {
        let samples = Samples::planar(grid, values).unwrap();
        let builder = GaussianField::builder(&samples).noise_std(noise_std);
        builder.smoothness(smoothness).edge_sensitivity(3.0).build().unwrap()
    }

    fn worst_error(field: &GaussianField) -> f64 {
        let exact = field.effective_variances().unwrap();
        let errors = field.renormalised_variances().into_iter().zip(exact);
        errors.map(|(found, exact)| (found / exact - 1.0).abs()).max_by(f64::total_cmp).unwrap()
    }

    proptest! {
        #![proptest_config(suffstat_testkit::config(32))]

        #[test]
        fn exact_on_any_row_or_column(
            middle in vec(option::weighted(0.8, -5.0..5.0), 0..70),
            log_noise in -6.0..1.0f64,
        ) {
            let middle = middle.into_iter().map(|value| value.unwrap_or(f64::NAN));
            let values: Vec<f64> = [1.0].into_iter().chain(middle).chain([2.0]).collect();
            let count = values.len();
            let times = (0..count).map(|i| (i as f64).powf(1.5)).collect();
            for grid in [Grid::chain(count), Grid::timed_chain(times), Grid::lattice(1, count)] {
                let field = field(grid.unwrap(), values.clone(), 10f64.powf(log_noise), 20.0);
                prop_assert!(worst_error(&field) < 1e-8);
            }
        }
    }

    #[test]
    fn a_lattice_error_vanishes_with_the_ties() {
        let values: Vec<f64> = (0..77).map(|i| f64::from(i * i % 13) / 13.0).collect();
        let error = |smoothness| {
            worst_error(&field(Grid::lattice(11, 7).unwrap(), values.clone(), 1.0, smoothness))
        };
        assert!(error(1e-4) < 1e-3);
        assert!(error(1e-2) < 1e-1);
        assert!(error(1.0) > 1e-1);
    }

    #[test]
    fn a_lone_sample_has_infinite_variance() {
        let field = field(Grid::chain(1).unwrap(), vec![3.0], 1.0, 1.0);
        assert_eq!(field.renormalised_variances(), [f64::INFINITY]);
    }
}
