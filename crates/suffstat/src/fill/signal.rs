//! Filling one channel of a signal.

use suffstat_gpis::{Coordinate, Regression};

use super::channel::{Channel, Outcome};

impl Channel<'_> {
    pub(super) fn fill_signal(&self) -> Outcome {
        let measured: Vec<usize> =
            (0..self.values.len()).filter(|&sample| !self.values[sample].is_nan()).collect();
        let mut coordinates = vec![Coordinate::Number; self.dimension()];
        if let Some(dates) = &self.options.dates {
            coordinates[0] = Coordinate::Date { origin: dates.origin };
        }
        let model = Regression::builder(
            self.dimension(),
            &self.points(&measured),
            &self.values_at(&measured),
        )
        .coordinates(coordinates)
        .steps(false)
        .observer(self.options.observer.clone())
        .fit()?;
        // A mark such as −999 is no truth to hold a guess against.
        let mut values = self.values.to_vec();
        model.fills().iter().for_each(|&row| values[measured[row]] = f64::NAN);
        let filling = self.blended(&values, |question| {
            let is_left = |row: &usize| !question.values[measured[model.rows()[*row]]].is_nan();
            let left: Vec<usize> = (0..model.rows().len()).filter(is_left).collect();
            match left.len() == model.rows().len() {
                true => self.guesses(&model, question.asked),
                false => self.guesses(&model.keeping(&left)?, question.asked),
            }
        })?;
        Ok((filling, model))
    }
}
