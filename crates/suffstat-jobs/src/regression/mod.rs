//! A Gaussian process for one column of a table.

mod fit;
mod model;
mod roles;

pub use self::{
    fit::{FitOptions, FittedRegression, fit},
    model::RegressionModel,
};
