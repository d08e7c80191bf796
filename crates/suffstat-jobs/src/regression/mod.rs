//! A Gaussian process for one column of a table.

mod doubted;
mod figure;
mod fit;
mod globe;
mod input;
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
