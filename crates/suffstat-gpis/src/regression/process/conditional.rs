//! The density of a block of rows, given its neighbours. That of all rows is taken for the product of these
//! (Vecchia, "Estimation and model identification for continuous spatial processes", 1988).

use faer::{Mat, MatRef};
use suffstat_numeric::{
    Cholesky,
    dense::{dot, product, solve_upper, subtract_symmetric},
};

use super::{
    dense::{covariance, factor},
    sums::{Inverse, Level, Prior, Slopes, Sums},
};
use crate::{
    Error, Kernel,
    regression::{data::Data, neighbours::Block},
};

impl<K: Kernel> Prior<'_, K> {
    /// Some rows, and the factor of their covariance less what their `features` explain.
    pub(super) fn factor(
        &self,
        rows: &[usize],
        features: Option<MatRef<'_, f64>>,
    ) -> Result<(Data, Cholesky), Error> {
        let part = self.data.subset(rows);
        let mut matrix =
            covariance(&part, self.kernel, |row| part.noise_variance(row, self.noise_variance));
        let diagonal: Vec<f64> = matrix.diagonal().column_vector().iter().copied().collect();
        if let Some(features) = features {
            subtract_symmetric(matrix.as_mut(), features.transpose(), features);
        }
        let factor =
            factor(matrix, &diagonal).map_err(|index| Error::Singular { index: rows[index] })?;
        Ok((part, factor))
    }

    /// y and 1, as two columns.
    pub(super) fn sides(&self, part: &Data) -> Mat<f64> {
        Mat::from_fn(
            part.count(),
            2,
            |row, side| if side == 0 { part.values[row] - self.origin } else { 1.0 },
        )
    }
}

pub(in crate::regression) struct Conditional {
    part: Data,
    factor: Cholesky,
    given: usize,
    /// L⁻¹y and L⁻¹1.
    whitened: Mat<f64>,
    pub(in crate::regression) sums: Sums,
}

impl Conditional {
    pub(in crate::regression) fn new(
        prior: &Prior<'_, impl Kernel>,
        block: &Block,
        features: Option<MatRef<'_, f64>>,
    ) -> Result<Self, Error> {
        let ((part, factor), given) = (prior.factor(&block.rows, features)?, block.given);
        let mut whitened = prior.sides(&part);
        factor.whiten(whitened.as_mut());
        let [values, ones] = [0, 1].map(|side| &whitened.col_as_slice(side)[given..]);
        let sums = Sums {
            origin: prior.origin,
            values: dot(values, values),
            mixed: dot(values, ones),
            ones: dot(ones, ones),
            log_det: (given..part.count()).map(|row| 2.0 * factor.lower()[(row, row)].ln()).sum(),
            count: values.len(),
        };
        Ok(Self { part, factor, given, whitened, sums })
    }

    /// For each of the block's own rows, the weights on all that give its innovation: its column of L⁻ᵀ.
    pub(super) fn innovations(&self) -> Mat<f64> {
        let count = self.part.count();
        let mut columns =
            Mat::from_fn(count, count - self.given, |row, own| f64::from(row == self.given + own));
        solve_upper(self.factor.lower().transpose(), columns.as_mut());
        columns
    }

    /// The innovations of y and of 1.
    pub(super) fn whitened(&self) -> MatRef<'_, f64> {
        self.whitened.get(self.given.., ..)
    }

    /// The block's share of each of its rows' entries, if the precision is that of the product of all blocks.
    pub(in crate::regression) fn inverses(&self) -> Vec<Inverse> {
        let innovations = self.innovations();
        let solved = product(innovations.as_ref(), self.whitened());
        let mut inverses: Vec<Inverse> = (0..solved.nrows())
            .map(|row| Inverse { values: solved[(row, 0)], ones: solved[(row, 1)], diagonal: 0.0 })
            .collect();
        for own in 0..innovations.ncols() {
            let weights = innovations.col_as_slice(own);
            inverses
                .iter_mut()
                .zip(weights)
                .for_each(|(inverse, weight)| inverse.diagonal += weight * weight);
        }
        inverses
    }

    /// Those of the evidence of all its rows, less those of the neighbours' alone.
    pub(in crate::regression) fn slopes(&self, kernel: &impl Kernel, level: &Level) -> Slopes {
        let (count, innovations) = (self.part.count(), self.innovations());
        let mut excess = Mat::zeros(count, count);
        subtract_symmetric(excess.as_mut(), innovations.as_ref(), innovations.transpose());
        // The weights and the ones of all rows, and then those of the neighbours alone.
        let mut solved = Mat::from_fn(count, 4, |row, column| {
            let (value, one) = (self.whitened[(row, 0)], self.whitened[(row, 1)]);
            match column {
                2.. if row >= self.given => 0.0,
                0 | 2 => value - level.shift * one,
                _ => level.estimated_variance.sqrt() * one,
            }
        });
        solve_upper(self.factor.lower().transpose(), solved.as_mut());
        let signed = Mat::from_fn(4, count, |side, row| {
            if side < 2 { -solved[(row, side)] } else { solved[(row, side)] }
        });
        subtract_symmetric(excess.as_mut(), solved.as_ref(), signed.as_ref());
        let parameters = kernel.log_parameters().len();
        let columns = (0..count).map(|column| {
            Slopes::of_column(
                &self.part,
                kernel,
                parameters,
                column,
                &mut excess.col_as_slice_mut(column)[column..],
            )
        });
        Slopes::total(parameters, &Vec::from_iter(columns))
    }
}
