//! Joint distributions of two and three discrete variables.

use crate::{Distribution, Error, nats::non_negative};

/// A checked joint distribution P(X, Y): a row for each value of X and a column for each value of Y.
///
/// For sufficiency, X is the unknown (the paper's f) and Y the data (its I).
#[derive(Clone, Debug, PartialEq)]
pub struct JointTable {
    pub(crate) cells: Distribution,
    pub(crate) columns: usize,
}

impl JointTable {
    /// Takes the probabilities row after row; `shape` is `[rows, columns]`.
    ///
    /// # Errors
    /// A list that does not fill the shape, or those of [`Distribution::new`].
    pub fn new(shape: [usize; 2], probabilities: &[f64]) -> Result<Self, Error> {
        check_shape(&shape, probabilities)?;
        Ok(Self { cells: Distribution::new(probabilities)?, columns: shape[1] })
    }

    /// Normalises counts or weights, laid out as for [`new`](Self::new).
    ///
    /// # Errors
    /// A list that does not fill the shape, or those of [`Distribution::from_weights`].
    pub fn from_weights(shape: [usize; 2], weights: &[f64]) -> Result<Self, Error> {
        check_shape(&shape, weights)?;
        Ok(Self { cells: Distribution::from_weights(weights)?, columns: shape[1] })
    }

    /// `[rows, columns]`.
    pub fn shape(&self) -> [usize; 2] {
        [self.cells.0.len() / self.columns, self.columns]
    }

    /// The probabilities, row after row.
    pub fn probabilities(&self) -> &[f64] {
        &self.cells.0
    }

    /// P(X).
    pub fn row_marginal(&self) -> Distribution {
        Distribution(self.rows().map(|row| row.iter().sum()).collect())
    }

    /// P(Y).
    pub fn column_marginal(&self) -> Distribution {
        Distribution((0..self.columns).map(|y| self.column(y).sum()).collect())
    }

    /// P(Y, X).
    pub fn transposed(&self) -> Self {
        let cells = (0..self.columns).flat_map(|y| self.column(y)).collect();
        Self { cells: Distribution(cells), columns: self.shape()[0] }
    }

    /// H(X, Y), in nats.
    pub fn entropy(&self) -> f64 {
        self.cells.entropy()
    }

    /// H(X | Y), in nats: what remains unknown of the row once the column is known.
    pub fn conditional_entropy(&self) -> f64 {
        non_negative(self.entropy() - self.column_marginal().entropy())
    }

    /// M(X; Y), in nats.
    pub fn mutual_information(&self) -> f64 {
        non_negative(self.row_marginal().entropy() - self.conditional_entropy())
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.cells.0.chunks_exact(self.columns)
    }

    pub(crate) fn column(&self, y: usize) -> impl Iterator<Item = f64> {
        self.rows().map(move |row| row[y])
    }
}

/// A checked joint distribution P(X, Y, Z).
#[derive(Clone, Debug, PartialEq)]
pub struct ThreeWayTable {
    cells: Distribution,
    shape: [usize; 3],
}

impl ThreeWayTable {
    /// Takes the probabilities with Z varying fastest and X slowest; `shape` counts the values of X, Y and Z.
    ///
    /// # Errors
    /// A list that does not fill the shape, or those of [`Distribution::new`].
    pub fn new(shape: [usize; 3], probabilities: &[f64]) -> Result<Self, Error> {
        check_shape(&shape, probabilities)?;
        Ok(Self { cells: Distribution::new(probabilities)?, shape })
    }

    /// Normalises counts or weights, laid out as for [`new`](Self::new).
    ///
    /// # Errors
    /// A list that does not fill the shape, or those of [`Distribution::from_weights`].
    pub fn from_weights(shape: [usize; 3], weights: &[f64]) -> Result<Self, Error> {
        check_shape(&shape, weights)?;
        Ok(Self { cells: Distribution::from_weights(weights)?, shape })
    }

    /// H(X, Y, Z), in nats.
    pub fn entropy(&self) -> f64 {
        self.cells.entropy()
    }

    /// M(X; Y | Z) = H(X | Z) − H(X | Y, Z), in nats.
    pub fn conditional_mutual_information(&self) -> f64 {
        let [_, y_count, z_count] = self.shape;
        let given_both = JointTable { cells: self.cells.clone(), columns: y_count * z_count };
        let summed_over_y = given_both
            .rows()
            .flat_map(|row| (0..z_count).map(move |z| row[z..].iter().step_by(z_count).sum()));
        let given_z = JointTable { cells: Distribution(summed_over_y.collect()), columns: z_count };
        non_negative(given_z.conditional_entropy() - given_both.conditional_entropy())
    }
}

fn check_shape(shape: &[usize], cells: &[f64]) -> Result<(), Error> {
    Error::check_length("cells", shape.iter().copied().fold(1, usize::saturating_mul), cells.len())
}
