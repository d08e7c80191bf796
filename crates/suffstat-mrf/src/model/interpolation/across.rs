//! Interpolating across a channel's holes, and the error of that.

use suffstat_info::{ModelError, Observer};

use super::{channel::KeptChannel, through};
use crate::{
    data::{Couplings, range_of},
    model::holes::{Filling, Guess, Question, distances},
    numeric::Report,
};

impl KeptChannel {
    /// `drawn` is the restoration. The values that it stands for are not known, so its own error is added.
    pub(super) fn set_stds_in_holes(
        &self,
        couplings: &Couplings,
        drawn: &[f64],
        stds: &mut [f64],
        report: Report<'_>,
    ) -> Result<(), ModelError> {
        let mut values = drawn.to_vec();
        self.holes.iter().for_each(|hole| values[hole.clone()].fill(f64::NAN));
        // This is the std's scale only where nothing can be held out.
        let (low, high) = range_of(&values).into_inner();
        let size =
            [high - low, high.abs(), 1.0].into_iter().find(|&size| size > 0.0).unwrap_or(1.0);
        let filling = Filling::new(&couplings.grid, &values, |question| {
            interpolate(couplings, question, size, report)
        })?;
        for (&sample, guess) in filling.samples.iter().zip(&filling.guesses) {
            stds[sample] = guess.std.hypot(self.error.overall);
        }
        Ok(())
    }
}

impl Question<'_> {
    /// The asked samples of the smoothest field through the measured ones, which is Laplace's equation on a lattice.
    ///
    /// # Errors
    /// The system is numerically singular, or the observer stopped the call.
    pub fn smoothest(&self, observer: &Observer) -> Result<Vec<f64>, ModelError> {
        let drawn = draw(&Couplings::uniform(self.grid), self.values, &|done| {
            observer.report("filling", done)
        })?;
        Ok(self.asked.iter().map(|&sample| drawn[sample]).collect())
    }
}

fn measured(values: &[f64]) -> Vec<usize> {
    (0..values.len()).filter(|&sample| !values[sample].is_nan()).collect()
}

fn draw(couplings: &Couplings, values: &[f64], report: Report<'_>) -> Result<Vec<f64>, ModelError> {
    let known = measured(values);
    let given: Vec<f64> = known.iter().map(|&sample| values[sample]).collect();
    if !couplings.grid.is_one_row() {
        return through::values(couplings, &known, &given, report);
    }
    let mut drawn = vec![0.0; values.len()];
    through::join_by_lines(&couplings.strengths, &known, &given, &mut drawn);
    Ok(drawn)
}

/// The stds grow as those of a random walk do.
fn interpolate(
    couplings: &Couplings,
    Question { grid, values, asked }: Question<'_>,
    size: f64,
    report: Report<'_>,
) -> Result<Vec<Guess>, ModelError> {
    let drawn = draw(couplings, values, report)?;
    let variances = match grid.is_one_row() {
        true => through::variances(couplings, &measured(values), report)?,
        false => {
            distances(grid, |sample| !values[sample].is_nan()).into_iter().map(f64::from).collect()
        }
    };
    Ok(asked
        .iter()
        .map(|&sample| Guess { value: drawn[sample], std: size * variances[sample].sqrt() })
        .collect())
}
