//! A Gaussian process for one column of a table.

mod coordinate;
mod figure;
mod fit;
mod model;
mod options;
mod record;
mod roles;
mod rows;
mod summary;

pub use self::{
    fit::{FittedRegression, fit},
    model::RegressionModel,
    options::FitOptions,
};
pub(crate) use record::{Envelope, FORMAT};
