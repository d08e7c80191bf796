//! Grading anyone's choice of samples.

use suffstat_info::Observer;
use suffstat_mrf::Samples;

use super::{model::ModelOptions, summary::Summary};
use crate::error::Error;

/// The options of [`score`].
#[derive(Clone, Debug, Default)]
pub struct ScoreOptions {
    /// The model.
    pub model: ModelOptions,
    /// Who watches the progress.
    pub observer: Observer,
}

/// Grades anyone's choice of samples, given in any order, as `suffstat score` does.
///
/// # Errors
/// An empty list, a sample that is out of range or missing, or those of [`ModelOptions::field`].
pub fn score(samples: &Samples, kept: &[usize], options: ScoreOptions) -> Result<Summary, Error> {
    let field = options.model.field(samples, &options.observer)?;
    options.observer.report("scoring", 0.0)?;
    Summary::new(&field, kept)
}
