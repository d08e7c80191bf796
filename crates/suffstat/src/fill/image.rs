//! Filling one channel of an image.

use suffstat_gpis::{Regression, Tails, Transform};
use suffstat_mrf::Question;

use super::channel::{Channel, Outcome};
use crate::error::Error;

/// The model is chosen from about so many pixels.
const CHOSEN_FROM: usize = 30_000;
/// The nearest pixels that one is predicted from, for each coordinate up to four.
const NEIGHBOURS: usize = 32;
/// Values are skewed if their mean is so many times their median. The evidence prefers the logarithms of many others,
/// only because an image is rougher where it is brighter, and those fill worse.
const SKEWED: f64 = 1.5;

impl Channel<'_> {
    pub(super) fn fill_image(&self) -> Outcome {
        let model = self.image_model()?;
        let mut filling = self.blended(self.values, |question| {
            let rims = question.rims();
            let (points, values) = (self.points(&rims), self.values_at(&rims));
            drop(rims);
            self.guesses(&model.given(points, values)?, question.asked)
        })?;
        if self.guide.is_none() {
            filling.even_out(self.grid, self.values);
        }
        Ok((filling, model))
    }

    fn image_model(&self) -> Result<Regression, Error> {
        let sample =
            Question { grid: self.grid, values: self.values, asked: &[] }.sample(CHOSEN_FROM);
        let (points, values) = (self.points(&sample), self.values_at(&sample));
        // The pixels beyond an edge are not wild.
        let builder = Regression::builder(self.dimension(), &points, &values)
            .tails(Tails::Gaussian)
            .neighbours(NEIGHBOURS * self.dimension().min(4))
            .observer(self.options.observer.clone());
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let is_skewed =
            2 * values.iter().filter(|&&value| SKEWED * value < mean).count() > values.len();
        Ok(if is_skewed { builder } else { builder.transform(Transform::None) }.fit()?)
    }
}
