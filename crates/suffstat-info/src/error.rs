//! Why a distribution or an estimate was refused.

/// What is wrong with a distribution, a table, a Gaussian or a list of draws.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A list does not have the length that the other arguments imply.
    #[error("expected {expected} {what}, but found {found}")]
    WrongLength {
        /// What the list holds.
        what: &'static str,
        /// The length implied.
        expected: usize,
        /// The length given.
        found: usize,
    },
    /// A list cannot be cut into rows of the stated width.
    #[error("{length} values do not make whole rows of {width}")]
    Ragged {
        /// The length of the list.
        length: usize,
        /// The length of a row.
        width: usize,
    },
    /// An entry of a list is out of range.
    #[error("{what} {index} is {value}, but must be {range}")]
    BadEntry {
        /// What the entry is.
        what: &'static str,
        /// Its place in the list, from 0.
        index: usize,
        /// Its value.
        value: f64,
        /// The values allowed.
        range: &'static str,
    },
    /// A parameter is out of range.
    #[error("{name} is {value}, but must be {range}")]
    BadParameter {
        /// The parameter's name.
        name: &'static str,
        /// Its value.
        value: f64,
        /// The values allowed.
        range: &'static str,
    },
    /// Probabilities do not sum to 1.
    #[error("probabilities sum to {sum}, not 1; `from_weights` normalises counts or weights")]
    NotNormalised {
        /// Their sum.
        sum: f64,
    },
    /// A row of a random feature map does not sum to 1.
    #[error("the probabilities of the features of input {input} sum to {sum}, not 1")]
    RowNotNormalised {
        /// The row's index.
        input: usize,
        /// Its sum.
        sum: f64,
    },
    /// There are no outcomes, or none has weight.
    #[error("there is no outcome with a positive weight")]
    Empty,
    /// A covariance differs from its transpose.
    #[error("the covariance is not symmetric at row {row}, column {column}")]
    NotSymmetric {
        /// The row of the first entry that differs from its mirror image.
        row: usize,
        /// Its column.
        column: usize,
    },
    /// A covariance is not positive definite, to working precision.
    #[error(
        "the covariance is not positive definite: variable {variable} has no variance of its own"
    )]
    NotPositiveDefinite {
        /// The variable at which the factorisation failed.
        variable: usize,
    },
    /// An index is past the last variable.
    #[error("there is no variable {variable}: the {count} variables are counted from 0")]
    NoSuchVariable {
        /// The index.
        variable: usize,
        /// The number of variables.
        count: usize,
    },
    /// There are too few draws for the number of neighbours.
    #[error("{neighbours} neighbours need more than {draws} draws")]
    TooFewDraws {
        /// The number of draws.
        draws: usize,
        /// The number of neighbours asked for.
        neighbours: usize,
    },
    /// An [`Observer`](crate::Observer) asked to stop.
    #[error("stopped on request")]
    Stopped,
}

impl Error {
    pub(crate) fn check_length(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::WrongLength { what, expected, found }) }
    }

    pub(crate) fn check_rows(length: usize, width: usize) -> Result<(), Self> {
        match length.checked_rem(width) {
            Some(0) => Ok(()),
            _ => Err(Self::Ragged { length, width }),
        }
    }

    pub(crate) fn check_entries(
        what: &'static str,
        values: &[f64],
        range: &'static str,
        is_in_range: impl Fn(f64) -> bool,
    ) -> Result<(), Self> {
        match values.iter().position(|&value| !is_in_range(value)) {
            Some(index) => Err(Self::BadEntry { what, index, value: values[index], range }),
            None => Ok(()),
        }
    }
}
