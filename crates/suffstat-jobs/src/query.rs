//! Asking any model about new points.

use suffstat::info::Observer;

use crate::{
    answers::{Answers, Places},
    error::Error,
    stored::Model,
};

/// Asks a model for its mean and standard deviation at new points.
///
/// # Errors
/// The places cannot be read or do not suit the model, or the observer stopped the call.
pub fn query(model: &Model, places: &Places, observer: &Observer) -> Result<Answers, Error> {
    match model {
        Model::Regression(model) => model.query(places, observer),
        Model::Placement(model) => model.query(places, observer),
        Model::Surface(model) => model.query(places, observer),
    }
}
