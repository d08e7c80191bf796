//! Asking any model about new points.

use suffstat::info::Observer;

use crate::{
    answers::{Answers, Places},
    error::{Error, usage},
    message::Setting,
    stored::Model,
};

/// Asks a model for its mean and standard deviation at new points. `interval` is the probability of a
/// regression's interval for a new reading, which is 0.95 unless given.
///
/// # Errors
/// The places cannot be read or do not suit the model, or the observer stopped the call.
pub fn query(
    model: &Model,
    places: &Places,
    interval: Option<f64>,
    observer: &Observer,
) -> Result<Answers, Error> {
    match model {
        Model::Regression(model) => model.query(places, interval, observer),
        _ if interval.is_some() => {
            Err(usage![Setting::Interval, " is for a model that `fit` made"])
        }
        Model::Placement(model) => model.query(places, observer),
        Model::Surface(model) => model.query(places, observer),
    }
}
