//! The jobs for signals and images, with the command's defaults.

mod kinds;
mod levels;
mod model;
mod score;
mod select;
mod summary;
mod thin;

pub(crate) use self::kinds::kinds_of;
pub use self::{
    levels::Levels,
    model::{Couplings, ModelOptions},
    score::{ScoreOptions, score},
    select::{SelectOptions, select},
    summary::Summary,
    thin::{ErrorBound, Interpolate, ThinOptions, Thinned, Weight, thin},
};
