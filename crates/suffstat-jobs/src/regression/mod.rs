//! A Gaussian process for one column of a table.

mod coordinate;
mod figure;
mod fit;
mod model;
mod record;
mod roles;

pub use self::{
    fit::{FitOptions, FittedRegression, fit},
    model::RegressionModel,
};
pub(crate) use record::{DATED_VERSION, FORMAT, RegressionRecord};
