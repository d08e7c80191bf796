//! The error of interpolating across a channel's holes.

use suffstat_info::ModelError;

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

/// The stds grow as those of a random walk do.
fn interpolate(
    couplings: &Couplings,
    Question { grid, values, asked }: Question<'_>,
    size: f64,
    report: Report<'_>,
) -> Result<Vec<Guess>, ModelError> {
    let known: Vec<usize> = (0..values.len()).filter(|&sample| !values[sample].is_nan()).collect();
    let given: Vec<f64> = known.iter().map(|&sample| values[sample]).collect();
    let (drawn, variances) = match grid.is_one_row() {
        true => {
            let mut drawn = vec![0.0; values.len()];
            through::join_by_lines(&couplings.strengths, &known, &given, &mut drawn);
            (drawn, through::variances(couplings, &known, report)?)
        }
        false => {
            let depths = distances(grid, |sample| !values[sample].is_nan());
            (
                through::values(couplings, &known, &given, report)?,
                depths.into_iter().map(f64::from).collect(),
            )
        }
    };
    Ok(asked
        .iter()
        .map(|&sample| Guess { value: drawn[sample], std: size * variances[sample].sqrt() })
        .collect())
}
