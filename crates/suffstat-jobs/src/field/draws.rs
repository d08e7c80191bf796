//! Signals or images that the samples leave possible.

use suffstat::info::{Model, Observer};

use super::{footprint::Footprint, input::SampleInput, model::FieldOptions, score::Positions};
use crate::{
    array::Array,
    error::{Error, noting},
    memory::Need,
    message::Message,
};

/// The options of [`draw`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DrawOptions {
    /// The samples that are known; all unless given.
    pub kept: Option<Positions>,
    /// The model.
    pub model: FieldOptions,
    /// The same seed repeats the draws.
    pub seed: u64,
}

/// `count` exact, independent draws of the posterior field, along a first axis, and any notes.
///
/// # Errors
/// Those of [`score`](crate::score()), or an image too large to be solved whole.
pub fn draw(
    input: &SampleInput,
    count: usize,
    options: &DrawOptions,
    observer: &Observer,
) -> Result<(Array, Vec<Message>), Error> {
    noting(|notes| {
        let (grid, source) = (input.samples.grid(), input.source());
        Footprint::SCORE.check(grid, input.samples.channel_count())?;
        let bytes = 2.0 * size_of_val(input.samples.values()) as f64 * count as f64;
        Need { bytes, multiplies_matrices: false }.check("ask for fewer draws")?;
        let model = options.model.checked(input, notes)?;
        let field = input.blame(model.field(&input.samples, observer))?;
        let weights = match &options.kept {
            Some(kept) => field.subset_weights(&kept.samples_of(input)?)?,
            None => field.full_weights(),
        };
        let (posterior, mut draws) = (field.condition(&weights)?, Vec::new());
        for values in posterior.draws(count, options.seed)? {
            observer.report("drawing", draws.len() as f64 / count as f64)?;
            draws.push(source.array(grid, &values));
        }
        Ok((Array::stacked(draws.into_iter()), notes.clone()))
    })
}
