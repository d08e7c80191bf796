//! A band with a whole number for every pixel: its level, or its correction in a [`Pyramid`].

use std::sync::Arc;

use super::{Levels, knots::Knots, pyramid::Pyramid};

/// What the numbers mean.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Coding {
    Levels(Levels),
    Corrections(Pyramid),
}

#[derive(Clone, Debug)]
pub(crate) struct Rows {
    pub(super) coding: Coding,
    /// Row by row; none in a hole.
    pub(super) numbers: Arc<Vec<Option<i64>>>,
}

impl Rows {
    /// Every valid pixel, and its value.
    pub(super) fn knots(&self, width: usize) -> Knots {
        let values = match self.coding {
            Coding::Levels(ladder) => {
                self.numbers.iter().map(|own| ladder.value(own.unwrap_or(0))).collect()
            }
            Coding::Corrections(pyramid) => pyramid.values(width, &self.numbers),
        };
        self.knots_of(values)
    }

    /// The same, from the value of every pixel.
    pub(super) fn knots_of(&self, mut values: Vec<f64>) -> Knots {
        let mut numbers = self.numbers.iter();
        values.retain(|_| numbers.next().is_some_and(Option::is_some));
        let indices =
            (0..self.numbers.len()).filter(|&pixel| self.numbers[pixel].is_some()).collect();
        Knots { indices, values }
    }
}
