//! Filling one channel of an image.

use suffstat_gpis::{Regression, Tails};
use suffstat_mrf::{Filling, Question};

use super::{Channel, Outcome};

/// The model is chosen from about so many pixels.
const CHOSEN_FROM: usize = 30_000;
/// The nearest pixels that one is predicted from, for each coordinate up to four.
const NEIGHBOURS: usize = 32;

impl Channel<'_> {
    pub(super) fn fill_image(&self) -> Outcome {
        let sample =
            Question { grid: self.grid, values: self.values, asked: &[] }.sample(CHOSEN_FROM);
        // The pixels beyond an edge are not wild.
        let model =
            Regression::builder(self.dimension(), &self.points(&sample), &self.values_at(&sample))
                .tails(Tails::Gaussian)
                .neighbours(NEIGHBOURS * self.dimension().min(4))
                .observer(self.options.observer.clone())
                .fit()?;
        let filling = Filling::new(self.grid, self.values, |question| {
            let rims = question.rims();
            let (points, values) = (self.points(&rims), self.values_at(&rims));
            drop(rims);
            self.guesses(&model.given(points, values)?, question.asked)
        })?;
        Ok((filling, model))
    }
}
