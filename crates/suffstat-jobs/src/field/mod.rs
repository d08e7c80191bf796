//! The jobs for signals and images.

mod arrays;
mod draws;
mod features;
mod figure;
mod fill;
mod fill_value;
mod footprint;
mod input;
mod kept;
mod kept_table;
mod log;
mod mesh;
mod model;
mod outcome;
mod per_column;
mod raster;
mod refusal;
mod resample;
mod restore;
mod score;
mod select;
mod selection;
mod source;
mod stream;
mod thin;
mod time_axis;

pub use self::{
    arrays::ArrayOptions,
    draws::{DrawOptions, draw},
    features::{FeatureOptions, Features, features},
    fill::{FillOptions, Filled, fill},
    input::SampleInput,
    kept::Kept,
    log::RestoredColumn,
    model::FieldOptions,
    per_column::{Bound, PerColumn},
    resample::Curve,
    restore::{RestoreOptions, Restored, restore},
    score::{Positions, score},
    select::{SelectOptions, select},
    selection::Selection,
    stream::thin_stream,
    thin::{ThinOptions, thin},
};
pub(crate) use kept::KeptRecord;
pub use suffstat::{Couplings, Interpolate, Weight, mrf::StandardMisfit as Misfit};
