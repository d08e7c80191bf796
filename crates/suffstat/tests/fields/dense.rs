//! Random small fields, and the textbook formulas for them.

use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use suffstat::mrf::{GaussianField, Grid, Samples};

use crate::matrix::Matrix;

pub(crate) struct Case {
    pub(crate) field: GaussianField,
    pub(crate) samples: Samples,
    pub(crate) observed: Vec<usize>,
    pub(crate) rng: Pcg64,
    prior: Matrix,
    noise_stds: Vec<f64>,
}

pub(crate) struct Gaussian {
    pub(crate) precision: Matrix,
    pub(crate) covariance: Matrix,
    pub(crate) mean: Matrix,
    log_det: f64,
}

impl Gaussian {
    pub(crate) fn new(precision: Matrix, pull: &Matrix) -> Self {
        let (covariance, log_det) = precision.inverse_and_log_det();
        Self { mean: covariance.times(pull), precision, covariance, log_det }
    }

    /// KL between two Gaussians, not the identity that the product uses.
    pub(crate) fn divergence_from(&self, part: &Self) -> f64 {
        let shift = part.mean.minus(&self.mean);
        let spread = part.precision.inner(&self.covariance) - shift.nrows() as f64 + self.log_det
            - part.log_det;
        0.5 * (shift.ncols() as f64 * spread + shift.inner(&part.precision.times(&shift)))
    }
}

impl Case {
    /// Steps with noise and holes, on an uneven chain (`height` 1) or a lattice. A second channel is
    /// the first one's negative, so that it needs no scaling.
    pub(crate) fn new(width: usize, height: usize, channels: usize, seed: u64) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed);
        let count = width * height;
        let mut values: Vec<f64> = (0..count)
            .map(|i| 100.0 + 3.0 * (i % width / 4) as f64 + rng.random_range(0.0..1.0))
            .collect();
        values[3..].iter_mut().filter(|_| rng.random_bool(0.1)).for_each(|value| *value = f64::NAN);
        let times: Vec<f64> = (0..width)
            .map(|i| i as f64 + if height == 1 { rng.random_range(0.0..0.9) } else { 0.0 })
            .collect();
        let mut steps: Vec<f64> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
        steps.sort_by(f64::total_cmp);
        let median = (steps[(steps.len() - 1) / 2] + steps[steps.len() / 2]) / 2.0;

        let (mu, rho) = (rng.random_range(0.5..20.0), rng.random_range(0.0..5.0));
        let mut prior = Matrix::zeros(count, count);
        for i in 0..count {
            let right = (i % width + 1 < width)
                .then(|| (i + 1, (times[i % width + 1] - times[i % width]) / median));
            for (j, step) in
                right.into_iter().chain((i + width < count).then_some((i + width, 1.0)))
            {
                let square = (values[i] - values[j]).powi(2);
                let leaves_hole = height > 1 && values[i].is_nan() != values[j].is_nan();
                let strength = if leaves_hole { 1e-3 } else { 1.0 } * 2.0 * mu
                    / (step + rho * if square.is_nan() { 0.0 } else { square });
                for (a, b) in [(i, j), (j, i)] {
                    prior[(a, a)] += strength;
                    prior[(a, b)] -= strength;
                }
            }
        }
        let observed = (0..count).filter(|&i| !values[i].is_nan()).collect();
        let all = (0..channels)
            .flat_map(|channel| values.iter().map(move |value| value * [1.0, -1.0][channel]))
            .collect();
        let grid =
            if height == 1 { Grid::timed_chain(times) } else { Grid::lattice(width, height) };
        let samples = Samples::planar(grid.unwrap(), all).unwrap();
        let noise_stds: Vec<f64> = (0..count).map(|_| rng.random_range(0.05..0.6)).collect();
        let field = GaussianField::builder(&samples)
            .noise_stds(&noise_stds)
            .smoothness(mu)
            .edge_sensitivity(rho)
            .build()
            .unwrap();
        Self { field, samples, observed, rng, prior, noise_stds }
    }

    /// A random subset of at least two samples, and not all.
    pub(crate) fn subset(&mut self) -> Vec<usize> {
        let mut kept = self.observed.clone();
        kept.shuffle(&mut self.rng);
        kept.truncate(self.rng.random_range(2..kept.len()));
        kept.sort_unstable();
        kept
    }

    /// Every subset of the observed samples but the empty one.
    pub(crate) fn all_subsets(&self) -> impl Iterator<Item = Vec<usize>> {
        (1..1u32 << self.observed.len()).map(|bits| {
            let members = self.observed.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
            members.map(|(_, &sample)| sample).collect()
        })
    }

    pub(crate) fn posterior(&self, kept: &[usize]) -> Gaussian {
        let count = self.prior.nrows();
        let mut precision = self.prior.clone();
        let mut pull = Matrix::zeros(count, self.samples.channel_count());
        for &i in kept {
            precision[(i, i)] += self.noise_stds[i].powi(-2);
            (0..pull.ncols()).for_each(|c| {
                pull[(i, c)] = self.samples.values()[c * count + i] * self.noise_stds[i].powi(-2)
            });
        }
        Gaussian::new(precision, &pull)
    }

    pub(crate) fn loss(&self, kept: &[usize]) -> f64 {
        self.posterior(&self.observed).divergence_from(&self.posterior(kept))
    }
}

#[track_caller]
pub(crate) fn assert_close(ours: f64, twin: f64) {
    assert!((ours - twin).abs() <= 1e-7 * (1.0 + twin.abs()), "{ours} against {twin}");
}

pub(crate) fn flipped(kept: &[usize], sample: usize) -> Vec<usize> {
    let others = kept.iter().copied().filter(|&other| other != sample);
    let mut flipped: Vec<usize> =
        others.chain((!kept.contains(&sample)).then_some(sample)).collect();
    flipped.sort_unstable();
    flipped
}
